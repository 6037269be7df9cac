#include "net/http/exchange.hpp"

#include <mutex>
#include <utility>

#include "net/http/http1_wire.hpp"
#include "net/http/pool.hpp"

namespace skeg::detail {

Exchange::Exchange(Pool& pool, OutgoingRequest request, std::function<void()> on_progress)
    : pool_(pool), transfer_{.request = std::move(request), .on_progress = std::move(on_progress)} {
  check_head(transfer_.request.target, transfer_.request.headers);
  if (!transfer_.on_progress) transfer_.on_progress = [this] { pool_.loop()->wake(waiter_); };
  const std::lock_guard held{*pool_.loop()};
  try {
    pool_.start(transfer_);
  } catch (...) {
    pool_.withdraw(transfer_, false);
    throw;
  }
}

template <class Ready>
bool Exchange::await(Instant until, const std::stop_token& stop, Ready ready) {
  Loop& loop = *pool_.loop();
  if (until != Instant{} && loop.await(waiter_, until, stop, ready)) return true;
  const std::lock_guard held{loop};
  if (until != Instant{}) loop.catch_up();  // The time may have passed before the wait, with the reply unread.
  return ready();
}

bool Exchange::wait_for_reply(Instant until, const std::stop_token& stop) {
  const auto is_answered = [this] { return (detached_ = transfer_.done) || transfer_.is_streaming(); };
  return answered_ = answered_ || await(until, stop, is_answered);
}

bool Exchange::has_head() {
  const std::lock_guard held{*pool_.loop()};
  return transfer_.head.status != 0;
}

void Exchange::abandon(bool timed_out) {
  if (std::exchange(detached_, true)) return;
  const std::lock_guard held{*pool_.loop()};
  if (!transfer_.done) pool_.withdraw(transfer_, timed_out);
}

bool Exchange::is_packed() const {
  return transfer_.request.gunzip && same_header(header_value(head().headers, "Content-Encoding"), "gzip");
}

std::string Exchange::whole_body() {
  if (transfer_.failure) throw NetFailure{*transfer_.failure};
  return is_packed() ? gunzip(transfer_.body, transfer_.request.max_reply_bytes) : std::move(transfer_.body);
}

Exchange::Read Exchange::read(std::string& buffer, Instant until, const std::stop_token& stop) {
  if (!gunzip_ && transfer_.request.gunzip && is_packed()) gunzip_.emplace();
  const auto take = [this] {
    if (transfer_.body.empty() && !transfer_.done) return false;
    unread_ = taken_ = std::exchange(transfer_.body, {});
    all_taken_ = detached_ = transfer_.done;
    pool_.resume(transfer_);
    return true;
  };
  if (hand_over(buffer)) return Read::data;
  while (!all_taken_) {
    if (!await(until, stop, take)) return Read::nothing;
    if (hand_over(buffer)) return Read::data;
    if (!all_taken_ && (now() >= until || stop.stop_requested())) return Read::nothing;
  }
  if (transfer_.failure) throw NetFailure{*transfer_.failure};
  // A stream that can be resumed may have been ended on purpose, and its reader knows a whole piece when it sees one.
  if (gunzip_ && transfer_.request.delivery != OutgoingRequest::Delivery::resumable_stream) gunzip_->expect_end();
  return Read::end;
}

bool Exchange::hand_over(std::string& buffer) {
  const std::size_t before = buffer.size();
  if (gunzip_) {
    gunzip_->unpack(unread_, buffer, stream_buffer_bytes);
  } else {
    buffer += std::exchange(unread_, {});
  }
  // An idle stream should not keep what its busiest moment needed.
  if (unread_.empty()) std::string{}.swap(taken_);
  return buffer.size() > before;
}

}  // namespace skeg::detail
