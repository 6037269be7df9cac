#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <list>
#include <memory>
#include <stop_token>
#include <thread>
#include <vector>

#include "control/runtime/runtime.hpp"

namespace skeg::detail {

/// One spell of holding a shard.
struct ShardTerm {
  explicit ShardTerm(Grant given);

  bool may_write() const { return !aborted.stop_requested() && grant.held(); }

  Grant grant;
  std::stop_source leaving;  ///< Asks passes to end.
  std::stop_source aborted;  ///< Cancels their requests.

 private:
  std::stop_callback<std::function<void()>> on_loss_;
};

/// A pass that a worker has taken.
struct Job {
  Engine::Dispatch dispatch{};
  std::shared_ptr<const ShardTerm> term{};
  Instant started{};
  Instant deadline{};
  std::stop_source stopping{};  ///< What the reconciler sees.
  std::stop_source expired{};   ///< Fires at the deadline, and after the pass.
  bool stuck = false;
};

/// The threads of a runtime: workers, started on need, and one that keeps the time. All state is guarded by the hub's
/// lock.
class Scheduler {
 public:
  using Work = std::function<Ending(Job&)>;

  explicit Scheduler(Hub& hub) : hub_(hub) {}

  /// In the order of the engine's controllers, before `start`.
  void add_controller(int workers, Duration timeout);

  /// Each worker holds `keep_alive`, which must own this scheduler, its hub and all that `work` uses.
  void start(Work work, std::weak_ptr<void> keep_alive);

  /// Wakes or starts a worker for each controller that has a pass to start. Only under the lock.
  void dispatch();

  void acquire(std::size_t shard, Grant grant);

  /// Releases one shard, or all.
  bool release(std::optional<std::size_t> shard, Instant deadline, const std::function<void()>& before_abort = {});

  /// Ends the threads, leaving behind those whose passes have not returned.
  void stop();

  bool is_alive();
  void describe(ControllerId controller, ControllerHealth& health);

 private:
  struct Worker {
    std::thread thread{};
    Job* job = nullptr;
  };

  struct Pool {
    int limit = 0;
    Duration timeout{};
    std::list<Worker> workers{};
    std::condition_variable wake{};
    int idle = 0;
    int active = 0;
    int stuck = 0;

    /// A stuck pass gets a replacement, up to this many.
    int spare() const { return std::max(limit, 4); }
    bool has_room() const { return active < limit + std::min(stuck, spare()); }
  };

  void run_worker(ControllerId controller, Worker& worker);
  void run_job(Pool& pool, Worker& worker, Engine::Dispatch taken, std::unique_lock<std::mutex>& lock);
  void keep_time();

  Hub& hub_;
  Work work_;
  std::weak_ptr<void> keep_alive_;
  std::deque<Pool> pools_;
  std::map<std::size_t, std::shared_ptr<ShardTerm>> terms_;
  std::condition_variable job_ended_;
  std::condition_variable clock_wake_;
  Instant clock_wakes_at_ = Instant::max();
  std::thread clock_;
  bool running_ = false;
};

}  // namespace skeg::detail
