#pragma once

#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>

#include "net/http/headers.hpp"
#include "net/link/connection.hpp"

namespace skeg::detail {

/// Either end of a WebSocket, for one thread. After the handshake no call waits: wait on the connection.
class WebSocket {
 public:
  struct Answer {
    int status{};  ///< 101 if the WebSocket is open.
    HttpHeaders headers{};
    std::string body{};
  };

  struct Event {
    enum class Type { data, ping, pong, close };

    Type type{};
    /// A part of a message, which may be empty.
    std::string bytes{};
    bool ends_message = false;
    /// Of a close; 0 if it has none.
    int code{};
  };

  /// The connection must be open, and outlive this.
  explicit WebSocket(Connection& connection);
  ~WebSocket();
  WebSocket(const WebSocket&) = delete;
  WebSocket& operator=(const WebSocket&) = delete;

  /// Asks a server for the upgrade. Nothing at the deadline and on a stop. Throws `NetFailure`.
  std::optional<Answer> request(const std::string& host, const std::string& target, const HttpHeaders& headers,
                                Instant deadline, const std::stop_token& stop);

  /// Answers a client's request, which had these headers. Throws `NetFailure` after refusing a malformed one.
  void accept(const HttpHeaders& request, std::string_view protocol);

  /// The next thing that has arrived, if any. Pings are answered. Throws `NetFailure` at a malformed frame, and at the
  /// end of the connection.
  std::optional<Event> receive();

  /// Each passes its frame to the connection at once. False if that can no longer be written to.
  bool send(std::string_view message);
  bool ping();
  bool close();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace skeg::detail
