// The account that `install` makes has what the package needs, and never more than the caller.

#include <skeg/model/json_fields.hpp>

#include "operators/kudo/fixture.hpp"
#include "support/manager.hpp"

namespace skeg::plans::test {
namespace {

using testing::eventually;

constexpr const char* cluster_binding = R"(
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: {{ .Namespace }} }
roleRef: {kind: ClusterRole, name: cluster-admin}
subjects: [{kind: User, name: nobody-{{ .Namespace }} }]
)";

constexpr const char* optional_secret = R"(
{{ if eq .Params.COLOUR "black" }}
---
{apiVersion: v1, kind: Secret, metadata: {name: hidden}}
{{ end }}
)";

constexpr const char* cleanup_plan_text = "  cleanup: {phases: [{name: main, steps: [{name: app, tasks: [note]}]}]}\n";

class KudoAccount : public KudoCluster {
 protected:
  std::string kubectl(Words arguments) const {
    arguments.push_back("--namespace=" + client_.default_namespace());
    return cluster().kubectl(std::move(arguments));
  }

  std::string accounts() const { return kubectl({"get", "serviceaccounts,roles,rolebindings", "-o", "name"}); }
  bool has_no_account() const {
    return eventually([&] { return accounts().find("/kudo-") == std::string::npos; });
  }
  std::string cluster_roles() const { return kubectl({"get", "clusterroles,clusterrolebindings", "-o", "name"}); }

  bool account_may(const std::string& verb, const std::string& resource) const {
    const std::string& home = client_.default_namespace();
    const std::string user = "system:serviceaccount:" + home + ":" + instance("a").spec.serviceAccountName;
    return cluster().try_kubectl({"auth", "can-i", verb, resource, "-n", home, "--as", user}).exit_code == 0;
  }

  /// Later commands come from a user who may manage packages, accounts and ConfigMaps in the namespace.
  void become_tenant() {
    kubectl({"create", "role", "tenant", "--verb=*",
             "--resource=operators,operatorversions,instances,instances/finalizers,serviceaccounts,configmaps"});
    kubectl({"create", "role", "rbac", "--verb=get,create,update", "--resource=roles,rolebindings"});
    for (const std::string role : {"tenant", "rbac"})
      kubectl({"create", "rolebinding", role, "--role=" + role, "--user=tenant"});
    Config config = cluster().user("tenant");
    config.namespace_ = client_.default_namespace();
    const Client tenant(config);
    ASSERT_TRUE(
        eventually([&] { return !tenant.of(tenant.resolve("rbac.authorization.k8s.io/v1", "Role")).get("absent"); }));
    kubeconfig_ = cluster().kubeconfig(config);
  }
};

TEST_F(KudoAccount, HasOnlyWhatThePackageNeedsGrowsWithItAndGoesWithTheInstance) {
  write("paint", edited(sample_package(), "templates/map.yaml", "", optional_secret));
  kudo({"install", "./paint", "--instance", "a", "--wait"});
  ASSERT_THAT(instance("a").spec.serviceAccountName, ::testing::StartsWith("kudo-a-"));
  EXPECT_TRUE(account_may("create", "configmaps"));
  EXPECT_FALSE(account_may("get", "secrets"));

  EXPECT_THAT(kudo({"update", "--instance", "a", "-p", "COLOUR=black", "--wait"}), HasSubstr("extended to secrets"));
  EXPECT_FALSE(object("Secret", "hidden").is_null());
  kubectl({"delete", "instance", "a"});
  EXPECT_TRUE(has_no_account()) << accounts();
}

TEST_F(KudoAccount, ReachesBeyondTheNamespaceOnlyWithTheFlag) {
  write("paint", edited(sample_package(), "templates/map.yaml", "", cluster_binding));
  EXPECT_THAT(refusal({"install", "./paint", "--instance", "a"}),
              AllOf(HasSubstr("ClusterRoleBinding"), HasSubstr("--cluster-rights")));
  EXPECT_THAT(client_.list<OperatorVersion>().to_vector(), IsEmpty());

  kudo({"install", "./paint", "--instance", "a", "--cluster-rights", "--wait"});
  const std::string role = "/kudo." + client_.default_namespace() + ".";
  EXPECT_THAT(cluster_roles(),
              AllOf(HasSubstr(role), HasSubstr("binding.rbac.authorization.k8s.io/" + client_.default_namespace())));
  kudo({"update", "--instance", "a", "-p", "COLOUR=blue", "--wait"});
  kubectl({"delete", "instance", "a"});
  EXPECT_TRUE(eventually([&] { return cluster_roles().find(role) == std::string::npos; }));
}

TEST_F(KudoAccount, AnUpgradeThatReachesFurtherNeedsTheFlagToo) {
  write("paint", sample_package());
  kudo({"install", "./paint", "--instance", "a", "--wait"});
  write("paint", edited(sample_package("paint", "2.0.0"), "templates/map.yaml", "", cluster_binding));
  EXPECT_THAT(refusal({"upgrade", "./paint", "--instance", "a"}), HasSubstr("--cluster-rights"));
  EXPECT_EQ(instance("a").spec.operatorVersion.name, "paint-1.0.0");
  kudo({"upgrade", "./paint", "--instance", "a", "--cluster-rights", "--wait"});
}

TEST_F(KudoAccount, IsRefusedWhatTheCallerLacks) {
  become_tenant();
  write("paint", edited(sample_package(), "templates/map.yaml", "", cluster_binding));
  EXPECT_THAT(refusal({"install", "./paint", "--instance", "a", "--cluster-rights"}),
              HasSubstr("cannot make the plans an account with your rights"));
  write("paint", edited(sample_package("paint", "2.0.0"), "templates/map.yaml", "", optional_secret));
  EXPECT_THAT(refusal({"install", "./paint", "--instance", "a", "-p", "COLOUR=black"}),
              HasSubstr("not currently held"));
  EXPECT_TRUE(has_no_account()) << accounts();
  EXPECT_THAT(client_.list<Instance>().to_vector(), IsEmpty());

  kudo({"install", "./paint", "--instance", "a", "--wait"});
  EXPECT_THAT(refusal({"update", "--instance", "a", "-p", "COLOUR=black"}), HasSubstr("not currently held"));
  EXPECT_THAT(instance("a").spec.parameters, IsEmpty());
}

TEST_F(KudoAccount, OutlastsTheCleanupOfChildrenAndGrandchildren) {
  const auto with_cleanup = [](Files files) {
    files = edited(files, "operator.yaml", "tasks:\n",
                   "tasks:\n  - {name: note, kind: Delete, spec: {resources: [note.yaml]}}\n");
    files["templates/note.yaml"] = "{apiVersion: v1, kind: ConfigMap, metadata: {name: note}}";
    return edited(files, "operator.yaml", "", cleanup_plan_text);
  };
  publish(with_cleanup(sample_package("base")));
  publish(sample_package("middle", "1.0.0", {"base"}));
  publish(sample_package("paint", "1.0.0", {"middle"}));
  kudo({"install", "paint", "--instance", "a", "--wait"});
  kubectl({"create", "configmap", "note"});
  kubectl({"annotate", "configmap", "note",
           "skeg.dev/owner=Instance.kudo.dev/" + client_.default_namespace() + "/a-middle-base"});
  kudo({"uninstall", "--instance", "a", "--wait"});
  EXPECT_THAT(client_.list<Instance>().to_vector(), IsEmpty());
  EXPECT_TRUE(object("ConfigMap", "note").is_null());
  EXPECT_TRUE(has_no_account()) << accounts();
}

TEST_F(KudoAccount, DoesNotRunAVersionThatSomebodyElsePutInThePackagesPlace) {
  write("paint", sample_package());
  kudo({"install", "./paint", "--skip-instance"});
  client_.patch<OperatorVersion>("paint-1.0.0", Patch::merge({{"spec", {{"appVersion", "templates see this too"}}}}));
  EXPECT_THAT(refusal({"install", "./paint", "--instance", "a"}), HasSubstr("differs from the package"));
  EXPECT_THAT(client_.list<Instance>().to_vector(), IsEmpty());
}

TEST_F(KudoAccount, AnUpdateGrantsNothingThatSomebodyElseWroteIntoTheVersion) {
  write("paint", edited(sample_package(), "templates/map.yaml", "", optional_secret));
  kudo({"install", "./paint", "--instance", "a", "--wait"});
  client_.modify<OperatorVersion>("paint-1.0.0", [](OperatorVersion& version) {
    version.spec.templates["map.yaml"] += "---\n{apiVersion: v1, kind: Pod, metadata: {name: planted}}";
  });
  kudo({"update", "--instance", "a", "-p", "COLOUR=blue"});
  EXPECT_THAT(refusal({"update", "--instance", "a", "-p", "COLOUR=black"}), HasSubstr("run `grant` first"));
  EXPECT_THAT(kubectl({"get", "role", instance("a").spec.serviceAccountName, "-o", "yaml"}),
              Not(::testing::AnyOf(HasSubstr("pods"), HasSubstr("secrets"))));
}

TEST_F(KudoAccount, ARoleThatCanChangeItsNamespaceNeedsTheFlagToo) {
  const std::string head = "\n---\n{apiVersion: rbac.authorization.k8s.io/v1, metadata: {name: wide}, ";
  for (const std::string object : {"kind: RoleBinding, roleRef: {kind: ClusterRole, name: cluster-admin}}",
                                   "kind: Role, rules: [{apiGroups: [''], resources: [namespaces], verbs: [patch]}]}",
                                   "kind: Role, rules: [{apiGroups: ['*'], resources: [roles], verbs: [escalate]}]}"}) {
    write("paint", edited(sample_package(), "templates/map.yaml", "", head + object));
    EXPECT_THAT(refusal({"install", "./paint"}), HasSubstr(" wide; read it, and give --cluster-rights")) << object;
  }
  write("paint", edited(sample_package(), "templates/map.yaml", "",
                        head + "kind: RoleBinding, roleRef: {kind: ClusterRole, name: view}}"));
  kudo({"install", "./paint", "--wait"});
}

TEST_F(KudoAccount, ServesTheCleanupOfAForegroundDeletionAndOfADeletedNamespace) {
  Files package = edited(sample_package(), "templates/map.yaml", "", cluster_binding);
  package = edited(package, "operator.yaml", "tasks:\n",
                   "tasks:\n  - {name: note, kind: Delete, spec: {resources: [map.yaml]}}\n");
  write("paint", edited(package, "operator.yaml", "", cleanup_plan_text));
  const std::string& home = client_.default_namespace();
  for (const Words& deletion :
       {Words{"delete", "instance", "a", "--cascade=foreground"}, Words{"delete", "namespace", home}}) {
    kudo({"install", "./paint", "--instance", "a", "--cluster-rights", "--wait"});
    kubectl(deletion);
    EXPECT_TRUE(eventually([&] { return cluster_roles().find(home) == std::string::npos; })) << deletion[1];
  }
}

TEST_F(KudoAccount, GoesAfterAnOrphaningDeleteAndIsMadeAgainForAnExportedInstance) {
  write("paint", sample_package());
  kudo({"install", "./paint", "--instance", "a", "--wait"});
  const InstanceSpec exported = instance("a").spec;
  kubectl({"delete", "instance", "a", "--cascade=orphan"});
  ASSERT_TRUE(has_no_account()) << accounts();

  client_.create(Instance{.metadata = {.name = "a"}, .spec = exported});
  ASSERT_TRUE(eventually([&] {
    return ::testing::Value(kubectl({"get", "instance", "a", "-o=jsonpath={.status.conditions}"}),
                            HasSubstr("does not exist (`kubectl kudo grant`"));
  }));
  kudo({"grant", "--instance", "a"});
  EXPECT_TRUE(eventually([&] { return instance("a").status.conditions.is_true("Ready"); }));
}

TEST_F(KudoAccount, AnotherAccountThatItIsGivenLaterIsNotDeleted) {
  write("paint", sample_package());
  kudo({"install", "./paint", "--instance", "a", "--wait"});
  kubectl({"create", "serviceaccount", "mine"});
  kubectl({"create", "rolebinding", "mine", "--clusterrole=cluster-admin",
           "--serviceaccount=" + client_.default_namespace() + ":mine"});
  client_.patch<Instance>("a", Patch::merge({{"spec", {{"serviceAccountName", "mine"}}}}));
  ASSERT_TRUE(eventually([&] { return account_may("delete", "serviceaccounts"); }));
  kubectl({"delete", "instance", "a"});
  EXPECT_THAT(accounts(), AllOf(HasSubstr("serviceaccount/mine"), HasSubstr("io/mine")));
}

TEST_F(Kudo, InstallMakesNoAccountWhereTheManagerHasADefault) {
  const testing::Cluster cluster{{.controller_manager = false}};
  const skeg::test::Manager manager(cluster, {"--default-service-account=plans"});
  kubeconfig_ = cluster.kubeconfig();
  write("paint", sample_package());
  EXPECT_THAT(kudo({"install", "./paint"}),
              AllOf(HasSubstr("paint-instance created"), Not(HasSubstr("ServiceAccount"))));
}

}  // namespace
}  // namespace skeg::plans::test
