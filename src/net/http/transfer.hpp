#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include <skeg/model/duration.hpp>

#include "net/failure.hpp"
#include "net/http/headers.hpp"

namespace skeg::detail {

class Carrier;

struct OutgoingRequest {
  /// How a reply of 2xx is handed over. Any other comes whole.
  enum class Delivery {
    whole,
    stream,
    resumable_stream,  ///< Its reader can go on with a new request, so it may be ended to move it elsewhere.
  };

  std::string method = "GET";
  /// The path and the query, escaped.
  std::string target = "/";
  /// Content-Length is added, and so is Host, which over HTTP/1.1 may be given.
  HttpHeaders headers{};
  std::string body{};
  Delivery delivery = Delivery::whole;
  /// Whether it does no harm if the server carries it out twice.
  bool repeatable = false;
  /// Whether to unpack a reply in gzip.
  bool gunzip = false;
  /// For a whole reply, both as it arrives and unpacked.
  std::size_t max_reply_bytes = SIZE_MAX;

  bool needs_content_length() const { return !body.empty() || (method != "GET" && method != "HEAD"); }
};

struct ReplyHead {
  int status{};  ///< 0 until it has arrived.
  HttpHeaders headers{};
  bool http2{};
};

/// A request and as much of its reply as has arrived, under the lock of its pool's loop.
struct Transfer {
  /// A stream whose reader is this far behind is held up.
  static constexpr std::size_t stream_buffer_bytes = std::size_t{1} << 20U;
  static constexpr std::size_t max_head_bytes = std::size_t{256} << 10U;

  const OutgoingRequest request;
  /// Called when it has ended, and whenever a stream has more.
  std::function<void()> on_progress{};

  Carrier* carrier = nullptr;  ///< Null while it waits for one, and at the end.
  Instant since{};             ///< When it began to wait for a carrier, or else got one.
  int carriers_tried = 0;
  bool sent = false;  ///< The server may have received it.

  ReplyHead head{};
  std::string body{};  ///< What its reader has not taken.
  bool done = false;
  std::optional<NetFailure> failure{};

  bool is_streaming() const { return request.delivery != OutgoingRequest::Delivery::whole && head.status / 100 == 2; }

  void accept(ReplyHead arrived);
  /// Throws `NetFailure` if a whole reply is over its limit.
  void append(std::string_view bytes);
  void end(const std::optional<NetFailure>& cause);
};

}  // namespace skeg::detail
