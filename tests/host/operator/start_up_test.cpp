// The command line of a real operator, and the one line that each failure to start must give.

#include <algorithm>
#include <csignal>

#include <gmock/gmock.h>

#include <skeg/model/codec.hpp>
#include <skeg/model/yaml.hpp>
#include <skeg/testing/cluster.hpp>
#include <skeg/testing/relay.hpp>

#include "net/socket.hpp"
#include "support/mock_server.hpp"
#include "support/paths.hpp"

namespace skeg::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

testing::Cluster& cluster() {
  static testing::Cluster instance({.controller_manager = false});
  return instance;
}

testing::Process run(const std::string& program, std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), {program_path(program), "--metrics-bind-address=0",
                                       "--health-probe-bind-address=0", "--debug-bind-address=0"});
  return testing::Process(
      std::move(arguments),
      {.env = {{"KUBECONFIG", std::nullopt}, {"KUBERNETES_SERVICE_HOST", std::nullopt}, {"HOME", "/nonexistent"}}});
}

std::string with(const Config& config) { return "--kubeconfig=" + cluster().kubeconfig(config).string(); }

/// The only line that a failing run prints.
std::string failure(std::vector<std::string> arguments, int code = 1) {
  const testing::ProcessResult result = run("widget-operator", std::move(arguments)).wait();
  EXPECT_EQ(result.exit_code, code);
  EXPECT_EQ(std::ranges::count(result.output + result.errors, '\n'), 1) << result.errors;
  return result.errors;
}

TEST(StartUp, WithoutAKubeconfigSaysHowToGiveOne) { EXPECT_THAT(failure({}), HasSubstr("KUBECONFIG")); }

TEST(StartUp, AnUnreachableServerIsNamed) {
  const detail::Descriptor closed = detail::bind_socket("127.0.0.1:0");
  Config config = MockServer().config();
  config.server = "https://127.0.0.1:" + std::to_string(detail::port_of(closed));
  EXPECT_THAT(failure({with(config)}), AllOf(HasSubstr(config.server.substr(8)), HasSubstr("check")));
}

TEST(StartUp, AWrongAuthorityIsBlamed) {
  Config config = MockServer().config();
  config.server = cluster().config().server;
  EXPECT_THAT(failure({with(config)}), HasSubstr("certificate-authority"));
}

TEST(StartUp, AMissingCrdSaysHowToInstallIt) {
  EXPECT_THAT(failure({with(cluster().config())}),
              AllOf(HasSubstr("widgets.skeg.example"), HasSubstr("--install-crds")));
}

TEST(StartUp, ADeniedVerbIsNamedWithItsUser) {
  EXPECT_THAT(failure({with(cluster().user("nobody"))}),
              AllOf(HasSubstr("\"nobody\" cannot watch"), HasSubstr("Role")));
}

TEST(StartUp, ABadFlagIsNamed) {
  EXPECT_THAT(failure({"--wrokers=2"}, 2), HasSubstr("--wrokers"));
  EXPECT_THAT(failure({"--workers=many"}, 2), HasSubstr("--workers"));
  EXPECT_THAT(failure({"--log-level=loud"}, 2), HasSubstr("--log-level"));
  EXPECT_THAT(failure({"--shutdown-timeout=soon"}, 2), HasSubstr("such as 500ms"));
  EXPECT_THAT(failure({with(cluster().config()), "--workers=0"}), HasSubstr("--workers"));
  EXPECT_THAT(failure({with(cluster().config()), "--watch-namespace", ""}), HasSubstr("--watch-namespace"));
}

TEST(StartUp, CrdsAndHelpNeedNoCluster) {
  const auto crds = parse_yaml(run("document-operator", {"crds"}).wait().output, "crds");
  EXPECT_EQ(crds.at(0)["metadata"]["name"], "documents.skeg.example");
  const auto help = run("document-operator", {"--help"}).wait();
  EXPECT_EQ(help.exit_code, 0);
  EXPECT_THAT(help.output,
              AllOf(HasSubstr("documents.skeg.example"), HasSubstr("--leader-elect"), HasSubstr("manifests")));
}

TEST(StartUp, InstallsCrdsLogsJsonAndStopsCleanlyOnSigterm) {
  const auto process = run("document-operator", {with(cluster().config()), "--install-crds", "--log-format=json"});
  ASSERT_TRUE(process.wait_for_output("is running")) << process.errors();
  const std::string document =
      "{apiVersion: skeg.example/v1, kind: Document, metadata: {name: illegal}, spec: {title: t}}";
  // kubectl needs discovery, which lists a new kind a moment after it is served.
  ASSERT_TRUE(testing::eventually([&] { return !cluster().kubectl({"create", "-f", "-"}, document).empty(); }));
  ASSERT_TRUE(process.wait_for_output("may not be called"));
  process.signal(SIGTERM);
  const auto result = process.wait();
  EXPECT_EQ(result.exit_code, 0);

  const std::size_t start = result.errors.rfind('\n', result.errors.find("may not be called")) + 1;
  const Json line = parse_json(result.errors.substr(start, result.errors.find('\n', start) - start));
  EXPECT_EQ(line["level"], "error");
  EXPECT_EQ(line["controller"], "document-operator");
  EXPECT_EQ(line["object"], "default/illegal");
  EXPECT_EQ(line["pass"].get<std::string>().size(), 16U);
}

TEST(StartUp, SigtermEndsAWaitForASilentServer) {
  testing::Relay relay(cluster().config());
  const auto held = relay.hold_request({}, testing::Times::always);
  const auto process = run("widget-operator", {"--kubeconfig=" + relay.kubeconfig().string()});
  ASSERT_TRUE(held.wait());
  process.signal(SIGTERM);
  EXPECT_EQ(process.wait(std::chrono::seconds{45}).exit_code, 0);
}

}  // namespace
}  // namespace skeg::test
