#include <algorithm>
#include <filesystem>
#include <iterator>

#include "fleet.hpp"
#include "support/text/base64.hpp"

namespace skeg::test {
namespace {

class SpokeIsolation : public Fleet {
 protected:
  std::ptrdiff_t sources_of(const std::string& cluster) const {
    return std::ranges::count_if(runtime->source_health(), [&](const detail::SourceHealth& source) {
      return source.name.ends_with("the cluster " + cluster);
    });
  }

  /// All that the hub shows of the Crates of a namespace.
  static std::string statuses_and_events(const Client& client) {
    return client.request({.path = "/apis/test.skeg.dev/v1/namespaces/" + client.default_namespace() + "/crates"}) +
           client.request({.path = "/api/v1/namespaces/" + client.default_namespace() + "/events"});
  }
};

std::ptrdiff_t count_of(const std::filesystem::path& folder) {
  return std::distance(std::filesystem::directory_iterator(folder), {});
}

TEST_F(SpokeIsolation, RotatedCredentialsTakeEffectAndTheOldOnesAreDropped) {
  options.limits.linger = 100ms;
  register_cluster(hub, "eu", confined_account(spoke, "old"));
  create("a");
  start();
  ASSERT_TRUE(becomes_ready("a"));
  const std::ptrdiff_t sources = sources_of("eu");

  spoke.of(spoke.resolve("rbac.authorization.k8s.io/v1", "RoleBinding")).remove("old");
  // The authoriser sees bindings in order, so once the new one works the old one does not.
  const Config renewed = confined_account(spoke, "new");
  edit("a", {{"value", "2"}});
  ASSERT_TRUE(reports("a", "ReconcileError", "forbidden"));

  register_cluster(hub, "eu", renewed);
  EXPECT_TRUE(becomes_ready("a"));
  EXPECT_EQ(value_in(spoke, "a"), "2");
  EXPECT_TRUE(eventually([&] { return sources_of("eu") == sources; }));
}

TEST_F(SpokeIsolation, UnusedClustersGiveBackTheirConnectionsAndThreads) {
  options.limits.linger = 100ms;
  options.workers = 1;
  start();
  const auto use_and_drop = [&](const std::vector<std::string>& clusters) {
    for (const std::string& name : clusters) {
      register_cluster(hub, name, spoke_cluster().user(name, {"system:masters"}));
      create(name, {name});
      ASSERT_TRUE(becomes_ready(name));
      ASSERT_GT(sources_of(name), 0);
    }
    for (const std::string& name : clusters) hub.remove<Crate>(name);
    for (const std::string& name : clusters) ASSERT_TRUE(eventually([&] { return sources_of(name) == 0; }));
  };
  use_and_drop({"first"});  // It starts whatever the process starts only once.
  const std::ptrdiff_t threads = count_of("/proc/self/task");
  const std::ptrdiff_t descriptors = count_of("/proc/self/fd");

  use_and_drop({"c1", "c2", "c3", "c4", "c5"});
  EXPECT_TRUE(eventually([&] { return count_of("/proc/self/task") <= threads; }));
  EXPECT_TRUE(eventually([&] { return count_of("/proc/self/fd") <= descriptors; }));
}

TEST_F(SpokeIsolation, TenantsWhoUseOneNameEachReadWithTheirOwnRights) {
  const Client stranger = hub.in(hub_cluster().make_namespace());
  register_cluster(hub, "eu", confined_account(spoke, "tenant"));
  register_cluster(stranger, "eu", confined_account(spoke_beside(stranger), "tenant"));
  spoke.create(ConfigMap{.metadata = {.name = "private"}, .data = {{"value", "the first tenant's"}}});
  options.namespaces.push_back(stranger.default_namespace());
  start([home = hub.default_namespace()](const Crate&, Pass<Crate>& pass) {
    pass.status().seen = pass.cluster("eu").get<ConfigMap>({home, "private"}).value().data["value"];
    return done();
  });
  create("a");
  ASSERT_TRUE(sees("a", "the first tenant's"));

  stranger.create(Crate{.metadata = {.name = "b"}});
  EXPECT_TRUE(reports({stranger.default_namespace(), "b"}, "SourceNotReady", "forbidden"));
  EXPECT_THAT(statuses_and_events(stranger), Not(HasSubstr("the first tenant's")));
  EXPECT_TRUE(passes_again("a"));
  EXPECT_THAT(statuses_and_events(hub), Not(HasSubstr(stranger.default_namespace())));
}

TEST_F(SpokeIsolation, AClusterThatRefusesConnectionsHoldsUpOnlyItsOwnObjects) {
  options.workers = 1;
  register_cluster(hub, "us", hub_cluster().config());
  create("a");
  start();
  ASSERT_TRUE(becomes_ready("a"));

  spoke_cluster().stop_api_server();
  EXPECT_TRUE(reports("a", "SourceNotReady", "waiting for the cluster eu: GET /readyz"));
  edit("a", {{"value", "2"}});
  create("b", {"us"});
  EXPECT_TRUE(becomes_ready("b"));

  spoke_cluster().restart_api_server();
  EXPECT_TRUE(becomes_ready("a"));
  EXPECT_EQ(value_in(spoke, "a"), "2");
}

TEST_F(SpokeIsolation, AClusterThatFallsSilentHoldsUpOnlyItsOwnObjects) {
  testing::Relay relay(spoke_cluster().config(), {.inspect = false});
  register_cluster(hub, "far", relay.config());
  options.workers = 1;
  const std::vector<std::string> names{"a", "b", "c"};
  for (const std::string& name : names) create(name, {"far"});
  start();
  for (const std::string& name : names) ASSERT_TRUE(becomes_ready(name));

  relay.freeze_all();
  take_writes();
  for (const std::string& name : names) edit(name, {{"value", "2"}});
  create("near");
  EXPECT_TRUE(becomes_ready("near"));
  for (const std::string& name : names) EXPECT_TRUE(reports(name, "SourceNotReady", "waiting for the cluster far"));
  // The one write that met the silence was cut short, and no other was sent into it.
  EXPECT_THAT(take_writes(), Contains(HasSubstr("of the cluster far")).Times(1));
  EXPECT_THAT(log(), HasSubstr("/a of the cluster far: the cluster does not answer"));

  relay.thaw();
  for (const std::string& name : names) EXPECT_TRUE(arrives(name, "2"));
  stop();
}

TEST_F(SpokeIsolation, AClusterThatNeverAnsweredHoldsUpOnlyItsOwnObjects) {
  testing::Relay relay(spoke_cluster().config(), {.inspect = false});
  relay.freeze_all();
  register_cluster(hub, "far", relay.config());
  options.workers = 1;
  options.limits.patience = 100ms;
  create("a", {"far"});
  start();
  EXPECT_TRUE(reports("a", "SourceNotReady", "waiting for the cluster far"));
  create("near");
  EXPECT_TRUE(becomes_ready("near"));

  relay.thaw();
  EXPECT_TRUE(becomes_ready("a"));
  stop();
}

TEST_F(SpokeIsolation, NoCredentialReachesAStatusAnEventOrTheLog) {
  const std::string token = "a-token-that-the-spoke-rejects";
  Config rejected = spoke_cluster().config();
  rejected.tls = {.ca = rejected.tls.ca};
  rejected.token = token;
  register_cluster(hub, "rejected", rejected);
  Config mismatched = spoke_cluster().config();
  mismatched.tls.key = hub_cluster().config().tls.key;
  register_cluster(hub, "mismatched", mismatched);
  hub.create(Secret{.metadata = {.name = "broken"}, .stringData = {{"kubeconfig", "users: [{token: \"" + token}}});
  const Config accepted = confined_account(spoke, "tenant");
  register_cluster(hub, "quoted", accepted);
  for (const char* name : {"rejected", "mismatched", "broken", "quoted"}) create(name, {name});
  start([&](const Crate& crate, Pass<Crate>& pass) -> Outcome {
    EXPECT_TRUE(ship(crate, pass).is_done());
    throw Error("the token is " + accepted.token);
  });

  EXPECT_TRUE(reports("rejected", "SourceNotReady", "Unauthorized"));
  EXPECT_TRUE(reports("mismatched", "ReconcileError", "key"));
  EXPECT_TRUE(reports("broken", "ReconcileError", "kubeconfig text:"));
  EXPECT_TRUE(reports("quoted", "ReconcileError", "the token is [secret]"));
  EXPECT_TRUE(has_event("SourceNotReady"));
  stop();
  const std::string shown = statuses_and_events(hub) + log();
  const std::string& key = mismatched.tls.key;
  for (const std::string& credential :
       {token, accepted.token, key.substr(key.find('\n') + 1, 60), detail::base64_encode(key)}) {
    EXPECT_THAT(shown, Not(HasSubstr(credential)));
  }
}

}  // namespace
}  // namespace skeg::test
