#pragma once

#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "client/pods/channels.hpp"
#include "client/pods/heartbeat.hpp"
#include "client/requests/call.hpp"

namespace skeg::detail {

struct Upgraded;

/// A WebSocket that carries channels. A thread of its own moves bytes both ways, so neither direction ever waits for
/// the other. Safe to use from any thread.
class ChannelSocket {
 public:
  /// Opens as `upgrade` does. It holds at most about `max_held` bytes that nobody has received.
  ChannelSocket(const Client& client, Call call, const std::vector<std::string>& offers, std::size_t max_held,
                Instant deadline);
  ~ChannelSocket();

  const Call& call() const { return call_; }
  const std::string& protocol() const;

  /// Queues bytes and returns at once.
  void post(std::uint8_t channel, std::string_view bytes);

  /// Sends bytes within the client's timeout. False if the connection has ended first.
  bool write(std::uint8_t channel, std::string_view bytes);

  /// The next piece; nullopt once the server has closed the WebSocket in good order. Throws TransportError at the
  /// deadline, or if the connection has broken and every piece from before that has been received.
  std::optional<Piece> receive(Instant deadline);

  /// An error that begins with the call's name.
  TransportError failure(std::string_view cause) const;

 private:
  void run(const std::stop_token& closing);
  bool send_some();
  bool receive_some();
  void end(std::string broken_by);
  std::size_t room() const;
  void throw_if_stopped() const;

  const Client client_;
  const Call call_;
  const std::stop_token stop_;
  const std::size_t max_held_;
  const std::unique_ptr<Upgraded> upgraded_;

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<std::string> outbox_;
  bool sending_ = false;  // The first of them is with the connection, which has not sent it all.
  std::deque<Piece> inbox_;
  std::size_t held_ = 0;
  int writers_ = 0;
  bool send_failed_ = false;
  bool ended_ = false;
  std::string broken_by_;  // empty after an orderly end
  ChannelSplitter splitter_;
  Heartbeat heartbeat_;

  std::jthread thread_;
};

}  // namespace skeg::detail
