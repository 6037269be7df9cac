#pragma once

#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "client/transport/handle.hpp"

namespace skeg::detail {

/// What the client reads from the headers of a reply.
struct ReplyHead {
  int code{};  ///< 0 until they have all arrived.
  bool http2{};
  bool protobuf{};
  std::optional<std::chrono::seconds> retry_after{};
  std::vector<std::string> warnings{};
};

/// The text in the value of a Warning header, or nothing if it is not one of the API server's.
std::optional<std::string> parse_warning(std::string_view value);

/// One attempt at a call, shared by the thread that waits for it and the I/O thread that carries it out.
class Exchange {
 public:
  /// A stream whose reader is this far behind is paused.
  static constexpr std::size_t stream_buffer_bytes = std::size_t{1} << 20U;

  struct Progress {
    ReplyHead head{};
    std::optional<CURLcode> result{};  ///< Set once libcurl is done with it.
    bool sent{};                       ///< The server may have received the request.
    bool too_large{};
  };

  struct Taken {
    std::size_t bytes{};
    std::optional<CURLcode> result{};  ///< Set if nothing follows.
    bool resume{};                     ///< The transfer is paused, and may now go on.
  };

  Exchange(const Client& client, const Call& call, Instant deadline);

  const Handle& handle() const { return handle_; }
  bool is_stream() const { return stream_; }
  bool is_watch() const { return watch_; }

  // For the calling thread.

  /// Waits until the reply is whole, or a stream is accepted. False at `until` or on a stop.
  bool wait_for_reply(Instant until, const std::stop_token& stop);
  /// Waits for bytes or the end, and appends what there is.
  Taken take(std::string& buffer, Instant until, const std::stop_token& stop);
  bool has_head();
  /// With `give_up`, a request that is not sent by now never will be.
  Progress progress(bool give_up);

  // For the I/O thread.

  /// Makes a copy of an exchange's handle a GET of `url` that tells the exchange nothing.
  static void turn_into_ping(CURL* copy, const std::string& url);

  void finish(CURLcode result);
  std::optional<Instant> sent_at() const { return sent_at_; }

 private:
  template <class Ready>
  void wait(std::unique_lock<std::mutex>& lock, Instant until, const std::stop_token& stop, Ready ready);
  bool accepted_stream() const { return stream_ && progress_.head.code / 100 == 2; }

  int about_to_send();
  void note(std::string_view text);
  void receive_header(std::string_view line);
  std::size_t receive(std::string_view bytes);

  const std::string request_body_;
  const bool stream_;
  const bool watch_;
  const bool repeatable_;
  const std::size_t max_bytes_;
  Handle handle_;

  // Only the I/O thread uses these.
  ReplyHead arriving_;
  std::optional<Instant> sent_at_;

  std::mutex mutex_;
  std::condition_variable changed_;
  Progress progress_;
  std::string body_;
  bool paused_ = false;
  bool given_up_ = false;
};

}  // namespace skeg::detail
