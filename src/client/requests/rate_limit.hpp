#pragma once

#include <algorithm>
#include <chrono>
#include <optional>

#include <skeg/model/duration.hpp>

namespace skeg::detail {

/// A token bucket, kept as the time at which it is full again. No I/O and no lock.
class RateLimit {
 public:
  RateLimit(double per_second, int burst)
      : interval_(Duration{std::chrono::duration<double>{1 / per_second}}.value()),
        head_start_(Duration{std::chrono::duration<double>{(std::max(burst, 1) - 1) / per_second}}.value()) {}

  /// Takes the next turn and says when it is. A turn after `deadline` is not taken.
  std::optional<Instant> reserve(Instant now, Instant deadline) {
    const Instant full = std::max(full_, now);
    const Instant turn = std::max(now, full - head_start_);
    if (turn > deadline) return std::nullopt;
    full_ = full + interval_;
    return turn;
  }

 private:
  std::chrono::nanoseconds interval_;
  std::chrono::nanoseconds head_start_;
  Instant full_{};
};

}  // namespace skeg::detail
