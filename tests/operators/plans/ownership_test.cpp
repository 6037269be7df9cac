// What only a plan can do to objects that are not its own, and an Instance's cleanup. The rest is in
// tests/operators/writer.

#include <skeg/testing/operator.hpp>

#include "fixture.hpp"
#include "plans/controller/objects/decoration.hpp"
#include "plans/controller/run/progress.hpp"

namespace skeg::plans {
namespace {

const std::string cluster_role = "rbac.authorization.k8s.io/v1 ClusterRole";

/// Its deploy plan makes a ClusterRole of that name. Its cleanup plan has those tasks, of which "remove" deletes it.
Json role_package(const std::string& role, const std::vector<std::string>& cleanup = {"remove"}) {
  Json version =
      one_task("{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: {{.Params.ROLE}} }}");
  version["parameters"] = yaml("[{name: ROLE, default: " + role + "}]");
  version["tasks"].push_back(yaml("{name: remove, kind: Delete, spec: {resources: [a.yaml]}}"));
  version["tasks"].push_back(yaml("{name: note, kind: Apply, spec: {resources: [b.yaml]}}"));
  version["templates"]["b.yaml"] = "{apiVersion: v1, kind: ConfigMap, metadata: {name: note}}";
  version["plans"]["cleanup"] = serial_plan(cleanup);
  return version;
}

class Owning : public Stepped {
 protected:
  const std::string role = admin().default_namespace();
};

TEST_F(Owning, ADeleteOrAToggleThatIsOffLeavesWhatIsNotOursAndSaysSo) {
  const std::string maps =
      "{apiVersion: v1, kind: ConfigMap, metadata: {name: theirs}}\n---\n"
      "{apiVersion: v1, kind: ConfigMap, metadata: {name: siblings}}";
  create("{apiVersion: v1, kind: ConfigMap, metadata: {name: theirs}}");
  put_version("sibling", one_task("{apiVersion: v1, kind: ConfigMap, metadata: {name: siblings}}"));
  create_instance("{operatorVersion: {name: sibling}}", "sibling");
  ASSERT_EQ(finish(deploy_plan, "sibling").status, state::complete);
  for (const std::string kind : {"Delete", "Toggle"}) {
    Json version = one_task(maps, "{kind: " + kind + ", spec: {parameter: P, resources: [a.yaml]}}");
    version["parameters"] = yaml("[{name: P, default: 'false'}]");
    const std::string name = kind == "Delete" ? "delete" : "toggle";
    put_version(name, version);
    create_instance("{operatorVersion: {name: " + name + "}}", name);
    const PlanStatus ended = finish(deploy_plan, name);
    ASSERT_FALSE(get("ConfigMap", "theirs").is_null() || get("ConfigMap", "siblings").is_null()) << kind;
    EXPECT_EQ(ended.status, state::complete);
    EXPECT_THAT(ended.phases.at(0).steps.at(0).message, HasSubstr("not deleted: ConfigMap " + role + "/theirs"));
  }
  EXPECT_TRUE(hears("ResourceNotOwned", "belongs to Instance sibling"));
}

TEST_F(Owning, ADeleteReachesTheClaimsOfTheInstancesStatefulSets) {
  const std::string claim = "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: d-db-0";
  create(claim +
         ", labels: {heritage: kudo, kudo.dev/operator: demo, kudo.dev/instance: a}}, "
         "spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}");
  install(one_task(claim + "}}", "{kind: Delete, spec: {resources: [a.yaml]}}"));
  const Json left = get("PersistentVolumeClaim", "d-db-0");
  EXPECT_TRUE(left.is_null() || left["metadata"].contains("deletionTimestamp")) << ready();
}

TEST_F(Owning, AClusterScopedObjectIsOneInstancesAndOutlivesAnOrphaningDelete) {
  install(role_package(role));
  create_instance("{operatorVersion: {name: v1}}", "b");
  ASSERT_THAT(leading_message(finish(deploy_plan, "b")), HasSubstr("belongs to Instance.kudo.dev/" + role + "/a"));
  const auto deletes = [&](const std::string& name, Propagation propagation) {
    admin().remove<Instance>(name, {.propagation = propagation});
    return testing::eventually([&] { return settle(name), !admin().get<Instance>(name); });
  };
  ASSERT_TRUE(deletes("b", Propagation::background));
  ASSERT_TRUE(deletes("a", Propagation::orphan));
  ASSERT_FALSE(get(cluster_role, role).is_null());

  create_instance();
  ASSERT_EQ(finish().status, state::complete);
  ASSERT_TRUE(deletes("a", Propagation::background));
  EXPECT_TRUE(get(cluster_role, role).is_null());
}

TEST_F(Owning, AnUnmarkedClusterScopedObjectIsNotTakenFromANamesakeInAnotherNamespace) {
  create("{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: " + role +
         ", annotations: {kudo.dev/last-plan-execution-uid: theirs}, labels: {heritage: kudo, kudo.dev/operator: demo, "
         "kudo.dev/instance: a}}}");
  admin()
      .in(plans_cluster().make_namespace())
      .create(Instance{.metadata = {.name = "a"}, .spec = {.operatorVersion = {.name = "v1"}}});
  install(role_package(role));
  EXPECT_THAT(leading_message(plan()), HasSubstr("exists already"));
}

TEST_F(Owning, AnInstanceThatSomebodyElseInstalledIsNotMadeAChild) {
  admin().create(Operator{.metadata = {.name = "db"}});
  put_version("db-1", yaml("{plans: {deploy: {}}}"));
  create_instance("{operatorVersion: {name: theirs}}", "a-db");
  install(one_task("", "{kind: KudoOperator, spec: {package: db, operatorVersion: '1'}}"));
  EXPECT_EQ(instance("a-db").spec.operatorVersion.name, "theirs");
  EXPECT_THAT(leading_message(plan()), HasSubstr("a-db exists already"));
}

TEST_F(Owning, CleanupRunsAfterItsNamespaceHasTakenTheVersionAndItsCopy) {
  install(role_package(role));
  objects("Namespace").remove(role);
  ASSERT_TRUE(testing::eventually([&] {
    return !instance().metadata.deletionTimestamp.empty() && !admin().get<OperatorVersion>("v1") &&
           objects("apps/v1 ControllerRevision").list().to_vector().empty();
  }));
  ASSERT_TRUE(testing::eventually([&] { return settle(), !admin().get<Instance>("a"); }));
  EXPECT_TRUE(get(cluster_role, role).is_null());
}

class OwningWhileRunning : public InNamespace {
 protected:
  const Client& admin() const override { return client; }

  bool is_idle() const {
    return testing::eventually(
        [&] { return ready().starts_with("True") && instance().spec.planExecution.planName.empty(); });
  }

  const std::string tenant = plans_cluster().make_namespace("tenant");
  Client client = plans_cluster().client().in(tenant);
  testing::TestOperator running{make_operator(as_itself),
                                {.cluster = &plans_cluster(), .run = {.watch_namespaces = {tenant}}}};
};

TEST_F(OwningWhileRunning, ACleanupThatCannotRunSaysWhatIsLeftInTheOperatorsNamespace) {
  put_version("v1", role_package(tenant, {"note", "remove"}));
  create_instance();
  ASSERT_TRUE(is_idle());
  objects("Namespace").remove(tenant);
  admin().wait_for_removal<Instance>("a", testing::default_timeout);
  client = running.client();
  EXPECT_TRUE(hears("CleanupAbandoned", "left behind: ClusterRole " + tenant));
}

TEST_F(OwningWhileRunning, TheWebhookInstallsAnExportedInstanceButNotARestoredOne) {
  put_version("v1",
              one_task("{apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {a: x{{ randAlphaNum 9 }} }}"));
  create_instance();
  ASSERT_TRUE(is_idle());
  const Instance before = instance();
  const Json password = get("Secret", "s")["data"];
  const auto make_again = [&](Propagation propagation) {
    admin().remove<Instance>("a", {.propagation = propagation});
    admin().wait_for_removal<Instance>("a", testing::default_timeout);
    admin().create(
        Instance{.metadata = {.name = "a", .annotations = before.metadata.annotations}, .spec = before.spec});
    return is_idle();
  };
  ASSERT_TRUE(make_again(Propagation::orphan)) << ready();
  EXPECT_EQ(plan().uid, before.status.planStatus.at(deploy_plan).uid);
  EXPECT_EQ(get("Secret", "s")["data"], password);

  ASSERT_TRUE(testing::eventually([&] { return !items_at(get("Secret", "s"), "metadata.ownerReferences").empty(); }));
  ASSERT_TRUE(make_again(Propagation::background)) << ready();
  EXPECT_NE(get("Secret", "s")["data"], password);
}

}  // namespace
}  // namespace skeg::plans
