#include "host/manifests/rights.hpp"

#include <gmock/gmock.h>

#include <skeg/model/crd.hpp>

#include "host/manifests/fixture.hpp"
#include "support/client_helpers.hpp"
#include "support/deployed.hpp"

namespace skeg::test {
namespace {

using k8s::core::v1::ConfigMap;
using k8s::core::v1::Namespace;
using k8s::core::v1::Secret;
using ::testing::ElementsAre;
using testing::eventually;
using ::testing::HasSubstr;
using ::testing::Not;

struct GadgetStatus {
  bool ready{};
};

struct Gadget {
  static constexpr Kind skeg_kind{.group = "rights.example", .version = "v1", .kind = "Gadget"};
  ObjectMeta metadata{};
  GadgetStatus status{};
};

class Rights : public ::testing::Test {
 protected:
  /// A line for each rule, such as "ops leases/op: get update". The whole cluster is "*".
  std::vector<std::string> lines(OperatorOptions options = {}) const {
    options.namespace_ = "ops";
    std::vector<std::string> lines;
    for (const auto& [where, rules] : detail::rights_of(spec, options).rules()) {
      for (const Json& rule : rules) {
        std::string line = (where.empty() ? "*" : where) + " " + rule["resources"][0].get<std::string>();
        if (rule.contains("resourceNames")) line += "[" + rule["resourceNames"][0].get<std::string>() + "]";
        line += ":";
        for (const Json& verb : rule["verbs"]) line += " " + verb.get<std::string>();
        lines.push_back(line);
      }
    }
    return lines;
  }

  detail::OperatorSpec spec{.name = "op"};
};

TEST_F(Rights, AControllerThatOnlyReportsMayWriteOnlyStatusAndEvents) {
  add_controller<Gadget>(spec).reads<Secret>();
  EXPECT_THAT(lines(), ElementsAre("* secrets: get list watch", "* events: create patch", "* gadgets: get list watch",
                                   "* gadgets/status: patch"));
}

TEST_F(Rights, EachDeclarationAddsWhatItSends) {
  add_controller<Gadget>(spec).owns<Secret>().contributes<ConfigMap>();
  EXPECT_THAT(lines(),
              ElementsAre("* configmaps: get list patch watch", "* secrets: create delete get list patch watch",
                          "* events: create patch", "* gadgets: get list patch watch", "* gadgets/finalizers: update",
                          "* gadgets/status: patch"));
}

TEST_F(Rights, AFinalizerNeedsPatch) {
  add_controller<ConfigMap>(spec).finalize("a.example/b", nullptr);
  EXPECT_THAT(lines(), ElementsAre("* configmaps: get list patch watch", "* events: create patch"));
}

TEST_F(Rights, WatchedNamespacesConfineAllButWhatIsClusterWideOrElsewhere) {
  add_controller<ConfigMap>(spec)
      .reads<Namespace>()
      .reads<Secret>({.namespace_ = "vault"})
      .allow({.resource = "pods/exec", .verbs = {"create"}})
      .allow({.resource = "nodes", .verbs = {"get"}, .names = {"one"}, .cluster_wide = true});
  EXPECT_THAT(lines({.watch_namespaces = {"a"}}),
              ElementsAre("* namespaces: get list watch", "* nodes[one]: get", "a configmaps: get list watch",
                          "a pods/exec: create", "a events: create patch", "ops events: create patch",
                          "vault secrets: get list watch"));
}

TEST_F(Rights, EventsOfClusterScopedObjectsGoToDefault) {
  add_controller<Namespace>(spec);
  EXPECT_THAT(lines(), ElementsAre("* namespaces: get list watch", "* namespaces/status: patch",
                                   "default events: create patch"));
}

TEST_F(Rights, LeasesAndCrdsAreNamedWherePossible) {
  spec.installed.push_back(&detail::kind_info<Gadget>());
  EXPECT_THAT(lines({.install_crds = true, .leader_elect = true}),
              ElementsAre("* customresourcedefinitions[gadgets.rights.example]: create list patch watch",
                          "ops leases: create", "ops leases[op]: get update"));
  EXPECT_THAT(lines({.shards = 2}), ElementsAre("ops leases: create delete list patch", "ops leases[op]: get"));
}

TEST_F(Rights, WhatAWiderRuleGivesIsLeftOut) {
  add_controller<ConfigMap>(spec)
      .reads<ConfigMap>({.namespace_ = "a"})
      .allow({.resource = "configmaps", .verbs = {"get", "update"}, .names = {"one"}});
  EXPECT_THAT(lines(),
              ElementsAre("* configmaps: get list watch", "* configmaps[one]: update", "* events: create patch"));
}

TEST_F(Rights, AnEmptyNameIsRefusedRatherThanTakenForAll) {
  add_controller<ConfigMap>(spec).allow({.resource = "secrets", .verbs = {"get"}, .names = {""}});
  EXPECT_THAT(thrown<UsageError>([&] { lines(); }).what(), HasSubstr("the controller op: .allow() needs"));
}

TEST(GeneratedRights, SufficeToInstallCrdsLeadApplyAndReport) {
  const testing::Cluster& cluster = strict_cluster();
  const std::string watched = cluster.make_namespace();
  const testing::Process process =
      deployed(cluster, "website-operator", {"--watch-namespace", watched, "--install-crds"});
  const Client client = cluster.client().in(watched);
  const Client sites = client.of(client.resolve("skeg.example/v1", "Website"));
  client.create(config_map("theme"));
  sites.patch("site", Patch::apply({{"spec", {{"host", "a.example"}, {"theme", "theme"}}}}));
  EXPECT_TRUE(eventually([&] { return encode(*sites.get("site")).contains("/status/url"_json_pointer); }));
  EXPECT_TRUE(client.get<k8s::core::v1::Service>("site"));
  EXPECT_THAT(process.errors(), Not(HasSubstr("forbidden")));
}

TEST(GeneratedRights, SufficeForFinalizersDeletionsAndEvents) {
  const testing::Cluster& cluster = strict_cluster();
  const testing::Process process = deployed(cluster, "secret-mirror");
  const Client source = cluster.client().in(cluster.make_namespace());
  const Key copy{cluster.make_namespace(), "shared"};
  cluster.kubectl({"annotate", "namespace", copy.namespace_, "skeg.example/mirror-from=" + source.default_namespace()});
  const auto mirror = [&](const std::string& name, const std::string& selector) {
    source.create(Secret{.metadata = {.name = name, .annotations = {{"skeg.example/mirror-to", selector}}}});
  };
  mirror("shared", "kubernetes.io/metadata.name=" + copy.namespace_);
  ASSERT_TRUE(eventually([&] { return source.get<Secret>(copy).has_value(); })) << process.errors();
  source.remove<Secret>("shared");
  EXPECT_TRUE(eventually([&] { return !source.get<Secret>("shared") && !source.get<Secret>(copy); }));
  mirror("bad", "(");
  EXPECT_TRUE(eventually([&] { return !source.list<k8s::core::v1::Event>().to_vector().empty(); }));
  EXPECT_THAT(process.errors(), Not(HasSubstr("forbidden")));
}

TEST(GeneratedRights, LetTheOperatorCreateItsOwnCrdAndNoOther) {
  const testing::Cluster& cluster = strict_cluster();
  const testing::Process process = deployed(cluster, "widget-operator", {"--install-crds"});
  const std::string home =
      cluster.kubectl({"get", "serviceaccounts", "-A", "-l", "app.kubernetes.io/name=widget-operator", "-o",
                       "jsonpath={.items[0].metadata.namespace}"});
  const Client account(cluster.service_account({home, "widget-operator"}));
  const Resource crds = account.resolve("apiextensions.k8s.io/v1", "CustomResourceDefinition");
  const std::string name = "widgets.skeg.example";
  const Json spec = encode(*cluster.client().of(crds).get(name))["spec"];
  cluster.client().of(crds).remove(name);
  cluster.client().of(crds).wait_for_removal(name);

  EXPECT_EQ(account.of(crds).patch(name, Patch::apply({{"spec", spec}})).metadata.name, name);
  const auto other = [&] { account.of(crds).patch("gadgets.rights.example", Patch::apply(crd_of<Gadget>())); };
  EXPECT_EQ(thrown<ApiError>(other).code(), 403);
}

}  // namespace
}  // namespace skeg::test
