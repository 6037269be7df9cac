#pragma once

#include <memory>
#include <string>

#include "client/requests/call.hpp"

namespace skeg::detail {

class Exchange;
struct Identity;

/// The body of an accepted reply, as it arrives. One thread reads it; a reader that falls behind slows the server
/// down. Destroying it ends the request.
class ReplyStream {
 public:
  enum class Read { data, end, timeout };

  ReplyStream(Client client, std::shared_ptr<const Identity> identity, std::unique_ptr<Exchange> exchange,
              std::string description);
  ~ReplyStream();
  ReplyStream(const ReplyStream&) = delete;
  ReplyStream& operator=(const ReplyStream&) = delete;

  /// Waits for bytes and appends them to `buffer`; with `Instant{}` it takes only what is there. Throws TransportError
  /// if the connection breaks, and Cancelled.
  Read read(std::string& buffer, Instant until = Instant::max());

  /// Whether pings would reveal a dead connection, which they cannot over HTTP/1.1.
  bool pinged() const;

 private:
  Client client_;
  std::shared_ptr<const Identity> identity_;
  std::unique_ptr<Exchange> exchange_;
  std::string description_;
};

/// Sends a call and returns once the server has accepted it. Throws as `send` does.
inline std::shared_ptr<ReplyStream> open_stream(const Client& client, Call call) {
  call.stream = true;
  return send(client, std::move(call)).stream;
}

}  // namespace skeg::detail
