#pragma once

#include <condition_variable>
#include <mutex>
#include <stop_token>

#include <skeg/model/duration.hpp>

namespace skeg::detail {

/// Returns at `time`, or as soon as `stop` fires.
inline void sleep_until(Instant time, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_until(lock, stop, time, [] { return false; });
}

inline void sleep_until_stopped(const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait(lock, stop, [] { return false; });
}

}  // namespace skeg::detail
