#pragma once

#include <chrono>
#include <optional>

#include <skeg/model/duration.hpp>

namespace skeg::detail {

struct PingTimes {
  Duration after{};
  Duration timeout{};

  /// How long a dead connection goes unnoticed.
  std::chrono::nanoseconds total() const { return after.value() + timeout.value(); }
};

/// Decides when a silent connection is pinged, and when it is dead. No I/O.
class Liveness {
 public:
  enum class Verdict { fine, ping, dead };

  Liveness(PingTimes times, Instant now) : times_(times), heard_(now) {}

  void heard(Instant now) {
    heard_ = now;
    pinged_.reset();
  }

  /// Nobody reads the connection for now, so an answer to a ping would go unseen.
  void unwatched() { pinged_.reset(); }

  /// When `check` next has something to say.
  Instant due() const { return pinged_ ? *pinged_ + times_.timeout.value() : heard_ + times_.after.value(); }

  Verdict check(Instant now) {
    if (now < due()) return Verdict::fine;
    if (pinged_) return Verdict::dead;
    pinged_ = now;
    return Verdict::ping;
  }

 private:
  PingTimes times_;
  Instant heard_;
  std::optional<Instant> pinged_;
};

}  // namespace skeg::detail
