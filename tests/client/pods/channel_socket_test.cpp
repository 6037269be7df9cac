// What the real API server cannot be made to do: be old, fall silent, or break the protocol.
#include <chrono>
#include <future>

#include "client/pods/channels.hpp"
#include "client/pods/fixture.hpp"
#include "net/websocket/websocket.hpp"
#include "support/mock_server.hpp"
#include "support/sleep.hpp"

namespace skeg::test {
namespace {

using namespace std::chrono_literals;
using namespace std::string_literals;

/// A whole WebSocket message of under 126 bytes, from a server.
std::string frame(char first_byte, const std::string& payload) {
  return std::string{first_byte, static_cast<char>(payload.size())} + payload;
}
std::string on_channel(char channel, const std::string& bytes) { return frame('\x82', channel + bytes); }
std::string output(const std::string& bytes) { return on_channel(1, bytes); }
std::string status(const std::string& bytes) { return on_channel(3, bytes); }
std::string success() { return status(R"({"status":"Success"})"); }
std::string closing(const std::string& code = "") { return frame('\x88', code); }

struct Script {
  std::string frames{};
  bool then_cut = false;  // or else it neither reads nor writes any more
  std::string protocol{detail::channels_v4};
  bool upgrades = true;  // or else it sends `frames` as the whole reply
};

class ScriptedServer {
 public:
  explicit ScriptedServer(Script script) : script_(std::move(script)) {}

  Client client(ClientOptions options = {}) const { return Client{server_.config(), std::move(options)}; }

 private:
  void play(detail::Connection& connection, const HttpRequest& request) const {
    if (script_.upgrades) detail::WebSocket{connection}.accept(request.headers, script_.protocol);
    connection.write(script_.frames, detail::Instant::max());
    if (!script_.then_cut) detail::sleep_until_stopped(request.stop);
  }

  const Script script_;
  MockServer server_{[this](const HttpRequest& request) {
    return HttpResponse{.take_over = [&](detail::Connection& connection) { play(connection, request); }};
  }};
};

ExecResult run(Script script, const ExecOptions& options = {}) {
  return exec(ScriptedServer{std::move(script)}.client(), "web", {"true"}, options);
}

TEST(ChannelSocket, JoinsFragmentsAndPassesOverPingsAndEmptyMessages) {
  const std::string ping = frame('\x89', "\2no");
  const std::string fragments = "\x02\x02\1a"s + ping + "\x00\x01\2"s + "\x80\x01\3";
  const ExecResult result = run({.frames = "\x82\x00"s + output("") + fragments + output("z") + success() + closing()});
  EXPECT_EQ(result.output, "a\2\3z");
  EXPECT_EQ(result.errors, "");
}

TEST(ChannelSocket, ACutAtAnyByteBeforeTheExitCodeIsAnError) {
  const std::string whole = output("hi") + success();
  for (std::size_t size = 0; size < whole.size(); ++size) {
    EXPECT_THROW(run({.frames = whole.substr(0, size), .then_cut = true}), TransportError) << size;
  }
  EXPECT_EQ(run({.frames = whole, .then_cut = true}).output, "hi");
}

TEST(ChannelSocket, KeepsTheExitCodeOfACommandThatLeftItsInputUnread) {
  const Script script{.frames = output("hi") + success(), .then_cut = true, .protocol = "v5.channel.k8s.io"};
  EXPECT_EQ(run(script, {.input = std::string(8 << 20, 'x')}).output, "hi");
}

TEST(ChannelSocket, AnOrderlyCloseWithoutAnExitCodeIsAnError) {
  EXPECT_THAT([] { run({.frames = output("hi") + closing()}); }, throws<TransportError>("without the command's exit"));
  EXPECT_THROW(run({.frames = status("{}") + closing()}), ApiError);
}

TEST(ChannelSocket, AProxyThatClosesWithAnErrorCodeIsNoEndOfStream) {
  const ScriptedServer server{{.frames = closing("\x03\xF3")}};
  EXPECT_THAT([&] { PortStream(server.client(), "web", 7).read(); }, throws<TransportError>("code 1011"));
}

TEST(ChannelSocket, RefusesAStrangeChannelOrProtocol) {
  EXPECT_THAT([] { run({.frames = on_channel(9, "x")}); }, throws<TransportError>("channel 9"));
  EXPECT_THAT([] { run({.protocol = "channel.k8s.io"}); }, throws<TransportError>("speaks none of"));
}

TEST(ChannelSocket, RefusesAMalformedFrame) {
  for (const std::string& bad : {"\x80\x00"s, "\xC2\x00"s, "\x83\x00"s, "\x09\x00"s, "\x02\x00\x82\x00"s}) {
    EXPECT_THAT([&] { run({.frames = bad}); }, throws<TransportError>("WebSocket"));
  }
}

TEST(ChannelSocket, AnOldServerTakesInputButCannotEndIt) {
  EXPECT_THAT([] { run({}, {.input = "x"}); }, throws<Error>("needs Kubernetes 1.30"));

  const ScriptedServer server{{}};
  ExecStream stream{server.client(), "web", {"cat"}, {.keep_input_open = true}};
  EXPECT_TRUE(stream.write("x"));
  EXPECT_THAT([&] { stream.close_input(); }, throws<Error>("needs Kubernetes 1.30"));
}

TEST(ChannelSocket, GivesUpOnAServerThatAnswersNoPing) {
  const ScriptedServer server{{}};
  ExecStream stream{server.client({.ping_after = 20ms, .ping_timeout = 20ms}), "web", {"true"}, {.idle_timeout = 90s}};
  EXPECT_THAT([&] { stream.read(); }, throws<TransportError>("stopped answering"));
}

TEST(ChannelSocket, AWriteThatNobodyTakesObeysItsStopToken) {
  const ScriptedServer server{{}};
  std::stop_source stop;
  PortStream stream{server.client().with_stop_token(stop.get_token()), "web", 7};
  auto writing = std::async(std::launch::async, [&] { return stream.write(std::string(32 << 20, 'x')); });
  EXPECT_EQ(writing.wait_for(300ms), std::future_status::timeout);
  stop.request_stop();
  EXPECT_THROW(writing.get(), Cancelled);
}

TEST(ChannelSocket, AWriteThatNobodyTakesTimesOut) {
  const ScriptedServer server{{}};
  // The one timeout also covers the opening, which a busy machine may miss.
  EXPECT_TRUE(testing::eventually([&] {
    const auto write = [&] {
      PortStream(server.client({.timeout = 500ms}), "web", 7).write(std::string(32 << 20, 'x'));
    };
    return ::testing::Value(write, throws<TransportError>("timed out writing"));
  }));
}

TEST(ChannelSocket, AnUnansweredHandshakeTimesOut) {
  const ScriptedServer server{{.upgrades = false}};
  EXPECT_THROW(exec(server.client({.timeout = 100ms}), "web", {"true"}), TransportError);
}

TEST(ChannelSocket, ALogThatIsCutIsAnError) {
  const ScriptedServer server{{.frames = "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n3\r\na\nb\r\n",
                               .then_cut = true,
                               .upgrades = false}};
  EXPECT_THROW(read_logs(server.client(), "web"), TransportError);
}

}  // namespace
}  // namespace skeg::test
