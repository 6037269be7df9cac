#include "host/webhook/deployment.hpp"

#include <skeg/k8s/coordination/v1.hpp>
#include <skeg/k8s/core/v1.hpp>

#include "fixture.hpp"

namespace skeg::test {
namespace {

using namespace detail;
using namespace std::chrono_literals;
using k8s::core::v1::Pod;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

auto refuses(const std::string& cause) { return ThrowsMessage<UsageError>(HasSubstr(cause)); }

TEST(WebhookDeployment, VersionsMergeIntoOneCrdWithOneStored) {
  OperatorSpec spec = rope_spec();
  spec.installed.insert(spec.installed.begin(), &kind_info<RopeV1>());
  const std::vector<Json> crds = deployed_crds(spec, {.namespace_ = "home"});
  ASSERT_EQ(crds.size(), 1U);
  std::map<std::string, bool> stored;
  for (const Json& version : crds[0]["spec"]["versions"]) stored[version["name"]] = version["storage"];
  EXPECT_EQ(stored, (std::map<std::string, bool>{{"v1", false}, {"v2", true}, {"v3", false}}));
  EXPECT_EQ(
      crds[0]["spec"]["conversion"]["webhook"]["clientConfig"],
      parse_json(R"({"service": {"name": "ropes-webhook", "namespace": "home", "path": "/convert", "port": 443}})"));
}

TEST(WebhookDeployment, AnOperatorThatIsDownDoesNotKeepTheClusterFromStarting) {
  using k8s::coordination::v1::Lease;
  using k8s::core::v1::ConfigMap;
  using k8s::core::v1::Node;
  const Labels chosen{{"recovery", "test"}};
  const auto allow = [](const auto&, auto&) { return allowed(); };
  OperatorSpec spec{.name = "down"};
  add_validator<Lease>(spec, allow, {.objects = "recovery"});
  add_validator<ConfigMap>(spec, allow, {.objects = "recovery"});
  add_validator<Node>(spec, allow, {.objects = "recovery"});
  add_validator<ConfigMap>(spec, allow, {.name = "strict", .objects = "recovery=strict", .include_system = true});
  const Client admin = cluster().client();
  const auto registered = decode<Object>(webhook_configurations(spec, {.namespace_ = "home"}).at(0));
  admin.create(registered);
  const auto is_blocked = [](const Client& client, const auto& object) {
    try {
      client.create(object, {.dry_run = true});
      return false;
    } catch (const ApiError& error) {
      EXPECT_THAT(error.what(), HasSubstr("failed calling webhook"));
      return true;
    }
  };
  const ObjectMeta metadata{.name = "a", .labels = chosen};
  EXPECT_TRUE(testing::eventually([&] { return is_blocked(admin, Lease{.metadata = metadata}); }));
  EXPECT_FALSE(is_blocked(admin.in("kube-node-lease"), Lease{.metadata = metadata}));
  EXPECT_FALSE(is_blocked(admin.in("kube-system"), ConfigMap{.metadata = metadata}));
  EXPECT_TRUE(
      is_blocked(admin.in("kube-system"), ConfigMap{.metadata = {.name = "a", .labels = {{"recovery", "strict"}}}}));
  EXPECT_TRUE(is_blocked(admin, Node{.metadata = metadata}));
  EXPECT_FALSE(is_blocked(Client(cluster().user("system:node:a", {"system:nodes", "system:masters"})),
                          Node{.metadata = metadata}));
  admin.of(admin.resolve(registered.apiVersion, registered.kind)).remove("down");
}

TEST(WebhookDeployment, AWebhookOnPodsSparesTheOperatorsOwnUnlessNamespacesAreNamed) {
  OperatorSpec spec{.name = "pods"};
  add_validator<Pod>(spec, [](const Pod&, Admission<Pod>&) { return allowed(); });
  const auto applies_in = [&](const WebhookSite& site, const std::string& name) {
    const Json selector = webhook_configurations(spec, site).at(0)["webhooks"][0]["namespaceSelector"];
    return Selector(decode<LabelSelector>(selector)).matches({{"kubernetes.io/metadata.name", name}});
  };
  EXPECT_FALSE(applies_in({.namespace_ = "home"}, "home"));
  EXPECT_TRUE(applies_in({.namespace_ = "home"}, "shop"));
  EXPECT_TRUE(applies_in({.namespace_ = "home", .watch_namespaces = {"home"}}, "home"));
  EXPECT_FALSE(applies_in({.namespace_ = "home", .watch_namespaces = {"home"}}, "shop"));
}

TEST(WebhookDeployment, SelectorsKeepEveryRequirement) {
  OperatorSpec spec = rope_spec();
  add_validator<Rope>(spec, allow_rope, {.objects = "a=1,a=2,b in (1,2),c!=1,d,!e", .namespaces = "team=a"});
  const Json entry = webhook_configurations(spec, {}).at(0).at("webhooks").at(0);
  EXPECT_EQ(entry.at("objectSelector"), parse_json(R"({"matchLabels": {"a": "1"}, "matchExpressions": [
    {"key": "a", "operator": "In", "values": ["2"]}, {"key": "b", "operator": "In", "values": ["1", "2"]},
    {"key": "c", "operator": "NotIn", "values": ["1"]}, {"key": "d", "operator": "Exists"},
    {"key": "e", "operator": "DoesNotExist"}]})"));
  EXPECT_EQ(entry.at("namespaceSelector"), parse_json(R"({"matchLabels": {"team": "a"}})"));
}

TEST(WebhookDeployment, EveryRightIsForNamedObjects) {
  OperatorSpec spec = rope_spec();
  add_validator<Rope>(spec, allow_rope);
  std::vector<std::string> rights;
  for (const Permission& right : webhook_permissions(spec, {}))
    rights.push_back(right.resource + " " + right.names.at(0));
  EXPECT_THAT(rights,
              ::testing::ElementsAre("secrets ropes-webhook-certificate", "validatingwebhookconfigurations ropes",
                                     "customresourcedefinitions ropes.webhooks.example"));
  EXPECT_TRUE(webhook_permissions({.name = "plain"}, {}).empty());
}

TEST(WebhookDeployment, OptionsThatCannotWorkAreRefused) {
  const auto mutator_with = [](WebhookOptions options) {
    return [options = std::move(options)] {
      OperatorSpec spec = rope_spec();
      add_mutator<Rope>(spec, allow_rope, options);
      webhook_configurations(spec, {});
    };
  };
  EXPECT_THAT(mutator_with({.name = "a/b"}), refuses("lower case letters"));
  EXPECT_THAT(mutator_with({.name = "two.parts"}), refuses("three or more"));
  EXPECT_THAT(mutator_with({.path = "admit"}), refuses("its path must be like"));
  EXPECT_THAT(mutator_with({.path = "/convert"}), refuses("is taken"));
  EXPECT_THAT(mutator_with({.operations = {}}), refuses("at least one operation"));
  EXPECT_THAT(mutator_with({.operations = {Operation::remove}}), refuses("cannot be mutated"));
  EXPECT_THAT(mutator_with({.subresources = {"scale"}}), refuses("\"scale\""));
  EXPECT_THAT(mutator_with({.objects = "size>1"}), refuses("mutate.v2.ropes.webhooks.example"));
  EXPECT_THAT(mutator_with({.namespaces = "size<1"}), refuses("size<1, but cannot compare"));
  EXPECT_THAT(mutator_with({.timeout = 31s}), refuses("from 1 to 30 s"));
}

TEST(WebhookDeployment, DeclarationsThatClashAreRefused) {
  OperatorSpec spec = rope_spec();
  const auto deploy = [&] { deployed_crds(spec, {}); };
  add_validator<Rope>(spec, allow_rope);
  add_validator<Rope>(spec, allow_rope);
  EXPECT_THAT(deploy, refuses("give one a name"));

  spec = rope_spec();
  spec.conversions.push_back(spec.conversions.front());
  EXPECT_THAT(deploy, refuses("declared twice"));
  spec.conversions.back() = conversion_spec<Rope, RopeV3>({}, {});
  EXPECT_THAT(deploy, refuses("another stored version"));
  spec.conversions = {conversion_spec<Pod, Rope>({}, {})};
  EXPECT_THAT(deploy, refuses("differ in group or kind"));

  spec = {.name = "ropes", .installed = {&kind_info<Rope>(), &kind_info<RopeV1>()}};
  EXPECT_THAT(deploy, refuses("join their versions with convert"));
}

}  // namespace
}  // namespace skeg::test
