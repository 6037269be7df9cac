#pragma once

#include <algorithm>
#include <optional>

#include "net/http/liveness.hpp"

namespace skeg::detail {

/// Decides when to ask the server behind a connection whether it can do its job, and when to give it up. Pings cannot
/// tell: a server that has lost its storage answers them, and keeps its streams open and silent. No I/O.
class Checkup {
 public:
  explicit Checkup(PingTimes times) : times_(times) {}

  /// There is a reason to ask soon.
  void doubt() { doubted_ = true; }

  /// When to ask, or when an answer is overdue. `waiting_since` is that of the oldest request that needs the server.
  Instant due(std::optional<Instant> waiting_since) const {
    if (asked_at_) return *asked_at_ + times_.timeout.value();
    if (doubted_) return answered_at_ + times_.after.value() / 3;
    return waiting_since ? std::max(*waiting_since, answered_at_) + times_.after.value() : Instant::max();
  }

  void asked(Instant now) { asked_at_ = now; }

  /// True if the server is to be given up. One bad answer may be a slow moment, so that takes two in a row.
  bool answered(bool well, Instant now) {
    asked_at_.reset();
    answered_at_ = now;
    const bool sick = !well && struck_;
    doubted_ = struck_ = !well && !sick;
    return sick;
  }

 private:
  PingTimes times_;
  std::optional<Instant> asked_at_;
  Instant answered_at_{};
  bool doubted_ = false;
  bool struck_ = false;
};

}  // namespace skeg::detail
