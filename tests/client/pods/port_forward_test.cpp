#include <cerrno>
#include <chrono>
#include <future>

#include <netinet/in.h>
#include <sys/socket.h>

#include "client/pods/fixture.hpp"
#include "support/system/descriptor.hpp"

namespace skeg::test {
namespace {

// A local program's end of a forwarded connection.
class Local {
 public:
  explicit Local(const PortForward& forward) : socket_(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
    const timeval patience{.tv_sec = 90, .tv_usec = 0};
    ::setsockopt(socket_.get(), SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    sockaddr_in address{};
    address.sin_family = AF_INET;
    address.sin_port = htons(forward.local_port());
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    EXPECT_EQ(::connect(socket_.get(), reinterpret_cast<sockaddr*>(&address), sizeof address), 0);
  }

  void send(std::string_view bytes) const {
    EXPECT_EQ(::send(socket_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL), std::ssize(bytes));
  }
  void finish_sending() const { ::shutdown(socket_.get(), SHUT_WR); }

  /// That many bytes, or else "<closed>" or "<reset>".
  std::string receive(std::size_t size) const {
    std::string bytes(size, '\0');
    const ssize_t got = ::recv(socket_.get(), bytes.data(), size, MSG_WAITALL);
    if (got < 0) return errno == ECONNRESET ? "<reset>" : "<error>";
    return got == 0 ? "<closed>" : bytes.substr(0, got);
  }

 private:
  detail::Descriptor socket_;
};

class Forward : public PodFixture {
 protected:
  const Key pod_ = start_pod("web");
};

TEST_F(Forward, KeepsConnectionsApart) {
  const PortForward forward{client_, pod_, 7};
  const Local first{forward}, second{forward};
  const std::string bytes = noise(8'000'000);
  auto sending = std::async(std::launch::async, [&] { first.send(bytes); });
  second.send("other");
  EXPECT_EQ(second.receive(5), "other");
  EXPECT_TRUE(first.receive(bytes.size()) == bytes);
  sending.get();
}

TEST_F(Forward, ClosesWhenThePodDoes) {
  const PortForward forward{client_, pod_, 13};
  const Local local{forward};
  EXPECT_EQ(local.receive(3), "bye");
  EXPECT_EQ(local.receive(1), "<closed>");
}

TEST_F(Forward, StillAnswersAProgramThatHasFinishedSending) {
  const PortForward forward{client_, pod_, 7, {.linger = std::chrono::hours{1}}};
  const Local local{forward};
  local.send("ping");
  local.finish_sending();
  EXPECT_EQ(local.receive(4), "ping");
}

TEST_F(Forward, GivesUpOnASilentPodOnceTheProgramHasFinishedSending) {
  const PortForward forward{client_, pod_, 7, {.linger = std::chrono::milliseconds{10}}};
  const Local local{forward};
  local.finish_sending();
  EXPECT_EQ(local.receive(1), "<reset>");
}

TEST_F(Forward, ResetsAConnectionThatFailsAndSaysWhy) {
  std::promise<std::string> reported;
  const PortForward forward{client_, pod_, 9, {.on_error = [&](const Error& e) { reported.set_value(e.what()); }}};
  ASSERT_EQ(Local{forward}.receive(1), "<reset>");
  EXPECT_THAT(reported.get_future().get(), ::testing::HasSubstr("connection refused"));
}

TEST_F(Forward, DestroyingItEndsItsConnectionsAndFreesItsPort) {
  std::optional<PortForward> forward{std::in_place, client_, pod_, 7};
  const PortForwardOptions same_port{.local_port = forward->local_port()};
  EXPECT_THAT([&] { PortForward(client_, pod_, 7, same_port); }, throws<Error>("cannot listen on 127.0.0.1:"));

  const Local local{*forward};
  local.send("x");
  ASSERT_EQ(local.receive(1), "x");
  forward.reset();
  EXPECT_EQ(local.receive(1), "<reset>");
  EXPECT_EQ(PortForward(client_, pod_, 7, same_port).local_port(), same_port.local_port);
}

}  // namespace
}  // namespace skeg::test
