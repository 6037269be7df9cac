// Namespaces that are chosen by label come and go while the operator runs.

#include <skeg/k8s/rbac/v1.hpp>
#include <skeg/model/json_fields.hpp>
#include <skeg/model/yaml.hpp>

#include "fixture.hpp"
#include "measure/readings.hpp"
#include "support/client_helpers.hpp"
#include "support/deployed.hpp"
#include "support/paths.hpp"

namespace skeg::test {
namespace {

using k8s::rbac::v1::RoleBinding;

class Selected : public Isolation {
 protected:
  Selected() {
    options.watch_namespace_selector = Selector::parse(selector);
    controller.finalize("test.skeg.dev/cleanup", [this](const Crate&, Pass<Crate>&) {
      ++cleanups;
      return may_finish ? done() : waiting("Busy", "not yet").retry_after(50ms);
    });
    install({"--watch-namespace-selector=" + selector});
    EXPECT_TRUE(eventually([&] { return Client(relay.config()).get<Namespace>(home).has_value(); }));
  }
  ~Selected() override { running.reset(); }

  void label(const std::string& name, const Json& value) const {
    admin.patch<Namespace>(name, Patch::merge({{"metadata", {{"labels", {{"operator", value}}}}}}));
  }

  void bind(const std::string& name) const {
    cluster().kubectl(
        {"create", "rolebinding", role, "--clusterrole=" + role, "--serviceaccount=" + home + ":op", "-n", name});
    ASSERT_TRUE(may_list_crates(name));
  }

  std::string add_namespace() const {
    std::string name = cluster().make_namespace("tenant");
    bind(name);
    label(name, home);
    return name;
  }

  [[nodiscard]] bool is_protected(const std::string& name, bool expected = true) const {
    return eventually([&] { return admin.get<RoleBinding>({name, role})->metadata.finalizers.empty() != expected; });
  }

  const std::string selector = "operator=" + home;
  const std::string role = "op." + home + ".selected";
  std::atomic<bool> may_finish = true;
};

TEST_F(Selected, AreAddedAndDroppedAndDroppingOneCleansNothingUp) {
  start();
  const std::string a = add_namespace();
  const std::string b = add_namespace();
  ASSERT_TRUE(is_served(a) && is_served(b));
  put(a, "spread", {.copy_to = b});
  ASSERT_TRUE(eventually([&] { return admin.get<ConfigMap>({b, "spread"}).has_value(); }));
  ASSERT_TRUE(is_protected(b));

  label(b, nullptr);
  ASSERT_TRUE(logs("no longer watching the namespace " + b));
  ASSERT_TRUE(is_protected(b, false)) << "its RoleBinding must not need the operator in order to go";
  EXPECT_THAT(metrics(), Not(HasSubstr(b)));
  relay.clear_requests();
  put(b, "c", {.value = "while dropped"});
  ASSERT_TRUE(reports(a, "spread", selector)) << "a pass that needs the namespace says how to get it back";
  ASSERT_TRUE(is_served(a));
  EXPECT_TRUE(
      relay.requests([&](const RelayedRequest& request) { return request.namespace_ == b && request.write; }).empty());
  EXPECT_TRUE(admin.get<ConfigMap>({b, "c"}) && admin.get<ConfigMap>({b, "spread"}));
  EXPECT_FALSE(admin.get<Crate>({b, "c"})->metadata.finalizers.empty());
  EXPECT_EQ(cleanups, 0);

  label(b, home);
  EXPECT_TRUE(eventually([&] { return admin.get<ConfigMap>({b, "c"})->data["value"] == "while dropped"; }));
  EXPECT_TRUE(eventually([&] { return admin.get<Crate>({a, "spread"})->status.conditions.is_true("Ready"); }));
}

TEST_F(Selected, GiveRightsOnlyWhereTheRoleIsBoundAndOneWithoutItStopsNoOther) {
  const std::string unbound = cluster().make_namespace("unbound");
  label(unbound, home);
  ASSERT_NO_THROW(start());
  EXPECT_TRUE(may_list_crates(unbound, false));
  EXPECT_TRUE(is_served(add_namespace()));
  EXPECT_TRUE(logs("the watch of crates.test.skeg.dev in " + unbound + " is broken"));
  bind(unbound);
  EXPECT_TRUE(is_served(unbound));

  const std::string printed = op.manifests({"--image=x", "-n", home, "--watch-namespace-selector", selector});
  EXPECT_THAT(printed, HasSubstr("--watch-namespace-selector=" + selector));
  std::set<std::string> cluster_wide;
  for (const Json& object : parse_yaml(printed)) {
    if (object["kind"] != "ClusterRole" || object["metadata"]["name"] != "op." + home) continue;
    for (const Json& rule : object["rules"]) cluster_wide.insert(rule["resources"][0].get<std::string>());
  }
  EXPECT_THAT(cluster_wide, ::testing::ElementsAre("namespaces", "subjectaccessreviews", "tokenreviews"));
}

TEST_F(Selected, TheLogSaysWhenABrokenWatchIsNoLongerRetried) {
  const std::string unbound = cluster().make_namespace("unbound");
  label(unbound, home);
  ASSERT_NO_THROW(start());
  const std::string watch = "the watch of crates.test.skeg.dev in " + unbound;
  ASSERT_TRUE(logs(watch + " is broken"));
  label(unbound, "other");
  EXPECT_TRUE(logs(watch + " is closed"));
}

TEST_F(Selected, OneThatIsDeletedKeepsItsRightsUntilTheCleanupIsDone) {
  const std::string name = add_namespace();
  start();
  ASSERT_TRUE(is_served(name) && is_protected(name));
  may_finish = false;
  admin.remove<Namespace>(name);
  ASSERT_TRUE(eventually([&] { return !admin.get<RoleBinding>({name, role})->metadata.deletionTimestamp.empty(); }));
  may_finish = true;
  EXPECT_TRUE(eventually([&] { return !admin.get<Namespace>(name); }, 1min));
  EXPECT_GT(cleanups, 0);
  EXPECT_TRUE(logs("no longer watching the namespace " + name));
}

TEST_F(Selected, AChoiceThatCannotWorkFailsTheStart) {
  relay.inject_status([](const RelayedRequest& request) { return request.resource == "namespaces"; },
                      {.code = 403, .message = "not for you"}, testing::Times::always);
  EXPECT_THAT(thrown<ApiError>([&] { start(); }).what(), HasSubstr("not for you"));
  options.watch_namespaces = {home};
  EXPECT_THAT(thrown<UsageError>([&] { start(); }).what(), HasSubstr("either --watch-namespace or"));
}

TEST(ManyNamespaces, CostNoMoreThreadsThanOne) {
  const testing::Cluster own({.controller_manager = false});
  const Client admin = own.client();
  const auto add = [&](int number) {
    const std::string name = "n" + std::to_string(number);
    admin.create(Namespace{.metadata = {.name = name, .labels = {{"widgets", "yes"}}}});
    admin.in(name).create(
        decode<Object>(parse_yaml(R"({apiVersion: skeg.example/v1, kind: Widget, metadata: {name: w}, spec: {}})")[0]));
  };
  const testing::Process process({program_path("widget-operator"), "--kubeconfig=" + own.kubeconfig().string(),
                                  "--watch-namespace-selector=widgets=yes", "--install-crds", "--workers=1",
                                  "--metrics-bind-address=0", "--health-probe-bind-address=0",
                                  "--debug-bind-address=0"});
  ASSERT_TRUE(process.wait_for_output(" is running against ")) << process.errors();
  const auto threads_once_served = [&](std::size_t count) {
    const auto served = [&] {
      return admin.list<ConfigMap>({.fields = "metadata.name=w", .all_namespaces = true}).to_vector().size();
    };
    EXPECT_TRUE(eventually([&] { return served() == count; }, 2min)) << process.errors();
    return measure::process_status(process.pid(), "Threads");
  };
  add(0);
  const long with_one = threads_once_served(1);
  for (int number = 1; number < 200; ++number) add(number);
  EXPECT_EQ(threads_once_served(200), with_one);
}

}  // namespace
}  // namespace skeg::test
