#include <skeg/testing/operator.hpp>

#include "fixture.hpp"

// The whole operator, with its webhook, driven by nothing but events.

namespace skeg::plans {
namespace {

class Running : public InNamespace {
 protected:
  const Client& admin() const override { return running.client(); }

  bool completes(const std::string& plan_name, const std::string& name = "a") const {
    return testing::eventually([&] {
      Instance found = instance(name);
      return found.status.latestPlan == plan_name && found.status.planStatus[plan_name].status == state::complete &&
             found.spec.planExecution.planName.empty();
    });
  }

  const std::string library = plans_cluster().make_namespace("library");
  testing::TestOperator running{make_operator(as_itself),
                                {.cluster = &plans_cluster(), .run = {.watch_namespaces = {library}}}};
};

TEST_F(Running, TheWebhookSchedulesRefusesAndCancels) {
  Json stuck = one_task("", "{kind: Dummy}");
  stuck["plans"]["cleanup"] = serial_plan({});
  admin().in(library).create(OperatorVersion{.metadata = {.name = "v1"}, .spec = decode<OperatorVersionSpec>(stuck)});
  put_version("v2", yaml("{plans: {upgrade: {}, cleanup: {}}}"));
  const Instance created = admin().create(
      Instance{.metadata = {.name = "a"}, .spec = {.operatorVersion = {.name = "v1", .namespace_ = library}}});
  EXPECT_EQ(created.spec.planExecution.planName, deploy_plan);
  EXPECT_THAT(created.metadata.finalizers, ElementsAre(cleanup_finalizer));
  ASSERT_TRUE(testing::eventually([&] { return instance().spec.planExecution.status == state::in_progress; }));
  EXPECT_EQ(plan().uid, created.spec.planExecution.uid);

  const std::string upgrade = "{operatorVersion: {name: v2, namespace: null}}";
  EXPECT_THAT(error_of([&] { edit(upgrade); }), HasSubstr("plan deploy is running"));
  edit("{planExecution: {status: FATAL_ERROR}}");
  edit(upgrade);
  ASSERT_TRUE(completes(upgrade_plan)) << ready();
  EXPECT_EQ(plan().status, state::fatal_error);

  admin().remove<Instance>("a");
  admin().wait_for_removal<Instance>("a", testing::default_timeout);
  EXPECT_TRUE(hears("PlanFinished", "plan cleanup"));
}

TEST_F(Running, TheWebhookLetsALateUpgradeDropItsParameters) {
  put_version("v1", yaml("{parameters: [{name: OLD, immutable: true}], plans: {deploy: {}}}"));
  create_instance("{operatorVersion: {name: v1}, parameters: {OLD: x}}");
  ASSERT_TRUE(completes(deploy_plan)) << ready();
  edit("{operatorVersion: {name: v2}}");
  put_version("v2", yaml("{plans: {upgrade: {}}}"));
  ASSERT_TRUE(completes(upgrade_plan)) << ready();
  EXPECT_THAT(instance().spec.parameters, IsEmpty());
}

TEST_F(Running, AChildIsCreatedUpdatedAndRemovedWithItsParent) {
  admin().create(Operator{.metadata = {.name = "db"}});
  put_version(
      "db-1",
      yaml("{parameters: [{name: A}, {name: B, immutable: true, default: b}], plans: {deploy: {}, update: {}}}"));
  Json parent = one_task("A: {{.Params.P}}",
                         "{kind: KudoOperator, spec: {package: db, operatorVersion: '1', parameterFile: a.yaml}}");
  parent["parameters"] = yaml("[{name: P, default: first}]");
  put_version("v1", parent);
  create_instance();
  ASSERT_TRUE(completes(deploy_plan)) << ready();
  edit("{parameters: {P: second}}");
  ASSERT_TRUE(completes(deploy_plan)) << ready();
  EXPECT_EQ(plan(update_plan, "a-db").status, state::complete);
  EXPECT_EQ(instance("a-db").spec.parameters, (Values{{"A", "second"}, {"B", "b"}}));
  admin().remove<Instance>("a");
  admin().wait_for_removal<Instance>("a-db", testing::default_timeout);
}

TEST(Manifests, CarryTheFlagsAndTheWebhook) {
  const std::string text =
      make_operator().manifests({"--image=plans:1", "--namespace=home", "--default-service-account=limited"});
  for (const char* part : {"name: instances.kudo.dev", "name: operatorversions.kudo.dev", "name: operators.kudo.dev",
                           "--default-service-account=limited", "path: /admit-kudo-dev-v1beta1-instance"}) {
    EXPECT_THAT(text, HasSubstr(part));
  }
  EXPECT_THROW(make_operator().manifests({}), UsageError);
}

}  // namespace
}  // namespace skeg::plans
