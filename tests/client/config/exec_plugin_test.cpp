#include "client/auth/exec_plugin.hpp"

#include <gmock/gmock.h>
#include <unistd.h>

#include "client/config/fixtures.hpp"
#include "net/server/certificates.hpp"

namespace skeg::test {
namespace {

using namespace std::chrono_literals;
using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

class ExecPluginRun : public ::testing::Test {
 protected:
  static detail::ExecCredential run(const ExecPlugin& plugin) {
    return detail::run_exec_plugin({.exec = plugin}, "", {});
  }

  Sandbox box;
  const std::string answer = "cat " + box.write("answer", exec_credential({{"token", "t"}})).filename().string();
};

TEST_F(ExecPluginRun, ArgumentsAndVariablesArriveUntouchedByAShell) {
  const auto script = box.script("my cred", R"(printf '%s|' "$@" "$EXTRA" > seen; )" + answer);
  EXPECT_EQ(run({.command = script, .args = {"a b", "$HOME;*", ""}, .env = {{"EXTRA", "`id`"}}}).token, "t");
  EXPECT_EQ(box.read("seen"), "a b|$HOME;*||`id`|");
}

TEST_F(ExecPluginRun, ABareNameIsFoundInPath) {
  EXPECT_EQ(run({.command = "cat", .args = {box.path("answer")}}).token, "t");
}

TEST_F(ExecPluginRun, TellsOfTheClusterOnlyIfAsked) {
  run({.command = box.script("cred", R"(echo "$KUBERNETES_EXEC_INFO" > info; )" + answer)});
  EXPECT_EQ(Json::parse(box.read("info")), Json::parse(R"({"apiVersion": "client.authentication.k8s.io/v1",
      "kind": "ExecCredential", "spec": {"interactive": false}})"));
}

TEST_F(ExecPluginRun, AMissingCommandShowsTheInstallHintOnOneLine) {
  EXPECT_EQ(config_error([] { run({.command = "skeg-no-such-plugin", .install_hint = "Get it with\n\n  brew\n"}); }),
            "exec plugin \"skeg-no-such-plugin\" was not found; Get it with brew");
}

TEST_F(ExecPluginRun, AFailureQuotesNeitherOutputNorArguments) {
  const auto error =
      config_error([&] { run({.command = box.script("cred", "echo $1; exit 3"), .args = {"hunter2"}}); });
  EXPECT_THAT(error, AllOf(HasSubstr("exit code 3"), Not(HasSubstr("hunter2"))));
}

TEST_F(ExecPluginRun, IsKilledAtItsTimeout) {
  EXPECT_THAT(config_error([&] { run({.command = "sleep", .args = {"600"}, .timeout = 100ms}); }),
              HasSubstr("did not finish within 0.1 s"));
}

TEST_F(ExecPluginRun, IsKilledIfItPrintsWithoutEnd) {
  EXPECT_THAT(config_error([&] { run({.command = "yes"}); }), HasSubstr("printed more than 1 MiB"));
}

TEST_F(ExecPluginRun, OneThatNeedsATerminalIsNotRunWithout) {
  if (isatty(STDIN_FILENO) == 1) GTEST_SKIP() << "standard input is a terminal";
  const auto script = box.script("cred", answer);
  EXPECT_THAT(config_error([&] { run({.command = script, .interactive = ExecPlugin::Interactive::always}); }),
              HasSubstr("not a terminal"));
  EXPECT_EQ(box.runs(), 0);
  EXPECT_EQ(run({.command = script, .interactive = ExecPlugin::Interactive::if_available}).token, "t");
}

TEST(ExecCredential, ReadsBothVersionsAndAnyOffset) {
  const auto credential = detail::parse_exec_credential(
      exec_credential({{"token", "t"}, {"expirationTimestamp", "1970-01-01T02:00:05+02:00"}}, "v1beta1"),
      {.api_version = std::string{detail::exec_v1beta1}});
  EXPECT_EQ(credential.expiry, std::chrono::system_clock::time_point{5s});
}

TEST(ExecCredential, BadOutputIsExplainedButNotQuoted) {
  const auto certificate = detail::make_authority({.common_name = "ada"}).certificate;
  for (const auto& [output, expected] : std::initializer_list<std::pair<std::string, const char*>>{
           {"", "printed nothing"},
           {"hunter2", "must be a map"},
           {"{\"token\": \"hunter2", "the output of exec plugin \"cred\":2:1: "},
           {R"({"kind": "hunter2"})", "kind must be ExecCredential"},
           {exec_credential({{"token", "hunter2"}}, "v1beta1"), "apiVersion must be client.authentication.k8s.io/v1,"},
           {exec_credential(nullptr), "status has neither"},
           {exec_credential({{"token", "hunter2\nX: y"}}), "line break"},
           {exec_credential({{"token", "t"}, {"expirationTimestamp", "hunter2"}}), "RFC 3339"},
           {exec_credential({{"clientKeyData", "hunter2"}}), "clientCertificateData"},
           {exec_credential({{"clientCertificateData", certificate}}), "clientKeyData"},
       }) {
    EXPECT_THAT(config_error([&] { detail::parse_exec_credential(output, {.command = "cred"}); }),
                AllOf(HasSubstr(expected), Not(HasSubstr("hunter2"))));
  }
}

}  // namespace
}  // namespace skeg::test
