#include <skeg/model/codec.hpp>
#include <skeg/model/yaml.hpp>

#include "operators/kudo/fixture.hpp"
#include "plans/controller/operator.hpp"

namespace skeg::plans::test {
namespace {

/// `deploy` installs a manager in `ops` that watches only `shop`.
class KudoInitUpgrade : public Kudo {
 protected:
  KudoInitUpgrade() {
    kubeconfig_ = managed_.kubeconfig();
    for (const char* name : {"ops", "shop"}) managed_.kubectl({"create", "namespace", name});
  }

  void deploy(std::vector<std::string> flags = {}) const {
    flags.insert(flags.end(), {"--image=x", "--namespace=ops", "--watch-namespace=shop"});
    managed_.kubectl({"apply", "--server-side", "-f", "-"}, make_operator().manifests(flags));
  }

  void patch_pod(const std::string& pod) const {
    managed_.kubectl(
        {"patch", "deployment", "skeg-plans", "-n", "ops", "-p", R"({"spec": {"template": {"spec": )" + pod + "}}}"});
  }

  std::string rights() const {
    return managed_.kubectl({"get", "roles,clusterroles,mutatingwebhookconfigurations", "--all-namespaces", "-l",
                             "app.kubernetes.io/name=skeg-plans", "-o",
                             R"(jsonpath={range .items[*]}{.metadata.name} {.rules}{"\n"}{end})"});
  }

  std::string manager(const std::string& path) const {
    return managed_.kubectl({"get", "deployment", "skeg-plans", "-n", "ops", "-o", "jsonpath={.spec" + path + "}"});
  }
  std::string container(const std::string& field) const {
    return manager(R"(.template.spec.containers[?(@.name=="operator")].)" + field);
  }

  const std::vector<std::string> upgrade_{"init", "--upgrade", "-n", "ops", "--kudo-image", "y"};
  testing::Cluster managed_;
};

TEST_F(KudoInitUpgrade, GivesTheRightsThatTheKeptArgumentsNeedAndNoMore) {
  deploy({"--shards=4"});
  patch_pod(R"({"containers": [{"name": "logs", "image": "shipper"}]})");
  ASSERT_EQ(manager(".template.spec.containers[0].name"), "logs");
  const std::string before = rights();
  ASSERT_THAT(before, HasSubstr("leases"));

  EXPECT_THAT(refusal({"init", "--upgrade"}), HasSubstr("in namespace ops"));
  kudo({"init", "--upgrade", "-n", "ops"});
  EXPECT_EQ(rights(), before);
  EXPECT_EQ(container("image"), "x");
  EXPECT_THAT(container("args"), HasSubstr("--watch-namespace=shop"));
  EXPECT_EQ(manager(".replicas"), "2");
  EXPECT_THAT(refusal({"init", "--verify", "-n", "ops"}), Not(HasSubstr("is missing")));

  const std::string printed = kudo({"init", "--upgrade", "-n", "ops", "--kudo-image", "y", "--dry-run", "-o", "yaml"});
  EXPECT_EQ(container("image"), "x");
  managed_.kubectl({"apply", "--server-side", "--force-conflicts", "-f", "-"}, printed);
  EXPECT_EQ(container("image"), "y");
  EXPECT_EQ(rights(), before);
}

TEST_F(KudoInitUpgrade, LeavesOffWhatWasTurnedOff) {
  deploy({"--leader-elect=false", "--metrics-secure=false"});
  const std::string before = rights();
  kudo(upgrade_);
  EXPECT_EQ(rights(), before);
  EXPECT_EQ(manager("['replicas', 'strategy.type']"), "1 Recreate");
  EXPECT_THAT(container("args"), AllOf(HasSubstr("--metrics-secure=false"), Not(HasSubstr("--leader-elect"))));
}

TEST_F(KudoInitUpgrade, EndsTheSecondReplicaThatTheFirstReleaseAddedWithNoElection) {
  deploy({"--leader-elect=false"});
  managed_.kubectl({"patch", "deployment", "skeg-plans", "-n", "ops", "-p",
                    R"({"spec": {"replicas": 2, "strategy": {"type": "RollingUpdate"}}})"});
  kudo(upgrade_);
  EXPECT_EQ(manager("['replicas', 'strategy.type']"), "1 Recreate");
}

TEST_F(KudoInitUpgrade, KeepsTheCertificateOfTheMetrics) {
  deploy({"--metrics-cert-secret=scraped"});
  managed_.kubectl({"apply", "--server-side", "--force-conflicts", "-f", "-"},
                   kudo({"init", "--upgrade", "-n", "ops", "--dry-run"}));
  kudo(upgrade_);
  EXPECT_THAT(container("args"), HasSubstr("--metrics-cert-path=/metrics-certificate"));
  EXPECT_THAT(container("volumeMounts"), HasSubstr("/metrics-certificate"));
  EXPECT_THAT(manager(".template.spec.volumes"), HasSubstr("scraped"));
}

TEST_F(KudoInitUpgrade, RefusesIfItCannotSeeWhatConfinedTheManager) {
  deploy();
  const std::string before = rights();
  patch_pod(R"({"containers": [{"name": "operator", "args": null, "command": ["/p", "--watch-namespace=shop"]}]})");
  EXPECT_THAT(refusal(upgrade_), HasSubstr("`skeg-plans manifests`"));
  patch_pod(R"({"containers": [{"name": "operator", "$patch": "delete"}, {"name": "manager", "image": "x"}]})");
  EXPECT_THAT(refusal(upgrade_), HasSubstr("has no container named operator"));
  managed_.kubectl({"delete", "deployment", "skeg-plans", "-n", "ops"});
  EXPECT_THAT(refusal(upgrade_), HasSubstr("is gone"));
  EXPECT_THAT(refusal({"init", "-n", "ops"}), HasSubstr("is gone"));
  EXPECT_EQ(rights(), before);
}

TEST_F(KudoInitUpgrade, GivesNoAccountInPlaceOfTheOneThatADeletedDeploymentNamed) {
  managed_.kubectl({"create", "serviceaccount", "small", "-n", "ops"});
  const std::vector<std::string> install{"init", "-n", "ops", "--kudo-image", "x", "--service-account", "small"};
  kudo(install);
  const std::string before = rights();
  managed_.kubectl({"delete", "deployment", "skeg-plans", "-n", "ops"});
  EXPECT_THAT(refusal(upgrade_), HasSubstr("is gone"));
  kudo(install);
  EXPECT_EQ(rights(), before);
  managed_.kubectl({"delete", "serviceaccount", "small", "-n", "ops"});
  EXPECT_THAT(refusal(upgrade_), HasSubstr("there is no ServiceAccount small"));
}

TEST_F(KudoInitUpgrade, PassesOverWatchedNamespacesThatAreGoneAndVerifiesInEach) {
  const std::vector<std::string> verify{"init", "--verify", "-n", "ops"};
  for (const char* name : {"gone", "going"}) managed_.kubectl({"create", "namespace", name});
  deploy({"--watch-namespace=gone", "--watch-namespace=going"});
  EXPECT_THAT(refusal(verify), Not(HasSubstr("is missing")));
  managed_.kubectl({"create", "configmap", "held", "-n", "going"});
  managed_.kubectl({"patch", "configmap", "held", "-n", "going", "-p", R"({"metadata": {"finalizers": ["a.b/c"]}})"});
  managed_.kubectl({"delete", "roles,rolebindings", "--all", "-n", "going"});
  managed_.kubectl({"delete", "namespace", "going", "--wait=false"});
  managed_.kubectl({"delete", "namespace", "gone"});
  managed_.kubectl({"delete", "rolebindings", "--all", "-n", "shop"});
  EXPECT_THAT(refusal(verify), HasSubstr("RoleBinding skeg-plans.ops is missing in shop"));

  kudo(upgrade_);
  EXPECT_EQ(container("image"), "y");
  EXPECT_THAT(refusal(verify), Not(HasSubstr("in shop")));
}

}  // namespace
}  // namespace skeg::plans::test
