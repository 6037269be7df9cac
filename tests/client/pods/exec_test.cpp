#include <chrono>
#include <future>

#include "client/pods/fixture.hpp"
#include "support/tunnel_proxy.hpp"

namespace skeg::test {
namespace {

using namespace std::chrono_literals;

// More than all the buffers between here and the Pod hold.
constexpr std::size_t huge = std::size_t{32} << 20U;

std::string read_to_end(ExecStream& stream) {
  std::string output;
  while (const auto piece = stream.read()) output += piece->bytes;
  return output;
}

class Exec : public PodFixture {
 protected:
  const Key pod_ = start_pod("web");
};

// Without input a command goes over version 4, straight to the Node; with it, over version 5 and the translator.
class ExecByEitherRoute : public Exec, public ::testing::WithParamInterface<std::string> {
 protected:
  ExecResult run(const Key& pod, const std::vector<std::string>& command, ExecOptions options = {}) const {
    options.input = GetParam();
    return exec(client_, pod, command, options);
  }
};

INSTANTIATE_TEST_SUITE_P(Input, ExecByEitherRoute, ::testing::Values("", "some"));

TEST_P(ExecByEitherRoute, GivesBothOutputsAndTheExitCode) {
  for (const int code : {0, 1, 255}) {
    const ExecResult result = run(pod_, {"exit", std::to_string(code)});
    EXPECT_EQ(result.exit_code, code);
    EXPECT_EQ(result.output, "out");
    EXPECT_EQ(result.errors, "err");
  }
}

TEST_P(ExecByEitherRoute, KeepsArgumentsAsText) {
  const std::vector<std::string> command{"words", "a b", "", "$(x); `y`", "&command=z#", "%41+,", "é\r\n\t'\"\\"};
  EXPECT_EQ(Json::parse(run(pod_, command).output)["command"], Json(command));
}

TEST_P(ExecByEitherRoute, ChoosesAContainer) {
  start_pod("two",
            Json::parse(R"({"spec": {"containers": [{"name": "a", "image": "i"}, {"name": "b", "image": "i"}]}})"));
  EXPECT_EQ(Json::parse(run("two", {"words"}, {.container = "b"}).output)["container"], "b");
  EXPECT_THAT([&] { run("two", {"true"}); }, is_refused(400, "[a b]"));
}

TEST_P(ExecByEitherRoute, PassesOnRefusals) {
  EXPECT_THAT([&] { run("absent", {"true"}); }, is_refused(404, "\"absent\" not found"));
  EXPECT_THAT([&] { run(pod_, {"true"}, {.container = "x"}); }, is_refused(400, "container x is not valid"));
  EXPECT_THAT([&] { run(start_pod("stuck"), {"true"}); }, is_refused(500, "\"main\" is not running"));
  EXPECT_THAT([&] { run(pod_, {"sh"}); }, is_refused(500, "has no command \"sh\""));
}

TEST_P(ExecByEitherRoute, RefusesOutputPastTheLimit) {
  EXPECT_EQ(run(pod_, {"exit", "0"}, {.max_bytes = 6}).output, "out");
  EXPECT_THAT([&] { run(pod_, {"exit", "0"}, {.max_bytes = 5}); }, throws<Error>("limit of 5 bytes"));
  EXPECT_THAT([&] { run(pod_, {"yes"}, {.max_bytes = 100'000}); }, throws<Error>("limit of 100000 bytes"));
}

TEST_P(ExecByEitherRoute, PingsKeepAQuietCommandAlive) {
  const Client impatient{cluster().config(), {.ping_after = 50ms, .ping_timeout = 1s}};
  // A busy machine may be late with a pong; a client that took no notice of them would fail every time.
  EXPECT_TRUE(
      testing::eventually([&] { return exec(impatient, pod_, {"sleep", "2"}, {.input = GetParam()}).exit_code == 0; }));
}

TEST_F(Exec, NeedsOnlyTheRightToGetExec) {
  const Client user{cluster().service_account({namespace_, "runner"})};
  EXPECT_THAT([&] { exec(user, pod_, {"true"}); }, is_refused(403, "pods/exec"));
  EXPECT_THAT([&] { exec(client_.as({.user = "nobody"}), pod_, {"true"}); }, is_refused(403, "\"nobody\""));

  kubectl({"create", "role", "exec", "--verb=get", "--resource=pods/exec"});
  kubectl({"create", "rolebinding", "exec", "--role=exec", "--serviceaccount=" + namespace_ + ":runner"});
  EXPECT_TRUE(testing::eventually([&] { return exec(user, pod_, {"hostname"}).output == "web\n"; }));
}

TEST_F(Exec, NamesBadCredentialsAndAnUntrustedServer) {
  Config config = cluster().service_account({namespace_, "runner"});
  config.token = "wrong";
  EXPECT_THAT([&] { exec(Client{config}, pod_, {"true"}); }, is_refused(401, "credentials"));
  config.tls.ca.clear();
  EXPECT_THAT([&] { exec(Client{config}, pod_, {"true"}); }, throws<TransportError>("cannot trust"));
}

TEST_F(Exec, GoesThroughAProxyAndHonoursTheTlsServerName) {
  Config config = cluster().config();
  const TunnelProxy proxy{static_cast<std::uint16_t>(std::stoi(config.server.substr(config.server.rfind(':') + 1)))};
  config.proxy_url = "http://" + proxy.address();
  config.tls.server_name = "localhost";
  EXPECT_EQ(exec(Client{config}, pod_, {"cat"}, {.input = "hi"}).output, "hi");
  EXPECT_THAT(proxy.requests(), ::testing::ElementsAre(::testing::StartsWith("CONNECT 127.0.0.1:")));

  config.tls.server_name = "other.localhost";
  EXPECT_THAT([&] { exec(Client{config}, pod_, {"true"}); }, throws<TransportError>("cannot trust"));
}

TEST_F(Exec, RefusesMisuse) {
  EXPECT_THROW(exec(client_, pod_, {}), UsageError);
  EXPECT_THROW(exec(client_, "", {"true"}), UsageError);
  EXPECT_THROW(ExecStream(client_, pod_, {"cat"}).write("x"), UsageError);
}

TEST_F(Exec, MovesHugeInputAndOutputAtOnce) {
  const std::string input = noise(huge);
  const ExecResult result = exec(client_, pod_, {"cat"}, {.input = input});
  EXPECT_EQ(result.exit_code, 0);
  EXPECT_TRUE(result.output == input) << result.output.size();
}

TEST_F(Exec, ANodeThatDiesIsAnError) {
  ExecStream stream{client_, pod_, {"die"}};
  EXPECT_EQ(stream.read().value().bytes, "partial");
  EXPECT_THAT([&] { stream.read(); },
              ::testing::Throws<TransportError>(::testing::Property(&TransportError::may_have_landed, true)));
  EXPECT_EQ(stream.exit_code(), std::nullopt);
}

TEST_F(Exec, HasDeadlines) {
  EXPECT_THROW(exec(client_.with_timeout(300ms), pod_, {"sleep", "1000"}), TransportError);
  ExecStream stream{client_, pod_, {"sleep", "1000"}, {.idle_timeout = 50ms}};
  EXPECT_THAT([&] { stream.read(); }, throws<TransportError>("timed out"));
}

TEST_F(Exec, ObeysItsStopToken) {
  std::stop_source stop;
  const Client client = client_.with_stop_token(stop.get_token());
  ExecStream stream{client, pod_, {"sleep", "1000"}};
  auto waiting = std::async(std::launch::async, [&] { return stream.read(); });
  stop.request_stop();
  EXPECT_THROW(waiting.get(), Cancelled);
  EXPECT_THAT([&] { exec(client, pod_, {"true"}); },
              ::testing::Throws<Cancelled>(::testing::Property(&Cancelled::may_have_landed, false)));
}

TEST_F(Exec, AStreamHoldsAConversation) {
  ExecStream stream{client_, pod_, {"cat"}, {.input = "a", .keep_input_open = true}};
  EXPECT_EQ(stream.read().value().bytes, "a");
  EXPECT_TRUE(stream.write("b"));
  EXPECT_EQ(stream.read().value().bytes, "b");
  stream.close_input();
  EXPECT_EQ(read_to_end(stream), "");
  EXPECT_EQ(stream.exit_code(), 0);
}

TEST_F(Exec, AStreamMayWriteEverythingBeforeItReads) {
  const std::string input = noise(huge);
  ExecStream stream{client_, pod_, {"cat"}, {.keep_input_open = true}};
  EXPECT_TRUE(stream.write(input));
  stream.close_input();
  EXPECT_TRUE(read_to_end(stream) == input);
}

TEST_F(Exec, AStreamWithLittleRoomWorksBetweenTwoThreads) {
  const std::string input = noise(2'000'000);
  ExecStream stream{client_, pod_, {"cat"}, {.keep_input_open = true, .max_bytes = 1}};
  auto writing = std::async(std::launch::async, [&] { stream.write(input); });
  std::string output;
  while (output.size() < input.size()) output += stream.read().value().bytes;
  writing.get();
  // Only now, as the server may reset a connection that it closes while a slow reader is far behind.
  stream.close_input();
  EXPECT_TRUE(output + read_to_end(stream) == input);
  EXPECT_EQ(stream.exit_code(), 0);
}

TEST_F(Exec, AWriteAfterTheCommandHasExitedSaysSo) {
  ExecStream stream{client_, pod_, {"exit", "7"}, {.keep_input_open = true}};
  read_to_end(stream);
  EXPECT_FALSE(stream.write("late"));
  EXPECT_EQ(stream.exit_code(), 7);
}

}  // namespace
}  // namespace skeg::test
