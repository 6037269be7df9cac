#pragma once

#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include <skeg/client/client.hpp>
#include <skeg/control/detail/controller_spec.hpp>

#include "control/pass/fingerprinter.hpp"
#include "control/pass/report.hpp"
#include "control/sources/hub.hpp"

namespace skeg::detail {

struct RuntimeOptions {
  std::vector<std::string> namespaces{};  ///< Empty to watch all.
  int workers = 16;
  std::size_t shards = 1;
  std::string instance{};  ///< This replica's name, for Events.
  std::string home{};      ///< The operator's namespace, which tells its deployments apart.
  std::vector<std::shared_ptr<Observer>> observers{};
  Fingerprinter fingerprinter{};
  ListWatch::Options watch{};
  bool manual = false;  ///< No workers and no timers: passes come only from `Runtime::run`.
};

/// The right to reconcile one shard. The default never ends.
struct Grant {
  std::stop_token lost{};
  /// Asked before each pass and each write, from any thread and possibly after the runtime has stopped.
  std::function<bool()> held = [] { return true; };
};

struct ControllerHealth {
  std::string name{};
  Resource resource{};
  Queue::Counts queue{};
  int max_workers = 0;
  int active = 0;
  int stuck = 0;  ///< Past their timeout, and still not returned.
  Duration unfinished{};
  Duration longest_running{};
};

/// What one object waits for.
struct ObjectStanding {
  Queue::Standing queue{};
  std::vector<std::string> dependencies{};
};

/// A reading of a test's clock, which stands still during a pass.
struct TestTime {
  Instant instant{};
  std::chrono::system_clock::time_point wall{};
};

/// A pass that a test runs on its own thread.
struct ManualPass {
  Engine::Dispatch dispatch{};
  TestTime time{};
  std::stop_token lost{};     ///< As in a `Grant`.
  std::stop_token expired{};  ///< Stands in for the controller's timeout.

  // Set when it ends.
  PassReport report{};
  std::exception_ptr failure{};
};

/// Runs controllers: their caches, queues, workers and timers. Thread-safe.
class Runtime {
 public:
  /// Throws `UsageError` for declarations that cannot work. Nothing is sent yet.
  Runtime(Client client, const std::vector<std::shared_ptr<const ControllerSpec>>& controllers, RuntimeOptions options);
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;
  ~Runtime() { stop(now()); }

  /// Starts the watches and waits until the caches are full. Throws what prevents that, `TimedOut` or `Cancelled`.
  void sync(const std::stop_token& stop);

  /// Waits until the caches show all that was written before the call, as a new holder of a shard must. False if
  /// stopped first.
  bool catch_up(const std::stop_token& stop);

  /// Starts reconciling a shard's objects.
  void acquire(std::size_t shard, Grant grant);

  /// Starts no more of a shard's passes, asks the running ones to stop, and at the deadline cancels their requests.
  /// True if all have ended.
  bool release(std::size_t shard, Instant deadline);

  /// Releases every shard, sends the Events that wait, and ends the threads. False if a pass had to be left running;
  /// it can no longer write.
  bool stop(Instant deadline);

  /// False once more passes are stuck than can be replaced.
  bool is_alive() const;

  std::vector<ControllerHealth> controller_health() const;
  std::vector<SourceHealth> source_health() const;

  /// Nothing if this replica does not reconcile the object.
  std::optional<ObjectStanding> standing(const std::string& controller, const Key& key) const;

  /// For a test that takes passes from the engine itself, in place of `acquire`.
  Hub& hub();

  /// Runs such a pass, and tells the engine how it ended.
  void run(ManualPass& pass);

 private:
  class Core;
  std::shared_ptr<Core> core_;  // Shared with workers, since a stuck one may outlive this object.
};

}  // namespace skeg::detail
