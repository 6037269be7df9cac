#include <gmock/gmock.h>

#include <skeg/client/config.hpp>

#include "client/config/fixtures.hpp"
#include "support/text/config_file.hpp"

namespace skeg::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

class LoadConfig : public ::testing::Test {
 protected:
  std::filesystem::path write_kubeconfig(const std::string& name, const std::string& host) const {
    return box.write(name, kubeconfig_of({{"server", "https://" + host}}, {}));
  }

  /// Mounts a service account, and gives the variables of a Pod.
  Variables pod(const Variables& more = {}) const {
    box.write("serviceaccount/token", "t");
    box.write("serviceaccount/ca.crt", "ca");
    box.write("serviceaccount/namespace", "shop\n");
    Variables variables = more;
    variables.insert({{"KUBERNETES_SERVICE_HOST", "192.0.2.1"}, {"KUBERNETES_SERVICE_PORT", "6443"}});
    return variables;
  }

  Sandbox box;
};

TEST_F(LoadConfig, ANamedFileWinsOverTheVariableWhichWinsOverHomeWhichWinsOverThePod) {
  write_kubeconfig(".kube/config", "home");
  const auto variables = pod({{"KUBECONFIG", write_kubeconfig("listed", "listed")}});
  EXPECT_EQ(box.load(variables, {.kubeconfig = write_kubeconfig("named", "named")}).server, "https://named");
  EXPECT_EQ(box.load(variables).server, "https://listed");
  EXPECT_EQ(box.load(pod()).server, "https://home");
}

TEST_F(LoadConfig, NoKubeconfigSaysWhereItLookedAndWhatToDo) {
  EXPECT_EQ(config_error([&] { box.load({}); }),
            "no kubeconfig found at " + box.path(".kube/config").string() +
                "; set KUBECONFIG to your cluster's file, or start a local cluster with `skeg cluster`");
}

TEST_F(LoadConfig, AMistypedVariableDoesNotLeadToTheClusterAtHome) {
  write_kubeconfig(".kube/config", "home");
  EXPECT_THAT(config_error([&] { box.load({{"KUBECONFIG", box.path("typo")}}); }), HasSubstr("typo"));
}

TEST_F(LoadConfig, ANamedFileOrContextNeverLeadsToThePodsCluster) {
  EXPECT_THAT(config_error([&] { box.load(pod(), {.kubeconfig = box.path("typo")}); }),
              HasSubstr("typo: No such file or directory"));
  EXPECT_THAT(config_error([&] { box.load(pod(), {.kubeconfig = box.write("empty", "")}); }),
              HasSubstr("defines no context"));
  EXPECT_THAT(config_error([&] { box.load(pod(), {.context = "x"}); }), HasSubstr("no kubeconfig found"));
}

TEST_F(LoadConfig, WithoutACurrentContextItSuggestsOne) {
  EXPECT_THAT(config_error([&] { box.load_text("{current-context: '', contexts: [{name: east}]}"); }),
              HasSubstr("kubectl config use-context \"east\""));
}

TEST_F(LoadConfig, InAPodItUsesTheServiceAccountsFiles) {
  const auto config = box.load(pod());
  EXPECT_EQ(config.server, "https://192.0.2.1:6443");
  EXPECT_EQ(config.token_file, box.path("serviceaccount/token"));
  EXPECT_EQ(config.tls.ca_file, box.path("serviceaccount/ca.crt"));
  EXPECT_EQ(config.namespace_, "shop");
  EXPECT_EQ(box.load(pod({{"KUBERNETES_SERVICE_HOST", "2001:db8::1"}})).server, "https://[2001:db8::1]:6443");
  EXPECT_EQ(box.load(pod({{"POD_NAMESPACE", "bank"}})).namespace_, "bank");
}

TEST_F(LoadConfig, InAPodAContextWithoutANamespaceGetsThePods) {
  EXPECT_EQ(box.load(pod(), {.kubeconfig = write_kubeconfig("named", "named")}).namespace_, "shop");
}

TEST_F(LoadConfig, APodWithoutATokenIsToldToMountOne) {
  const auto variables = pod();
  std::filesystem::remove(box.path("serviceaccount/token"));
  EXPECT_THAT(config_error([&] { box.load(variables); }), HasSubstr("automountServiceAccountToken"));
}

TEST_F(LoadConfig, RefusesAFolderAndAFilePastTheLimit) {
  EXPECT_THAT(config_error([&] { box.load({{"KUBECONFIG", box.path()}}); }), HasSubstr("Is a directory"));
  const auto huge = box.write("huge", "");
  std::filesystem::resize_file(huge, detail::max_config_bytes + 1);
  EXPECT_THAT(config_error([&] { box.load({{"KUBECONFIG", huge}}); }), AllOf(HasSubstr("huge"), HasSubstr("16 MiB")));
}

}  // namespace
}  // namespace skeg::test
