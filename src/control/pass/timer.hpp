#pragma once

#include <algorithm>
#include <chrono>
#include <functional>
#include <optional>

#include <skeg/model/duration.hpp>

namespace skeg::detail {

/// Where passes get the time. A test gives its own.
struct Clock {
  std::function<Instant()> steady = now;
  std::function<std::chrono::system_clock::time_point()> wall = [] { return std::chrono::system_clock::now(); };
};

/// When a pass wants the next one. The earliest wish wins.
class Timer {
 public:
  explicit Timer(const Clock& clock) : clock_(clock) {}

  Instant now() const { return clock_.steady(); }
  std::chrono::system_clock::time_point time_of_day() const { return clock_.wall(); }

  void wake_at(Instant time) { due_ = std::min(time, due_.value_or(time)); }
  const std::optional<Instant>& due() const { return due_; }

 private:
  const Clock& clock_;
  std::optional<Instant> due_;
};

}  // namespace skeg::detail
