#pragma once

#include <functional>
#include <mutex>

#include <skeg/model/key.hpp>

namespace skeg::detail {

/// Joins `Trigger` handles, which exist before the runtime and may outlive it, to the runtime while it runs.
class TriggerSlot {
 public:
  void connect(std::function<void(const Key&)> target) {
    const std::scoped_lock lock(mutex_);
    target_ = std::move(target);
  }

  void fire(const Key& key) {
    const std::scoped_lock lock(mutex_);
    if (target_) target_(key);
  }

 private:
  std::mutex mutex_;
  std::function<void(const Key&)> target_;
};

}  // namespace skeg::detail
