#include "net/link/loop_thread.hpp"

#include <algorithm>
#include <mutex>

namespace skeg::detail {
namespace {

constexpr std::chrono::nanoseconds short_rest = std::chrono::milliseconds{1};
constexpr std::chrono::milliseconds gathering_time{3};
constexpr int rests_in_average = 8;

}  // namespace

void LoopThread::Task::wake_locked() {
  if (stopped_ || std::exchange(ready_, true)) return;
  thread_.ready_.push_back(this);
  thread_.loop_->wake(thread_.waiter_);
}

void LoopThread::Task::wake() {
  const std::lock_guard held{*thread_.loop_};
  wake_locked();
}

void LoopThread::Task::stop() {
  std::unique_lock held{*thread_.loop_};
  if (std::exchange(stopped_, true)) return;
  thread_.has_run_.wait(held, [this] { return thread_.running_ != this; });
  std::erase(thread_.ready_, this);
  thread_.schedule(*this, Instant::max());
}

LoopThread::LoopThread(std::shared_ptr<Loop> loop)
    : loop_(std::move(loop)), thread_([this](const std::stop_token& stop) { run(stop); }) {}

void LoopThread::run(const std::stop_token& stop) {
  const std::stop_callback on_stop{stop, [this] {
                                     const std::lock_guard held{*loop_};
                                     loop_->wake(waiter_);
                                   }};
  const std::lock_guard held{*loop_};
  while (!stop.stop_requested()) {
    await_work(stop);
    for (const Instant time = now(); !timed_.empty() && timed_.begin()->first <= time;) {
      Task& task = *timed_.begin()->second;
      schedule(task, Instant::max());
      if (!std::exchange(task.ready_, true)) ready_.push_back(&task);
    }
    // One that is woken meanwhile waits for the next round.
    for (std::size_t left = ready_.size(); left > 0 && !ready_.empty() && !stop.stop_requested(); --left) run_next();
  }
}

// A wake-up costs more than a small event does, so under a steady stream of those the thread lets some gather.
void LoopThread::await_work(const std::stop_token& stop) {
  const auto due = [this] { return timed_.empty() ? Instant::max() : timed_.begin()->first; };
  if (ready_.empty() && usual_rest_ < short_rest) {
    loop_->wait(waiter_, {});
    if (!ready_.empty() || due() <= now() || stop.stop_requested()) return;
    loop_->unlock();
    std::this_thread::sleep_for(gathering_time);
    loop_->lock();
  }
  const bool may_rest = ready_.empty();
  const Instant start = now();
  loop_->wait(waiter_, due());
  if (may_rest)
    usual_rest_ += (std::min(now() - start, rests_in_average * short_rest) - usual_rest_) / rests_in_average;
}

void LoopThread::run_next() {
  Task& task = *ready_.front();
  ready_.pop_front();
  task.ready_ = false;
  if (task.stopped_) return;
  running_ = &task;
  loop_->unlock();
  const Instant due = task.advance_();
  loop_->lock();
  running_ = nullptr;
  schedule(task, due);
  if (task.stopped_) has_run_.notify_all();
}

void LoopThread::schedule(Task& task, Instant due) {
  if (due == task.due_) return;
  timed_.erase({task.due_, &task});
  task.due_ = due;
  if (due != Instant::max()) timed_.emplace(due, &task);
}

}  // namespace skeg::detail
