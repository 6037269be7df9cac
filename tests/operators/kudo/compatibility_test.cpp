// KUDO's own test cases and packages, which are not part of this project.
#include <skeg/model/crd.hpp>
#include <skeg/model/yaml.hpp>

#include "net/socket.hpp"
#include "operators/kudo/fixture.hpp"
#include "support/paths.hpp"

namespace skeg::plans::test {
namespace {

std::filesystem::path kudo_data(const std::string& folder) {
  return skeg::test::source_path("../shared/data/kudo/" + folder);
}

Words folders_in(const std::filesystem::path& parent) {
  Words names;
  for (const auto& entry : std::filesystem::directory_iterator(parent)) names.push_back(entry.path().filename());
  return names;
}

using KudoCases = Kudo;

TEST_F(KudoCases, PassUnchanged) {
  if (!std::filesystem::exists(kudo_data("cases"))) GTEST_SKIP() << "../shared/data/kudo is missing";
  const detail::Descriptor port = detail::bind_socket("127.0.0.1:0");
  const std::string address = "127.0.0.1:" + std::to_string(detail::port_of(port));
  // The cases apply Instances that name no account.
  const std::string manager = "skeg-plans --use-own-identity --webhook-bind-address=" + address +
                              " --webhook-url=https://" + address +
                              " --metrics-bind-address=0 --health-probe-bind-address=0 --debug-bind-address=0";
  const Json commands = {
      {{"command", manager}, {"background", true}},
      {{"command", "kubectl wait --for=create --timeout=80s mutatingwebhookconfiguration/skeg-plans"}}};
  write(".", {{"crds/operators.yaml", to_yaml(crd_of<Operator>())},
              {"crds/operatorversions.yaml", to_yaml(crd_of<OperatorVersion>())},
              {"crds/instances.yaml", to_yaml(crd_of<Instance>())},
              {"kuttl-test.yaml",
               to_yaml({{"apiVersion", "kuttl.dev/v1beta1"}, {"kind", "TestSuite"}, {"commands", commands}})}});

  const testing::ProcessResult result =
      testing::Process({skeg::test::program_path("skeg").string(), "test", "--start-control-plane", "--timeout=90",
                        "--crd-dir=crds", "--manifest-dir", kudo_data("manifests"), kudo_data("cases")},
                       surroundings())
          .wait(std::chrono::minutes{8});
  ASSERT_EQ(result.exit_code, 0) << result.output << result.errors;
  const Words cases = folders_in(kudo_data("cases"));
  EXPECT_EQ(cases.size(), 13U);
  for (const std::string& name : cases) EXPECT_THAT(result.output, HasSubstr("--- PASS: kuttl/harness/" + name + " "));
}

using KudoPackages = KudoCluster;

TEST_F(KudoPackages, VerifyAndCompleteTheirDeployPlans) {
  if (!std::filesystem::exists(kudo_data("packages"))) GTEST_SKIP() << "../shared/data/kudo is missing";
  const Words packages = folders_in(kudo_data("packages"));
  EXPECT_EQ(packages.size(), 7U);
  std::vector<testing::Process> installs;
  for (const std::string& name : packages) {
    kudo({"package", "verify", kudo_data("packages/" + name)});
    installs.push_back(start({"install", kudo_data("packages/" + name), "--instance", name, "--cluster-rights",
                              "--wait", "--wait-time=150"}));
  }
  for (std::size_t index = 0; index < packages.size(); ++index) {
    const testing::ProcessResult result = installs[index].wait(std::chrono::minutes{4});
    EXPECT_EQ(result.exit_code, 0) << packages[index] << '\n' << result.output << result.errors;
    EXPECT_EQ(instance(packages[index]).status.planStatus.at("deploy").status, "COMPLETE");
  }
}

}  // namespace
}  // namespace skeg::plans::test
