#pragma once

#include <atomic>
#include <stop_token>

#include <skeg/model/duration.hpp>

namespace skeg::detail {

/// What a `Term` points to. Whoever first sees it past its deadline latches that, so a renewal that comes late cannot
/// revive a term that some thread already knows to be over.
class TermState {
 public:
  explicit TermState(Instant until) : until_(until) {}

  bool held(Instant now) {
    auto until = until_.load();
    while (now >= until) {
      if (until == over || until_.compare_exchange_weak(until, over)) return false;
    }
    return true;
  }

  /// Moves the deadline either way, unless it has passed.
  void move_deadline(Instant until, Instant now) {
    auto old = until_.load();
    while (old != over && !until_.compare_exchange_weak(old, now < old ? until : over)) {
    }
  }

  Instant deadline() const { return until_.load(); }

  /// Runs the callbacks of the stop token, so call it with no lock held.
  void end() {
    until_ = over;
    stop_.request_stop();
  }

  std::stop_token stop_token() const { return stop_.get_token(); }

 private:
  static constexpr Instant over = Instant::min();

  std::atomic<Instant> until_;
  std::stop_source stop_;
};

}  // namespace skeg::detail
