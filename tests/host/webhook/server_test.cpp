#include "host/webhook/server.hpp"

#include <future>
#include <set>

#include <skeg/model/yaml.hpp>
#include <skeg/testing/relay.hpp>

#include "client/requests/secret_text.hpp"
#include "fixture.hpp"
#include "host/crds.hpp"
#include "host/webhook/certificate_secret.hpp"
#include "net/socket.hpp"
#include "support/client_helpers.hpp"
#include "support/system/scratch_folder.hpp"

namespace skeg::test {
namespace {

using namespace detail;
using namespace std::chrono_literals;
using testing::eventually;
using ::testing::HasSubstr;

const OperatorOptions in_cluster{.webhook_bind_address = "127.0.0.1:0"};

OperatorSpec validated_ropes() {
  OperatorSpec spec = rope_spec();
  add_validator<Rope>(spec, allow_rope);
  return spec;
}

class ServerTest : public WebhookTest {
 protected:
  /// What `manifests` would install. Nothing calls the Service, as no Rope is ever written.
  void replace_manifests(const OperatorSpec& spec, const std::string& verb) const {
    std::string text;
    for (const Json& crd : deployed_crds(spec, {.namespace_ = home})) text += "---\n" + to_yaml(crd);
    for (const Json& one : webhook_configurations(spec, {.namespace_ = home})) text += "---\n" + to_yaml(one);
    cluster().kubectl({verb, "-f", "-"}, text);
  }

  /// A client with `webhook_permissions` and nothing else.
  Client least_privileged(const OperatorSpec& spec) const {
    for (const bool wide : {false, true}) {
      Object role{.apiVersion = "rbac.authorization.k8s.io/v1",
                  .kind = wide ? "ClusterRole" : "Role",
                  .metadata = {.name = home}};
      for (const Permission& right : webhook_permissions(spec, {})) {
        if (right.cluster_wide != wide) continue;
        role.fields["rules"].push_back({{"apiGroups", Json::array({right.group})},
                                        {"resources", Json::array({right.resource})},
                                        {"verbs", right.verbs},
                                        {"resourceNames", right.names}});
      }
      admin.create(role);
      cluster().kubectl({"create", wide ? "clusterrolebinding" : "rolebinding", home, "-n", home, "--user", home,
                         (wide ? "--clusterrole=" : "--role=") + home});
    }
    Client client = Client(cluster().user(home)).in(home);
    // A read throws until the authorizer has seen the role that allows it.
    EXPECT_TRUE(eventually([&] {
      client.of(secret_resource).get("ropes-webhook-certificate");
      return client.of(crd_resource).get("ropes.webhooks.example").has_value();
    }));
    return client;
  }

  /// Writes a new authority's files into a subfolder, and gives the authority.
  std::string write_files(const std::string& subfolder) const {
    const KeyPair authority = make_authority({.common_name = subfolder});
    const KeyPair pair = make_serving_certificate(authority, {.common_name = "ropes", .hosts = {"127.0.0.1"}});
    std::filesystem::create_directories(folder.path() / subfolder);
    folder.write(subfolder + "/tls.crt", "\xEF\xBB\xBF" + pair.certificate);
    folder.write(subfolder + "/tls.key", pair.key);
    folder.write(subfolder + "/ca.crt", authority.certificate);
    return authority.certificate;
  }

  /// Swaps a link in one step, as the kubelet does.
  void link_to(const std::string& subfolder) const {
    std::filesystem::create_directory_symlink(subfolder, folder.path() / "next");
    std::filesystem::rename(folder.path() / "next", folder.path() / "live");
  }

  ScratchFolder folder;
};

TEST_F(ServerTest, RacingReplicasSettleOnOneCertificate) {
  std::vector<std::future<void>> starts;
  const std::string url = at_url().webhook_url;
  for (int i = 0; i < 4; ++i) {
    replicas.push_back(std::make_unique<WebhookServer>(
        validated_ropes(), OperatorOptions{.webhook_bind_address = "127.0.0.1:0", .webhook_url = url}, admin));
  }
  for (auto& replica : replicas) starts.push_back(std::async(std::launch::async, [&] { replica->start({}); }));
  for (auto& started : starts) started.get();
  EXPECT_EQ(secret_value("previous-ca.crt"), "");
  EXPECT_EQ(admission_bundle(), secret_value("ca.crt"));
  for (const auto& replica : replicas) EXPECT_TRUE(is_served_under(replica->port(), admission_bundle()));
}

TEST_F(ServerTest, WithTheLeastRightsItRestoresBundlesThatAreReplaced) {
  const OperatorSpec spec = validated_ropes();
  replace_manifests(spec, "create");
  start(spec, in_cluster, {}, {}, least_privileged(spec));
  const std::string authority = secret_value("ca.crt");
  EXPECT_TRUE(serves(secret_value("tls.crt"), authority, "ropes-webhook." + home + ".svc"));
  EXPECT_EQ(admission_bundle(), authority);
  EXPECT_EQ(conversion_bundle(), authority);

  for (int i = 0; i < 2; ++i) {
    replace_manifests(spec, "replace");
    // Shorter than the periodic round, so only the watch can do it.
    EXPECT_TRUE(eventually([&] { return admission_bundle() == authority && conversion_bundle() == authority; }, 40s));
  }
}

TEST_F(ServerTest, ARestartWritesNothing) {
  const OperatorOptions options = at_url();
  start_and_await(rope_spec(), options);
  const auto versions = [&] {
    return validating_configurations().get("ropes")->metadata.resourceVersion + " " +
           admin.of(secret_resource).get("ropes-webhook-certificate")->metadata.resourceVersion;
  };
  const std::string before = versions();
  replicas.clear();
  start_and_await(rope_spec(), options);
  EXPECT_EQ(versions(), before);
}

TEST_F(ServerTest, AUrlTakesOverFromTheServiceAndOutlastsARemoval) {
  replace_manifests(validated_ropes(), "create");
  start_and_await(validated_ropes(), at_url());
  EXPECT_TRUE(eventually([&] {
    admin.create(RopeV1{.metadata = {.name = "a"}, .spec = {.metres = 1}}, {.dry_run = true});
    return true;
  }));
  validating_configurations().remove("ropes");
  EXPECT_TRUE(eventually([&] { return admission_bundle() == secret_value("ca.crt"); }));
}

TEST_F(ServerTest, AConfigurationThatIsNoLongerDeclaredIsRemoved) {
  const OperatorOptions options = at_url();
  start(validated_ropes(), options);
  ASSERT_TRUE(validating_configurations().get("ropes"));
  replicas.clear();
  start(rope_spec(), options);
  EXPECT_FALSE(validating_configurations().get("ropes"));
}

TEST_F(ServerTest, RotationFailsNoRequest) {
  const WebhookTiming timing{.rotation = {.lifetime = 30s, .settle = 2s}};
  const OperatorOptions options = at_url();
  const WebhookServer& server = start_and_await(rope_spec(), options, timing);
  OperatorSpec same = rope_spec();
  add_validator<Rope>(same, allow_rope, {.name = "probe"});
  add_mutator<Rope>(same, allow_rope, {.name = "mark"});
  const WebhookServer& other =
      start(same, {.webhook_bind_address = "127.0.0.1:0", .webhook_url = options.webhook_url}, timing);

  const Client once = Client(cluster().config(), {.retries = 0}).in(home);
  std::set<std::string> authorities;
  std::vector<std::string> failures;
  Instant late_bundle_asked = now();
  std::string late_bundle = admission_bundle();
  // By the third authority, the first certificate has expired.
  EXPECT_TRUE(eventually([&] {
    try {
      once.create(RopeV1{.metadata = {.name = "a"}}, {.dry_run = true});
    } catch (const Error& error) {
      failures.emplace_back(error.what());
    }
    // The API server keeps its connections, so new ones are tried too, as by a server that sees each bundle late.
    const Instant asked = now();
    std::string bundle = admission_bundle();
    for (const WebhookServer* replica : {&server, &other}) {
      if (is_served_under(replica->port(), late_bundle)) continue;
      const bool too_late = now() - late_bundle_asked >= timing.rotation.settle.value();
      if (!too_late || !is_served_under(replica->port(), admission_bundle()))
        failures.emplace_back("a handshake failed");
    }
    late_bundle = std::move(bundle);
    late_bundle_asked = asked;
    const std::string newest = secret_value("ca.crt");
    authorities.insert(newest);
    return authorities.size() >= 3 && is_served_under(server.port(), newest);
  }));
  EXPECT_THAT(failures, ::testing::IsEmpty());
}

TEST_F(ServerTest, ADeletedSecretIsReplacedWhileTheOldCertificateStillServes) {
  const WebhookServer& server = start(validated_ropes(), at_url());
  const std::string old = secret_value("ca.crt");
  admin.of(secret_resource).remove("ropes-webhook-certificate");
  EXPECT_TRUE(eventually([&] { return admission_bundle() == secret_value("ca.crt") + old; }));
  EXPECT_NE(secret_value("ca.crt"), old);
  EXPECT_TRUE(is_served_under(server.port(), old));
}

TEST_F(ServerTest, SomebodyElsesSecretIsLeftAlone) {
  cluster().kubectl({"create", "secret", "generic", "ropes-webhook-certificate", "-n", home, "--from-literal=a=b"});
  EXPECT_THAT(thrown<Error>([&] { start(validated_ropes(), at_url()); }).what(),
              HasSubstr("the Secret " + home + "/ropes-webhook-certificate is not of type"));
  EXPECT_EQ(secret_value("a"), "b");
}

TEST_F(ServerTest, ServesOnWhileTheApiServerIsUnreachable) {
  testing::Relay relay(cluster().config());
  start_and_await(rope_spec(), at_url(), {}, Client(relay.config(), {.retries = 0}).in(home));
  const testing::Rule outage =
      relay.drop_request([](const auto& request) { return !request.watch; }, testing::Times::always);
  admin.of(secret_resource).remove("ropes-webhook-certificate");
  ASSERT_TRUE(outage.wait(4));
  EXPECT_EQ(admin.create(RopeV1{.metadata = {.name = "a"}, .spec = {.metres = 1}}).spec.metres, 1);
  outage.release();
  EXPECT_TRUE(eventually([&] { return admission_bundle().starts_with(secret_value("ca.crt")); }));
  replicas.clear();
}

TEST_F(ServerTest, FilesAreReloadedAndTheLastGoodPairIsKept) {
  const std::string first = write_files("first");
  link_to("first");
  OperatorOptions options = at_url();
  options.webhook_cert_path = folder.path() / "live";
  std::atomic<int> failed_reads = 0;
  const WebhookServer& server = start(validated_ropes(), options, {.file_poll = 50ms},
                                      {.certificate_read = [&](bool succeeded) { failed_reads += succeeded ? 0 : 1; }});
  const auto fails_yet_serves = [&](const std::string& authority) {
    const int before = failed_reads;
    return eventually([&] { return failed_reads > before + 1; }) && is_served_under(server.port(), authority);
  };
  EXPECT_EQ(admission_bundle(), first);
  EXPECT_FALSE(admin.of(secret_resource).get("ropes-webhook-certificate"));

  std::filesystem::remove_all(folder.path() / "first");
  EXPECT_TRUE(fails_yet_serves(first));

  std::string last = write_files("first");
  EXPECT_TRUE(eventually([&] { return is_served_under(server.port(), last); }));
  for (const char* name : {"second", "third"}) {
    last = write_files(name);
    link_to(name);
    EXPECT_TRUE(eventually([&] { return is_served_under(server.port(), last) && admission_bundle() == last; }));
  }

  folder.write("third/tls.key", make_key());
  EXPECT_TRUE(fails_yet_serves(last));
  replicas.clear();
}

TEST_F(ServerTest, WithoutAListenerNothingIsRegistered) {
  const WebhookServer& server = start(validated_ropes(), {.webhook_url = at_url().webhook_url});
  EXPECT_TRUE(server.is_ready());
  EXPECT_EQ(server.port(), 0);
  EXPECT_FALSE(validating_configurations().get("ropes"));
  EXPECT_FALSE(admin.of(secret_resource).get("ropes-webhook-certificate"));
  EXPECT_FALSE(server.crds().at(0)["spec"].contains("conversion"));
  EXPECT_EQ(server.crds().at(0)["spec"]["versions"].size(), 1U);
}

TEST_F(ServerTest, IsReadyOnlyWhileItListens) {
  WebhookServer server(validated_ropes(), in_cluster, admin);
  EXPECT_FALSE(server.is_ready());
  server.start({});
  EXPECT_TRUE(server.is_ready());
  server.stop();
  EXPECT_FALSE(server.is_ready());
}

TEST_F(ServerTest, ABadSettingStopsTheStartBeforeAnythingIsRegistered) {
  const auto failure = [&](const OperatorOptions& options) -> std::string {
    return thrown<Error>([&] { start(validated_ropes(), options); }).what();
  };
  OperatorOptions options = at_url();
  const Descriptor taken = listen_on(options.webhook_bind_address, 1);
  EXPECT_THAT(failure(options), HasSubstr(options.webhook_bind_address));
  options.webhook_cert_path = folder.path();
  EXPECT_THAT(failure(options), HasSubstr((folder.path() / "tls.crt").string()));
  for (const char* url : {"http://127.0.0.1:1", "127.0.0.1:1", "https://127.0.0.1:1/a", "https://u@127.0.0.1:1"}) {
    options.webhook_url = url;
    EXPECT_THAT(failure(options), HasSubstr("--webhook-url must look like")) << url;
  }
  EXPECT_FALSE(validating_configurations().get("ropes"));
}

}  // namespace
}  // namespace skeg::test
