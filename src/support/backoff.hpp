#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <random>

namespace skeg::detail {

/// A delay that doubles with each failure, up to a cap.
struct Backoff {
  std::chrono::nanoseconds first;
  std::chrono::nanoseconds cap;

  /// The delay after `failures` failures in a row (1 or more). `jitter`, from 0 to 1, takes up to a quarter off.
  std::chrono::nanoseconds delay(unsigned failures, double jitter) const {
    const int doublings = static_cast<int>(std::clamp(failures, 1U, 64U)) - 1;
    const double full =
        std::min(std::ldexp(static_cast<double>(first.count()), doublings), static_cast<double>(cap.count()));
    return std::chrono::nanoseconds{static_cast<std::int64_t>(full * (1 - jitter / 4))};
  }
};

/// A random number from 0 up to 1, for the state machines that take their randomness as an argument.
inline double jitter() {
  thread_local std::minstd_rand engine{std::random_device{}()};
  return std::uniform_real_distribution<double>{}(engine);
}

}  // namespace skeg::detail
