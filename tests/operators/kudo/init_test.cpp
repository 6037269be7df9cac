#include <skeg/model/yaml.hpp>

#include "operators/kudo/fixture.hpp"

namespace skeg::plans::test {
namespace {

using KudoInit = Kudo;

constexpr const char* kudo_installation = R"(
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: kudo-controller-manager, namespace: default}
spec:
  selector: {matchLabels: {app: kudo}}
  template: {metadata: {labels: {app: kudo}}, spec: {containers: [{name: manager, image: kudo}]}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: kudo-manager-instance-admission-webhook-config}
webhooks:
  - name: instance-admission.kudo.dev
    admissionReviewVersions: [v1]
    sideEffects: None
    clientConfig: {service: {name: kudo, namespace: default}}
)";

TEST_F(KudoInit, PrintsManifestsWithoutACluster) {
  EXPECT_EQ(parse_yaml(kudo({"init", "--crd-only", "--dry-run", "-o", "yaml"})).size(), 3U);
  EXPECT_THAT(kudo({"init", "--dry-run", "--kudo-image", "example.com/plans:1", "--unsafe-self-signed-webhook-ca"}),
              AllOf(HasSubstr("image: example.com/plans:1"), HasSubstr("namespace: kudo-system"),
                    HasSubstr("kind: ClusterRole")));
  EXPECT_THAT(
      kudo({"init", "--dry-run", "-n", "ops", "--service-account", "mine"}),
      AllOf(HasSubstr("serviceAccountName: mine"), HasSubstr("namespace: ops"), Not(HasSubstr("kind: ClusterRole"))));
}

TEST_F(KudoInit, WritesTheListOfRepositoriesOnce) {
  kudo({"init", "--client-only", "--home", "fresh"});
  EXPECT_THAT(read_file(path("fresh/repository/repositories.yaml")), HasSubstr("context: community"));
  kudo({"init", "--client-only"});
  EXPECT_THAT(kudo({"repo", "list"}), HasSubstr("*local"));
}

TEST_F(KudoInit, InstallsReplacesKudoAndVerifies) {
  const testing::Cluster cluster{{.kubelet = testing::KubeletOptions{}}};
  kubeconfig_ = cluster.kubeconfig();
  EXPECT_THAT(refusal({"get", "instances"}), HasSubstr("run `kubectl kudo init`"));
  EXPECT_THAT(refusal({"init", "--verify"}), HasSubstr("instances.kudo.dev is missing"));
  kudo({"init", "--crd-only"});
  kudo({"init", "--crd-only", "--verify"});
  EXPECT_THAT(refusal({"init", "--verify"}), HasSubstr("Deployment skeg-plans is missing"));
  EXPECT_THAT(refusal({"init", "--service-account", "mine"}), HasSubstr("there is no ServiceAccount mine"));

  cluster.kubectl({"apply", "-f", "-"}, kudo_installation);
  EXPECT_THAT(refusal({"init"}), HasSubstr("KUDO's own manager is installed"));
  EXPECT_THAT(refusal({"init", "--upgrade"}, 2), HasSubstr("give --kudo-image"));
  kudo({"init", "--upgrade", "--kudo-image", "example.com/plans:1", "--default-service-account", "plans", "--wait"});
  EXPECT_EQ(cluster.kubectl({"get", "statefulsets,pods", "-n", "default", "-o", "name"}), "");
  kudo({"init", "--verify"});

  EXPECT_THAT(refusal({"init"}), HasSubstr("installed already"));
  EXPECT_THAT(refusal({"init", "--upgrade", "-n", "ops"}), HasSubstr("in namespace kudo-system"));
  kudo({"init", "--upgrade"});
  EXPECT_THAT(cluster.kubectl({"get", "deployments", "-n", "kudo-system", "-o", "yaml"}),
              AllOf(HasSubstr("example.com/plans:1"), HasSubstr("--default-service-account=plans"),
                    HasSubstr("--metrics-secure=true")));
  EXPECT_THAT(cluster.kubectl({"get", "validatingadmissionpolicies", "-o", "yaml"}), HasSubstr(R"("plans"])"));
}

}  // namespace
}  // namespace skeg::plans::test
