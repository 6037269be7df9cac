#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <set>
#include <stop_token>
#include <thread>
#include <utility>

#include "net/link/loop.hpp"

namespace skeg::detail {

/// A thread that waits on a loop, and runs any number of tasks in turn.
class LoopThread {
 public:
  /// Work that never waits for the network. It first runs when it is woken, and must not outlive its thread.
  class Task {
   public:
    /// `advance` runs without the loop's lock, must not throw, and gives the time at which to run it again.
    Task(LoopThread& thread, std::function<Instant()> advance) : thread_(thread), advance_(std::move(advance)) {}
    ~Task() { stop(); }
    Task(const Task&) = delete;
    Task& operator=(const Task&) = delete;

    /// Makes it run soon. The first is for those who hold the loop's lock, and the second for those who do not.
    void wake_locked();
    void wake();

    /// For `advance`, while it takes in a bulk of data: the thread then does not stop to let events gather.
    void hurry() { thread_.usual_rest_ = long_rest; }

    /// Waits until it is not running, and ignores all that would wake it later.
    void stop();

   private:
    friend LoopThread;

    LoopThread& thread_;
    std::function<Instant()> advance_;
    Instant due_ = Instant::max();
    bool ready_ = false;
    bool stopped_ = false;
  };

  explicit LoopThread(std::shared_ptr<Loop> loop);

 private:
  static constexpr std::chrono::milliseconds long_rest{100};

  void run(const std::stop_token& stop);
  void await_work(const std::stop_token& stop);
  void run_next();
  void schedule(Task& task, Instant due);

  std::shared_ptr<Loop> loop_;
  Loop::Waiter waiter_;
  std::deque<Task*> ready_;
  std::set<std::pair<Instant, Task*>> timed_;
  Task* running_ = nullptr;
  std::chrono::nanoseconds usual_rest_ = long_rest;  // How long it waits for work, on average.
  std::condition_variable_any has_run_;
  std::jthread thread_;
};

}  // namespace skeg::detail
