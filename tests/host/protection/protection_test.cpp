// An operator's Role and RoleBinding in a watched namespace last as long as its finalizers there need them.

#include <atomic>
#include <memory>

#include <gmock/gmock.h>

#include <skeg/k8s/core/v1.hpp>
#include <skeg/k8s/rbac/v1.hpp>
#include <skeg/model/json_fields.hpp>
#include <skeg/model/yaml.hpp>
#include <skeg/skeg.hpp>
#include <skeg/testing/cluster.hpp>
#include <skeg/testing/relay.hpp>

#include "support/client_helpers.hpp"
#include "support/deployed.hpp"

namespace skeg::test {
namespace {

using namespace std::chrono_literals;
using k8s::core::v1::ConfigMap;
using k8s::core::v1::Namespace;
using k8s::core::v1::Secret;
using k8s::rbac::v1::Role;
using k8s::rbac::v1::RoleBinding;
using testing::eventually;
using ::testing::HasSubstr;
using ::testing::Not;

constexpr const char* cleanup_finalizer = "protection.example/cleanup";

Outcome nothing_to_do(const ConfigMap& /*map*/, Pass<ConfigMap>& /*pass*/) { return done(); }

class Protection : public ::testing::Test {
 protected:
  void TearDown() override {
    replicas.clear();
    set_log_sink({});
  }

  Controller<ConfigMap> control(Reconciler<ConfigMap> reconcile = nothing_to_do) {
    return op.control<ConfigMap>(std::move(reconcile)).with_labels("ours");
  }

  Reconciler<ConfigMap> cleanup() {
    return [this](const ConfigMap&, Pass<ConfigMap>&) {
      ++cleanups;
      return may_finish ? done() : waiting("Busy", "not yet").retry_after(50ms);
    };
  }

  std::string manifests(std::vector<std::string> flags = {}) const {
    flags.insert(flags.end(), {"--image=unused", "--namespace=" + home, "--watch-namespace=" + watched});
    return op.manifests(flags);
  }

  bool may(const std::string& verb, const std::string& resource, const std::string& where) const {
    const std::string user = "--as=system:serviceaccount:" + home + ":op";
    return cluster.try_kubectl({"auth", "can-i", verb, resource, "-n", where, user}).exit_code == 0;
  }

  void install(const std::vector<std::string>& flags = {}) {
    installed = manifests(flags);
    cluster.kubectl({"apply", "-f", "-"}, installed);
    ASSERT_TRUE(eventually([&] { return may("list", "configmaps", watched); }));
  }

  void start(OperatorOptions options = {}) {
    options.config = cluster.service_account({home, "op"});
    options.namespace_ = home;
    options.watch_namespaces = {watched};
    replicas.push_back(op.start(std::move(options)));
  }

  void create(std::vector<std::string> finalizers = {}) const {
    admin.create(ConfigMap{.metadata = {.name = "a", .finalizers = std::move(finalizers), .labels = {{"ours", ""}}}});
  }

  bool is_finalized() const { return !admin.get<ConfigMap>("a")->metadata.finalizers.empty(); }

  /// How many of the Role and the RoleBinding have a finalizer.
  int held() const {
    const auto holds = [](const std::optional<ObjectMeta>& found) { return found && !found->finalizers.empty(); };
    return int{holds(admin.get_metadata<Role>(role))} + int{holds(admin.get_metadata<RoleBinding>(role))};
  }

  [[nodiscard]] bool comes_to_hold(int count) const {
    return eventually([&] { return held() == count; }, patience);
  }

  void run_with_a_finalized_object() {
    control().finalize(cleanup_finalizer, cleanup());
    install();
    start();
    create();
    ASSERT_TRUE(eventually([&] { return is_finalized(); }));
  }

  /// Returns once the namespace's controller has asked for the deletion of everything in it.
  void delete_namespace() const {
    admin.remove<Namespace>(watched);
    ASSERT_TRUE(eventually([&] {
      const auto found = admin.get<Namespace>(watched);
      return !found || !items_at(encode(*found), "status.conditions").empty();
    }));
  }

  [[nodiscard]] bool namespace_goes() const {
    return eventually([&] { return !admin.get<Namespace>(watched); }, patience);
  }

  /// With a cleanup that outlasts the first round of deletions, as any real one may.
  void expect_namespace_to_go() {
    may_finish = false;
    delete_namespace();
    ASSERT_TRUE(admin.get<Role>(role) && admin.get<RoleBinding>(role));
    may_finish = true;
    EXPECT_TRUE(namespace_goes());
    EXPECT_GT(cleanups, 0);
  }

  const Duration patience = 45s;
  static testing::Cluster& strict() {
    static testing::Cluster shared{{.api_server_flags = {strict_owners}}};
    return shared;
  }
  testing::Cluster& cluster = strict();
  const std::string home = cluster.make_namespace("operator");
  const std::string role = "op." + home;
  std::string watched = cluster.make_namespace();
  const Client admin = cluster.client().in(watched);
  std::atomic<bool> may_finish = true;
  std::atomic<int> cleanups = 0;
  Operator op{"op"};
  std::string installed;
  std::vector<RunningOperator> replicas;
};

TEST_F(Protection, ADeletedNamespaceGoesOnceCleanupHasRun) {
  run_with_a_finalized_object();
  expect_namespace_to_go();
}

TEST_F(Protection, CoversAFinalizerThatSomebodyElseAdds) {
  control().finalize_if_present(cleanup_finalizer, cleanup());
  install();
  start();
  create({cleanup_finalizer});
  expect_namespace_to_go();
}

TEST_F(Protection, CoversChildrenByLabelAndAnOperatorThatWasDown) {
  control([](const ConfigMap&, Pass<ConfigMap>& pass) {
    pass.apply(Secret{.metadata = {.name = "child"}}, {.owner = Owner::label});
    return done();
  }).owns<Secret>();
  install();
  start();
  create();
  ASSERT_TRUE(eventually([&] { return is_finalized(); }));
  replicas.clear();
  delete_namespace();
  ASSERT_EQ(held(), 2);
  start();
  EXPECT_TRUE(namespace_goes());
}

TEST_F(Protection, WorksWithALeaderAndAStandby) {
  control().finalize(cleanup_finalizer, cleanup());
  install();
  start({.leader_elect = true});
  start({.leader_elect = true});
  create();
  ASSERT_TRUE(eventually([&] { return is_finalized(); }));
  replicas.front().stop();
  expect_namespace_to_go();
}

TEST_F(Protection, WorksWithShards) {
  control().finalize(cleanup_finalizer, cleanup());
  install({"--shards=4"});
  start({.shards = 4});
  start({.shards = 4});
  create();
  ASSERT_TRUE(eventually([&] { return is_finalized(); }));
  expect_namespace_to_go();
}

TEST_F(Protection, AReleaseThatACrashCutShortIsFinishedByAStartThatFails) {
  run_with_a_finalized_object();
  ASSERT_TRUE(comes_to_hold(2));
  replicas.clear();
  delete_namespace();
  const Patch release = Patch::merge({{"metadata", {{"finalizers", nullptr}}}});
  admin.patch<ConfigMap>("a", release);
  admin.patch<RoleBinding>(role, release);
  ASSERT_TRUE(eventually([&] { return !may("list", "configmaps", watched); }));
  EXPECT_THROW(start(), ApiError);
  EXPECT_TRUE(namespace_goes());
}

TEST_F(Protection, EndsWithTheLastFinalizerSoUninstallingNeedsNoOperator) {
  run_with_a_finalized_object();
  ASSERT_TRUE(comes_to_hold(2));
  admin.create(ConfigMap{.metadata = {.name = "theirs", .finalizers = {"other.example/hold"}}});
  admin.remove<ConfigMap>("a");
  admin.wait_for_removal<ConfigMap>("a");
  replicas.clear();
  EXPECT_EQ(held(), 0);
  EXPECT_EQ(cluster.try_kubectl({"delete", "--timeout=30s", "-f", "-"}, installed).errors, "");
}

TEST_F(Protection, EndsWhenTheObjectsCanNoLongerBeWatched) {
  control().finalize(cleanup_finalizer, cleanup());
  install();
  testing::Relay relay{cluster.service_account({home, "op"})};
  const RunningOperator running =
      op.start({.config = relay.config(), .namespace_ = home, .watch_namespaces = {watched}});
  create();
  ASSERT_TRUE(comes_to_hold(2));
  // Once the Role's own changes have been seen, only the watch of the objects can bring another update.
  const auto about_objects = [](const testing::RelayedRequest& request) { return request.resource == "configmaps"; };
  const auto pause = relay.pause_watches(std::not_fn(about_objects));
  std::size_t requests = 0;
  ASSERT_TRUE(eventually([&, quiet = 0]() mutable {
    quiet = std::exchange(requests, relay.requests().size()) == requests ? quiet + 1 : 0;
    return quiet > 10;
  }));
  const auto gone = relay.inject_status(about_objects, {.code = 403}, testing::Times::always);
  relay.cut_watches(about_objects);
  EXPECT_TRUE(comes_to_hold(0));
}

TEST_F(Protection, ComesBackIfItIsRemovedAndLeavesOtherFinalizers) {
  run_with_a_finalized_object();
  ASSERT_TRUE(comes_to_hold(2));
  admin.patch<Role>(role, Patch::merge({{"metadata", {{"finalizers", Json::array({"other.example/hold"})}}}}));
  const auto finalizers = [&] { return admin.get<Role>(role)->metadata.finalizers; };
  EXPECT_TRUE(eventually([&] { return finalizers().size() == 2; }));
  admin.remove<ConfigMap>("a");
  EXPECT_TRUE(eventually([&] { return finalizers() == std::vector<std::string>{"other.example/hold"}; }));
}

TEST_F(Protection, DoesNotDelayARevocation) {
  run_with_a_finalized_object();
  ASSERT_TRUE(comes_to_hold(2));
  admin.remove<RoleBinding>(role);
  EXPECT_TRUE(eventually([&] { return !admin.get<RoleBinding>(role) && !may("list", "configmaps", watched); }));
  EXPECT_TRUE(comes_to_hold(0));

  install();
  ASSERT_TRUE(comes_to_hold(2));
  admin.remove<Role>(role);
  EXPECT_TRUE(eventually([&] { return !admin.get<Role>(role); }));
  EXPECT_TRUE(comes_to_hold(0));
}

TEST_F(Protection, ARevocationWhileTheOperatorWasDownIsNotUndoneByALaterDeletion) {
  run_with_a_finalized_object();
  ASSERT_TRUE(comes_to_hold(2));
  replicas.clear();
  may_finish = false;
  admin.remove<RoleBinding>(role);
  const Time revoked = admin.get<RoleBinding>(role)->metadata.deletionTimestamp;
  ASSERT_TRUE(eventually([&] { return Time::now() > revoked; }));
  admin.remove<Namespace>(watched);
  try {
    start();
  } catch (const ApiError& error) {
    EXPECT_EQ(error.code(), 403);  // The release may come before the caches are full.
  }
  EXPECT_TRUE(comes_to_hold(0));
}

TEST_F(Protection, GivesNoWayToMoreRights) {
  run_with_a_finalized_object();
  ASSERT_TRUE(comes_to_hold(2));
  const Client account = Client(cluster.service_account({home, "op"})).in(watched);
  const auto refusal = [](const std::function<void()>& write) { return thrown<ApiError>([&] { write(); }).code(); };
  const Patch more = Patch::merge(parse_yaml("rules: [{apiGroups: [''], resources: [secrets], verbs: [get]}]").at(0));
  EXPECT_EQ(refusal([&] { account.patch<Role>(role, more); }), 403);
  EXPECT_THAT(refusal([&] {
                account.patch<RoleBinding>(role,
                                           Patch::merge({{"roleRef", {{"kind", "ClusterRole"}, {"name", "admin"}}}}));
              }),
              ::testing::AnyOf(403, 422));
  EXPECT_FALSE(may("patch", "roles/other", watched));
  EXPECT_FALSE(may("create", "rolebindings", watched));
  EXPECT_FALSE(may("patch", "clusterroles/" + role + ".protection", watched));

  // Nor can it return to a binding from which it was struck.
  const Json subjects = encode(*admin.get<RoleBinding>(role))["subjects"];
  admin.patch<RoleBinding>(role, Patch::merge({{"subjects", nullptr}}));
  ASSERT_TRUE(eventually([&] { return !may("list", "configmaps", watched); }));
  EXPECT_EQ(refusal([&] { account.patch<RoleBinding>(role, Patch::merge({{"subjects", subjects}})); }), 403);
}

TEST_F(Protection, WithoutItsRightsTheOperatorWorksAndSaysSoOnce) {
  control().finalize(cleanup_finalizer, cleanup());
  install();
  cluster.kubectl({"delete", "clusterrolebinding", role + ".protection"});
  ASSERT_TRUE(eventually([&] { return !may("get", "roles/" + role, watched); }));
  const auto warnings = std::make_shared<std::atomic<int>>();
  const auto tries = std::make_shared<std::atomic<int>>();
  const LogLevel level = log_level();
  set_log_level(LogLevel::debug);
  set_log_sink([warnings, tries](const LogRecord& line) {
    if (line.level >= LogLevel::warning) ++*warnings;
    if (line.message.starts_with("cannot protect")) ++*tries;
  });
  start();
  create();
  EXPECT_TRUE(eventually([&] { return is_finalized() && *tries >= 3; }));
  set_log_level(level);
  EXPECT_EQ(*warnings, 1);
  EXPECT_EQ(held(), 0);

  install();
  EXPECT_TRUE(comes_to_hold(2));
}

TEST_F(Protection, LeavesTheOperatorsOwnNamespaceAlone) {
  watched = home;
  control().finalize(cleanup_finalizer, cleanup());
  EXPECT_THAT(manifests({"--metrics-secure=false"}), Not(HasSubstr("ClusterRole")));
  install();
  start();
  const Client at_home = admin.in(home);
  at_home.create(ConfigMap{.metadata = {.name = "a", .labels = {{"ours", ""}}}});
  at_home.wait_for<ConfigMap>("a", [](const ConfigMap& map) { return !map.metadata.finalizers.empty(); });
  replicas.clear();
  EXPECT_THAT(at_home.get<Role>(role)->metadata.finalizers, ::testing::IsEmpty());
}

TEST_F(Protection, IsNotGivenToAnOperatorWithNoFinalizersAndNoChildren) {
  control().reads<Secret>();
  EXPECT_THAT(manifests({"--metrics-secure=false"}), Not(HasSubstr("ClusterRole")));
}

TEST_F(Protection, TheOperatorMayReportInItsOwnNamespace) {
  control();
  install();
  EXPECT_TRUE(eventually(
      [&] { return may("create", "events.events.k8s.io", home) && may("patch", "events.events.k8s.io", home); }, 10s));
}

}  // namespace
}  // namespace skeg::test
