#include "net/link/loop.hpp"

#include <algorithm>
#include <utility>

#include <boost/asio/basic_waitable_timer.hpp>
#include <boost/asio/post.hpp>

#include "net/failure.hpp"
#include "net/link/context.hpp"

namespace skeg::detail {
namespace {

/// A peer that never stops sending must not keep a thread that has no time to wait.
constexpr int most_events_in_passing = 32;

void handle_events(asio::io_context& io, Instant until) {
  if (until == Instant::max()) {
    io.run_one();
  } else if (io.run_one_until(until) == 0) {
    for (int left = most_events_in_passing; left > 0 && io.poll_one() > 0;) --left;
  }
}

}  // namespace

// Asio opens its descriptors for the first socket or timer. Here a lack of them is easiest to report.
Loop::Loop() try : context_(std::make_unique<Context>()) {
  const AsioSocket first{context_->io};
} catch (const boost::system::system_error& error) {
  throw NetFailure(NetFailure::Kind::unreachable, "cannot wait for the network: " + error.code().message());
}

Loop::~Loop() = default;

void Loop::unlock() {
  const auto actions = std::exchange(after_unlock_, {});
  mutex_.unlock();
  for (const auto& action : actions) action();
}

void Loop::wait(Waiter& waiter, Instant until) {
  const auto leave = [&] {
    waiter.woken_ = false;
    if (leader_ != nullptr) return;
    const auto heir = std::ranges::find(followers_, false, &Waiter::woken_);
    if (heir != followers_.end()) ring(**heir);
  };
  try {
    for (bool in_time = true; in_time && !waiter.woken_; in_time = now() < until) {
      leader_ == nullptr ? lead(waiter, until) : follow(waiter, until);
    }
  } catch (...) {
    leave();
    throw;
  }
  leave();
}

void Loop::lead(Waiter& waiter, Instant until) {
  const auto step_down = [](Loop* loop) {
    loop->lock();
    loop->leader_ = nullptr;
    loop->last_led_ = now();
  };
  leader_ = &waiter;
  const std::unique_ptr<Loop, decltype(step_down)> leading{this, step_down};
  unlock();
  handle_events(context_->io, until);
}

void Loop::follow(Waiter& waiter, Instant until) {
  if (!after_unlock_.empty()) {
    unlock();
    return lock();
  }
  if (!waiter.bell_) waiter.bell_ = std::make_shared<std::condition_variable>();
  followers_.push_back(&waiter);
  waiter.following_ = true;
  std::unique_lock held{mutex_, std::adopt_lock};
  if (until == Instant::max()) {
    waiter.bell_->wait(held);
  } else {
    waiter.bell_->wait_until(held, until);
  }
  held.release();
  waiter.following_ = false;
  std::erase(followers_, &waiter);
}

void Loop::wake(Waiter& waiter) {
  if (std::exchange(waiter.woken_, true)) return;
  if (waiter.following_) ring(waiter);
  if (&waiter == leader_ && !context_->io.get_executor().running_in_this_thread()) asio::post(context_->io, [] {});
}

// A thread that is woken under the lock would only go back to sleep on that.
void Loop::ring(const Waiter& follower) {
  after_unlock([bell = follower.bell_] { bell->notify_one(); });
}

void Loop::catch_up() {
  // Nothing is lost by missing the last moment: the peer's next word may be on its way in any case.
  if (leader_ != nullptr || !followers_.empty() || now() - last_led_ < std::chrono::milliseconds{1}) return;
  Waiter passer_by;
  wait(passer_by, {});
}

struct LoopTimer::State {
  Loop& loop;
  std::function<void()> on_due;
  asio::basic_waitable_timer<Instant::clock, asio::wait_traits<Instant::clock>, AsioExecutor> timer{loop.context().io};
  Instant due = Instant::max();
};

LoopTimer::LoopTimer(Loop& loop, std::function<void()> on_due)
    : state_(new State{.loop = loop, .on_due = std::move(on_due)}) {}

LoopTimer::~LoopTimer() {
  state_->due = Instant::max();
  state_->timer.cancel();
}

void LoopTimer::ring_by(Instant due) {
  if (due >= state_->due) return;
  state_->due = due;
  state_->timer.expires_at(due);
  state_->timer.async_wait([state = state_](AsioError cancelled) {
    if (cancelled) return;
    const std::lock_guard held{state->loop};
    if (now() < state->due) return;
    state->due = Instant::max();
    state->on_due();
  });
}

}  // namespace skeg::detail
