#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <vector>

#include "cache/reflector.hpp"
#include "control/engine/engine.hpp"

namespace skeg::detail {

class Hub;

/// One watch, shared by every controller that needs its scope. It lasts as long as its hub.
class WatchSource final : ReflectorSink {
 public:
  WatchSource(Hub& hub, SourceId id, Scope scope) : hub_(hub), id_(id), intake_(std::move(scope)) {}

  SourceId id() const { return id_; }
  const Scope& scope() const { return intake_.scope(); }

  /// Only before the hub starts.
  void add_indexer(Indexer indexer) { intake_.add_indexer(std::move(indexer)); }

 private:
  friend class Hub;

  RecordPtr find(const Key& key) override;
  void begin_list() override;
  void end_list(std::vector<RecordPtr> records, std::string version) override;
  void observe(const Observation& observation) override;
  void observe_deletion(const Observation& observation) override;
  void observe_bookmark(std::string version) override;
  void report(const Freshness& freshness, const std::exception_ptr& error) override;

  Hub& hub_;
  SourceId id_;
  Intake intake_;

  std::unique_ptr<Reflector> reflector_;  // Guarded by the hub's `threads_mutex_`, and the rest by its `mutex_`.
  bool synced_ = false;
  std::exception_ptr error_;
  std::uint64_t lists_begun_ = 0;
  std::uint64_t last_list_ended_ = 0;
  std::uint64_t last_list_failed_ = 0;
};

struct SourceHealth {
  std::string name{};
  std::size_t objects = 0;
  bool synced = false;
  bool broken = false;
  std::string error{};
  std::uint64_t lists = 0;
};

/// The engine, the lock that guards it, and the watches that feed it. Nothing under that lock blocks, decodes, sorts,
/// builds an index, starts a thread or runs users' code.
class Hub {
 public:
  Hub(Client client, std::size_t shard_count, ListWatch::Options watch_options);
  ~Hub() { stop(); }

  /// Runs `action` under the lock.
  template <class Action>
  auto with_engine(Action action) {
    const std::scoped_lock lock(mutex_);
    return action(engine_);
  }

  /// The same for a change after which a pass may be ready to start.
  template <class Action>
  void change_engine(Action action) {
    std::unique_lock lock(mutex_);
    action(engine_);
    if (!running_ || !engine_.has_startable()) return;
    lock.unlock();
    on_startable_();
  }

  /// `Engine::search`, with an index for the filter.
  std::vector<RecordPtr> search(const Subject& subject, SourceId source, const Filter& filter);

  /// The source of this scope, which starts watching at once if the hub has started.
  WatchSource& open(const Scope& scope);

  /// `on_startable` is called under no lock of the hub's, and may still be called for a moment after `stop`.
  void start(std::function<void()> on_startable);
  void stop();

  /// Waits for these sources to be filled. Throws what keeps one from it, `TimedOut` or `Cancelled`.
  void await_synced(const std::vector<WatchSource*>& sources, Instant deadline, const std::stop_token& stop);

  /// Waits until every cache shows all that was written before the call, or has failed and is out of use until it
  /// does. False if stopped first.
  bool catch_up(const std::stop_token& stop);

  /// Tells every cache that covers the object what a reply showed.
  void learn(const Resource& resource, const RecordPtr& reply, const std::optional<ConditionalWrite>& write = {});

  /// Tells them that the objects with these UIDs no longer exist.
  void mark_deleted(const Resource& resource, const Key& key, const std::vector<std::string>& uids,
                    const std::optional<ConditionalWrite>& write = {});

  /// These two are as in `Engine`. A null `reply` stands for a 404.
  std::vector<std::string> cached_uids(const Resource& resource, const Key& key);
  void learn_from_read(const Resource& resource, const Key& key, std::vector<std::string> earlier,
                       const RecordPtr& reply);

  bool is_cached(const Resource& resource, const std::string& namespace_);

  const Scope& scope(SourceId source);
  std::vector<SourceHealth> health();

 private:
  friend class WatchSource;

  std::vector<WatchSource*> covering(const Resource& resource, const std::string& namespace_);
  std::vector<WatchSource*> all_sources();
  void start_reflector(WatchSource& source);
  static Observations observations_of(const std::vector<WatchSource*>& sources, const RecordPtr& reply);

  Client client_;
  ListWatch::Options watch_options_;
  std::function<void()> on_startable_;

  // Each of these two is taken before `mutex_`.
  std::mutex threads_mutex_;
  std::mutex indexing_mutex_;  // So that passes which need one index do not all build it.

  std::mutex mutex_;
  std::condition_variable_any source_progressed_;
  Engine engine_;
  std::deque<WatchSource> sources_;
  bool running_ = false;
};

}  // namespace skeg::detail
