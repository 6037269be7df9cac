#pragma once

#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>

#include "net/http/gunzip.hpp"
#include "net/http/transfer.hpp"
#include "net/link/loop.hpp"

namespace skeg::detail {

class Pool;

/// One request and its reply, for one thread at a time. Destroying it ends the request.
///
/// The calls that wait do the pool's I/O meanwhile. With `Instant{}` for a time, they only look at what is there.
class Exchange {
 public:
  enum class Read { data, end, nothing };

  static constexpr std::size_t stream_buffer_bytes = Transfer::stream_buffer_bytes;

  /// Sends the request if a connection has room. `on_progress` is for a reader that does not wait here, and is called
  /// under the loop's lock. Throws `UsageError` as `check_head` does.
  Exchange(Pool& pool, OutgoingRequest request, std::function<void()> on_progress = {});
  ~Exchange() { abandon(false); }
  Exchange(const Exchange&) = delete;
  Exchange& operator=(const Exchange&) = delete;

  /// Waits until the reply is whole, a stream is accepted, or it has failed. False at `until` or on a stop.
  bool wait_for_reply(Instant until, const std::stop_token& stop = {});
  bool has_head();

  /// A request that is not sent by now never will be. After a time-out, connections that have served nothing
  /// meanwhile are not used again.
  void abandon(bool timed_out);

  // The rest is for after an `abandon`, or a `wait_for_reply` that gave true.

  const ReplyHead& head() const { return transfer_.head; }
  bool is_streaming() const { return transfer_.is_streaming(); }
  /// Whether the server may have received the request.
  bool was_sent() const { return transfer_.sent; }

  /// The body of a reply that is no stream. Throws `NetFailure`, also if there was no reply.
  std::string whole_body();

  /// Waits for some of the body, and appends a megabyte or so at most. Throws `NetFailure` after the last that arrived.
  Read read(std::string& buffer, Instant until, const std::stop_token& stop = {});

 private:
  template <class Ready>
  bool await(Instant until, const std::stop_token& stop, Ready ready);
  bool is_packed() const;
  bool hand_over(std::string& buffer);

  Pool& pool_;
  Loop::Waiter waiter_;
  Transfer transfer_;
  bool answered_ = false;
  bool detached_ = false;  // The pool has let go of the transfer.
  bool all_taken_ = false;

  std::string taken_;
  std::string_view unread_;  // Of `taken_`.
  std::optional<Gunzip> gunzip_;
};

}  // namespace skeg::detail
