#pragma once

#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <stop_token>
#include <vector>

#include <skeg/model/duration.hpp>

namespace skeg::detail {

/// An event loop with no thread of its own. Of the threads that wait for something on it, one is the *leader*: it
/// handles the events of all, and wakes those that follow. So a lone caller reads its own reply, and nothing happens
/// while nobody waits.
///
/// The loop is also the lock that guards everything on it. Events are handled under that lock.
class Loop {
 public:
  /// What one thread waits on.
  class Waiter {
    friend Loop;
    bool woken_ = false;
    bool following_ = false;
    std::shared_ptr<std::condition_variable> bell_;  // It is rung after the lock is released, when we may be gone.
  };

  /// Asio's, which only the files of this folder see.
  struct Context;

  /// Throws `NetFailure` if the process is out of descriptors.
  Loop();
  ~Loop();
  Loop(const Loop&) = delete;
  Loop& operator=(const Loop&) = delete;

  void lock() { mutex_.lock(); }
  void unlock();

  /// Waits until `ready()` holds, which is asked under the lock. False at `until` or on a stop. Call without the lock.
  template <class Ready>
  bool await(Waiter& waiter, Instant until, const std::stop_token& stop, Ready ready) {
    const std::stop_callback on_stop{stop, [&] {
                                       const std::lock_guard held{*this};
                                       wake(waiter);
                                     }};
    const std::lock_guard held{*this};
    while (!ready()) {
      if (stop.stop_requested() || now() >= until) return false;
      wait(waiter, until);
    }
    return true;
  }

  // The rest needs the lock.

  /// Releases the lock until `wake` or that time. If the time has passed, it handles only what has already happened.
  void wait(Waiter& waiter, Instant until);
  void wake(Waiter& waiter);

  /// Handles what has happened while nobody waited, such as the end of an idle connection. It may release the lock.
  void catch_up();

  /// For what may take other locks.
  void after_unlock(std::function<void()> action) { after_unlock_.push_back(std::move(action)); }

  Context& context() { return *context_; }

 private:
  void lead(Waiter& waiter, Instant until);
  void follow(Waiter& waiter, Instant until);
  void ring(const Waiter& follower);

  std::mutex mutex_;
  Waiter* leader_ = nullptr;
  std::vector<Waiter*> followers_;
  Instant last_led_{};
  std::vector<std::function<void()>> after_unlock_;
  std::unique_ptr<Context> context_;
};

/// Calls a function under a loop's lock when a time has come. Use and destroy it under that lock.
class LoopTimer {
 public:
  LoopTimer(Loop& loop, std::function<void()> on_due);
  ~LoopTimer();
  LoopTimer(const LoopTimer&) = delete;
  LoopTimer& operator=(const LoopTimer&) = delete;

  /// Does nothing if it is already set for that time or an earlier one.
  void ring_by(Instant due);

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace skeg::detail
