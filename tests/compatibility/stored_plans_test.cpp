// What skeg-plans and kubectl-kudo store. The tests are few and long, as restoring the CRDs restarts the controller
// manager.

#include <gmock/gmock.h>

#include "programs.hpp"
#include "samples.hpp"
#include "support/paths.hpp"

namespace compatibility {
namespace {

class StoredInstance : public ::testing::Test {
 protected:
  void SetUp() override { ASSERT_NO_FATAL_FAILURE(restore_crds("plans_crds.yaml")); }

  static skeg::Client of(const std::string& namespace_, const std::string& api_version, const std::string& kind) {
    const skeg::Client client = cluster().client().in(namespace_);
    return client.of(client.resolve(api_version, kind));
  }

  /// Waits until the Instance asks for no plan and that plan's latest run has ended, and gives the run's status.
  static skeg::Json ended_run(const skeg::Client& instances, const std::string& name, const std::string& plan) {
    skeg::Json run;
    const auto has_ended = [&](const skeg::Object& instance) {
      run = instance.fields.at("status").at("planStatus").at(plan);
      return instance.fields.value(skeg::Json::json_pointer("/spec/planExecution/planName"), "").empty() &&
             (run.at("status") == "COMPLETE" || run.at("status") == "FATAL_ERROR");
    };
    instances.wait_for(name, has_ended, skeg::testing::default_timeout);
    return run;
  }

  static void expect_all_but_packages_to_go(const std::vector<skeg::Object>& objects) {
    for (const skeg::Object& object : objects) {
      if (object.kind == "Operator" || object.kind == "OperatorVersion") continue;
      ASSERT_TRUE(skeg::testing::eventually([&] { return !live(object); }))
          << object.kind << " " << object.metadata.name;
    }
  }
};

TEST_F(StoredInstance, ThatFinishedIsOnlyMarkedRestartsNoPodAndIsCleanedUp) {
  const std::vector<skeg::Object> objects = restore("plans_finished.yaml");
  const skeg::Client instances = of("stored-plans", "kudo.dev/v1beta1", "Instance");
  const skeg::Client deployments = of("stored-plans", "apps/v1", "Deployment");
  const skeg::Object stored_server = deployments.get("server").value();
  const skeg::Object stored_child = instances.get("till").value();

  const ShippedOperator running("skeg-plans", "stored-plans", {"--webhook-bind-address=0", "--use-own-identity"});
  ASSERT_TRUE(running.settles(2));
  ASSERT_TRUE(skeg::testing::eventually(
      [&] { return instances.get("shop").value().fields.at("status").at("conditions").at(0).at("status") == "True"; }));
  for (const skeg::Object& object : objects) expect_only_marked(object);
  EXPECT_TRUE(deployments.get("server").value().metadata.annotations.contains("skeg.dev/owner"));
  // A replica of the first release may lead again during a roll, and would prune every kind that is noted with a slash.
  const std::string kinds = instances.get("shop").value().metadata.annotations.at("skeg.dev/kinds.skeg-plans");
  EXPECT_THAT(kinds,
              ::testing::AllOf(::testing::HasSubstr("Deployment.v1.apps"), ::testing::Not(::testing::HasSubstr("/"))));
  // A child Instance is marked by its parent, and keeps a record of its own.
  std::vector<std::string> writes = running.writes();
  std::erase(writes, "PATCH instances till");
  expect_no_repeats(writes);
  expect_kept_by_present_crds(objects, "kudo.dev/v1beta1");

  // The first plan takes the hash from the stored digests, and the second computes them afresh.
  for (const std::string plan : {"server", "deploy"}) {
    instances.patch("shop", skeg::Patch::merge({{"spec", {{"planExecution", {{"planName", plan}}}}}}));
    ASSERT_EQ(ended_run(instances, "shop", plan).at("status"), "COMPLETE") << plan;
    const skeg::Object server = deployments.get("server").value();
    EXPECT_EQ(server.metadata.annotations.at("kudo.dev/plan"), plan);
    EXPECT_EQ(server.fields.at("spec"), stored_server.fields.at("spec")) << plan;
  }
  EXPECT_EQ(instances.get("till").value().fields.at("status").at("planStatus"),
            stored_child.fields.at("status").at("planStatus"));

  // The ClusterRole has no owner, so only the cleanup plan removes it.
  instances.remove("shop");
  expect_all_but_packages_to_go(objects);
}

TEST_F(StoredInstance, WithNoAccountKeepsItsObjectsAndSaysWhatItNeeds) {
  const std::vector<skeg::Object> objects = restore("plans_finished.yaml");
  const skeg::Client instances = of("stored-plans", "kudo.dev/v1beta1", "Instance");
  const skeg::Json stored_server = of("stored-plans", "apps/v1", "Deployment").get("server").value().fields.at("spec");
  const auto ready = [&] { return instances.get("shop").value().fields.at("status").at("conditions").at(0); };
  const ShippedOperator running("skeg-plans", "stored-plans", {"--webhook-bind-address=0"});
  ASSERT_TRUE(skeg::testing::eventually([&] { return ready().at("reason") == "NoServiceAccount"; })) << ready();
  ASSERT_TRUE(running.settles(0));
  EXPECT_THAT(ready().at("message").get<std::string>(), ::testing::HasSubstr("set spec.serviceAccountName"));
  EXPECT_THAT(running.writes(), ::testing::Each(::testing::ContainsRegex("^PATCH (instances|controllerrevisions)")));

  const std::string granted = skeg::testing::Process({skeg::test::program_path("kubectl-kudo").string(), "grant",
                                                      "--instance=shop", "--cluster-rights", "--namespace=stored-plans",
                                                      "--kubeconfig=" + cluster().kubeconfig().string()})
                                  .wait()
                                  .output;
  EXPECT_THAT(granted, ::testing::HasSubstr("stored-plans/till now acts as kudo-shop-"));
  ASSERT_TRUE(skeg::testing::eventually([&] { return ready().at("status") == "True"; })) << ready();
  instances.patch("shop", skeg::Patch::merge({{"spec", {{"planExecution", {{"planName", "deploy"}}}}}}));
  ASSERT_EQ(ended_run(instances, "shop", "deploy").at("status"), "COMPLETE");
  EXPECT_EQ(of("stored-plans", "apps/v1", "Deployment").get("server").value().fields.at("spec"), stored_server);
  instances.remove("shop");
  expect_all_but_packages_to_go(objects);
}

// `kubectl kudo grant` names the account before it binds the roles.
TEST_F(StoredInstance, IsMarkedOnceItsAccountHasItsRights) {
  const std::vector<skeg::Object> objects = restore("plans_finished.yaml");
  const skeg::Client instances = of("stored-plans", "kudo.dev/v1beta1", "Instance");
  const skeg::Client deployments = of("stored-plans", "apps/v1", "Deployment");
  const auto is_marked = [](const skeg::Object& one) { return one.metadata.annotations.contains("skeg.dev/owner"); };
  cluster().kubectl({"create", "serviceaccount", "late", "--namespace=stored-plans"});
  const ShippedOperator running("skeg-plans", "stored-plans",
                                {"--webhook-bind-address=0", "--default-service-account=late"});
  ASSERT_TRUE(running.settles(2));
  ASSERT_FALSE(is_marked(deployments.get("server").value()));

  cluster().kubectl(
      {"create", "clusterrolebinding", "late", "--clusterrole=cluster-admin", "--serviceaccount=stored-plans:late"});
  deployments.wait_for("server", is_marked, skeg::testing::default_timeout);
  instances.remove("shop");
  expect_all_but_packages_to_go(objects);
}

TEST_F(StoredInstance, ThatWasRunningGoesOnFromItsStepWithItsCopyOfTheVersion) {
  const std::vector<skeg::Object> objects = restore("plans_running.yaml");
  const skeg::Client instances = of("stored-running-plan", "kudo.dev/v1beta1", "Instance");
  const skeg::Json run_uid = instances.get("mill").value().fields.at("spec").at("planExecution").at("uid");
  const auto artifact = std::ranges::find(objects, "Secret", &skeg::Object::kind);
  ASSERT_NE(artifact, objects.end());

  const ShippedOperator running("skeg-plans", "stored-running-plan",
                                {"--webhook-bind-address=0", "--use-own-identity"});
  ASSERT_TRUE(running.settles(1));
  expect_kept_by_present_crds(objects, "kudo.dev/v1beta1");
  ASSERT_THAT(running.writes(),
              ::testing::Each(::testing::ContainsRegex("^PATCH (instances|jobs|controllerrevisions)")));
  for (const skeg::Object& object : objects) {
    if (object.kind != "Instance") expect_only_marked(object);
  }

  of("stored-running-plan", "batch/v1", "Job").patch("grind", skeg::Patch::merge({{"spec", {{"suspend", false}}}}));
  const skeg::Json run = ended_run(instances, "mill", "deploy");
  ASSERT_EQ(run.at("status"), "COMPLETE") << run;
  EXPECT_EQ(run.at("uid"), run_uid);
  const skeg::Client maps = of("stored-running-plan", "v1", "ConfigMap");
  EXPECT_EQ(maps.get("report").value().fields.at("data"),
            skeg::Json({{"template", "original"}, {"grain", "rye"}, {"key", artifact->metadata.name}}));
  EXPECT_THAT(running.writes(), ::testing::Not(::testing::Contains(::testing::HasSubstr(" pods "))));
  EXPECT_THAT(running.writes(), ::testing::Contains(::testing::HasSubstr(" jobs ")).Times(1));
  expect_only_marked(*artifact);

  instances.remove("mill");
  expect_all_but_packages_to_go(objects);
  maps.wait_for_removal("report", skeg::testing::default_timeout);
}

TEST_F(StoredInstance, ThatStoppedBeforeItNotedAWriteKnowsTheObjectByItsMarks) {
  const std::vector<skeg::Object> objects = restore("plans_running.yaml");
  const skeg::Client instances = of("stored-running-plan", "kudo.dev/v1beta1", "Instance");
  const std::string tasks = "/status/planStatus/deploy/phases/0/steps/1/tasks";
  instances.patch("mill", skeg::Patch::json(skeg::Json::array({{{"op", "remove"}, {"path", tasks}}})),
                  {.subresource = "status"});

  const ShippedOperator running("skeg-plans", "stored-running-plan",
                                {"--webhook-bind-address=0", "--use-own-identity"});
  const auto is_noted = [&](const skeg::Object& mill) { return mill.fields.contains(skeg::Json::json_pointer(tasks)); };
  instances.wait_for("mill", is_noted, skeg::testing::default_timeout);
  ASSERT_TRUE(running.settles(1));
  EXPECT_THAT(running.writes(), ::testing::Contains(::testing::HasSubstr(" jobs ")).Times(1));
  expect_only_marked(*std::ranges::find(objects, "Job", &skeg::Object::kind));

  instances.remove("mill");
  expect_all_but_packages_to_go(objects);
}

}  // namespace
}  // namespace compatibility
