#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include <skeg/testing/kubelet.hpp>

#include "net/server/http_server.hpp"

namespace skeg::detail {

/// The connection is over. It is no `std::exception`, so that callbacks which catch those let it pass.
struct Disconnected {};

/// The Pod's end of an upgraded connection, whichever protocol carries its channels. Every call may throw
/// `Disconnected`.
class PodSession : public testing::PodStreams {
 public:
  /// Whether an exec or port-forward request asks for an upgrade that we speak.
  static bool can_accept(const HttpRequest& request);
  static std::unique_ptr<PodSession> accept(Connection& connection, const HttpRequest& request);

  /// Writes to any channel of "client/pods/channels.hpp".
  void send(std::uint8_t channel, std::string_view bytes);
  /// Ends the session in good order.
  void finish();

  std::optional<std::string> read() final;
  void write(std::string_view bytes) final;
  void write_error(std::string_view bytes) final;
  void sleep(Duration duration) final;
  [[noreturn]] void cut() final { throw Disconnected{}; }

 protected:
  PodSession(Connection& connection, const HttpRequest& request);

  /// Acts on some of what has come from the client. False if there is nothing.
  virtual bool receive() = 0;
  virtual void send_frame(std::uint8_t channel, std::string_view bytes) = 0;
  virtual void send_end() = 0;

  /// Receives, or else waits for something to.
  void listen(Instant until = Instant::max());
  /// Returns once these bytes, and all before them, have been sent.
  void transmit(std::string_view bytes);

  Connection& connection_;
  const bool forwarding_;
  std::deque<std::string> input_;
  bool input_ended_;
};

}  // namespace skeg::detail
