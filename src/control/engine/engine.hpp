#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "cache/list_watch.hpp"
#include "cache/store.hpp"
#include "control/engine/memory.hpp"
#include "control/engine/queue.hpp"
#include "control/engine/tracker.hpp"

namespace skeg::detail {

/// The shard of an object. Replicas of different releases work side by side, so this may never change.
std::size_t shard_of(const Key& key, std::size_t shard_count);

/// A write that could only succeed on one version, made by a running pass.
struct ConditionalWrite {
  Subject writer{};
  std::string from{};  ///< Empty for a creation.
};

/// One object from a reply, as each source that covers it sees it.
using Observations = std::vector<std::pair<SourceId, Observation>>;

/// Decides which pass runs when: joins the stores, the read tracker and each controller's queue. No I/O and no
/// locking, so a simulation drives the very code that production does.
class Engine {
 public:
  /// Stands for "objects whose index of this name holds the subject's key".
  struct Mapping {
    SourceId source = 0;
    std::string index{};
  };

  struct Controller {
    std::vector<SourceId> primary{};  ///< Its own kind; one source for each watched namespace.
    std::vector<SourceId> needed{};   ///< Must have been listed before the first pass.
    std::vector<SourceId> owned{};    ///< Every pass depends on its object's children in these.
    std::vector<Mapping> mapped{};
    bool spec_changes_only = false;
    bool selects_by_labels = false;
    Queue::Options queue{};
    /// Told of an object that has left the cache, once no pass of it runs.
    std::function<void(const Key&)> on_gone = [](const Key&) {};
  };

  struct Dispatch {
    Subject subject{};
    RecordPtr record{};
    Cause cause{};
    Instant queued_at{};
    bool may_be_stale = false;  ///< The cache may have missed a deletion: confirm the object first.
    std::shared_ptr<Memory> memory{};
  };

  /// No shard is held at first.
  explicit Engine(std::size_t shard_count = 1) : held_(shard_count) {}

  SourceId add_source();
  ControllerId add_controller(Controller controller);

  /// For reading. Changes go through the calls below, which wake whom they concern.
  const Store& store(SourceId source) const { return sources_[source].store; }
  std::vector<RecordPtr> records(SourceId source) const { return sources_[source].store.select({}); }
  bool is_listed(SourceId source) const { return sources_[source].listed; }
  const Freshness& freshness(SourceId source) const { return sources_[source].freshness; }

  void observe(SourceId source, const Observation& observation, Instant now);
  void observe_deletion(SourceId source, const Observation& observation, Instant now);
  void observe_bookmark(SourceId source, std::string version);
  /// Controllers that need the source start no pass until it has been listed again.
  void await_list(SourceId source) { sources_[source].listed = false; }
  void begin_list(SourceId source);
  void end_list(SourceId source, std::vector<RecordPtr> records, std::string version, Instant now);
  void set_freshness(SourceId source, Freshness freshness);
  void adopt_index(SourceId source, Store::IndexDraft& built) { sources_[source].store.adopt(built); }

  // From replies. `sources` are those that cover the key.

  void learn(const Observations& object, const std::optional<ConditionalWrite>& write, Instant now);
  void mark_deleted(const std::vector<SourceId>& sources, const Key& key, const std::vector<std::string>& uids,
                    const std::optional<ConditionalWrite>& write, Instant now);

  /// What a deletion or a 404 proves to be gone, if it is asked before the request. A later arrival may be a successor.
  std::vector<std::string> cached_uids(const std::vector<SourceId>& sources, const Key& key) const;

  /// A read gave `object`, which is empty after a 404. `earlier` is from `cached_uids`.
  void learn_from_read(const std::vector<SourceId>& sources, const Key& key, std::vector<std::string> earlier,
                       const Observations& object, Instant now);

  void hold(std::size_t shard, Instant now);
  void drop(std::size_t shard);
  std::size_t shard_count() const { return held_.size(); }

  /// Asks for a pass of an object, if it exists.
  void trigger(const Subject& subject, Instant now);

  /// Queues the subjects whose time has come, and says when the next one's will.
  std::optional<Instant> expire(Instant now);

  /// How many passes of a controller could start now.
  std::size_t startable(ControllerId controller) const;
  bool has_startable() const;
  std::optional<Dispatch> take(ControllerId controller, Instant now);

  /// The pass of this object, whatever else waits. It must not be running.
  std::optional<Dispatch> take_now(const Subject& subject, Instant now);

  // For a running pass.

  RecordPtr read(const Subject& subject, const Location& location);
  std::vector<RecordPtr> search(const Subject& subject, SourceId source, const Filter& filter);
  Tracker& tracker() { return tracker_; }
  const Tracker& tracker() const { return tracker_; }

  void finish(const Dispatch& dispatch, const Ending& ending, Instant now, double jitter);

  const Queue& queue(ControllerId controller) const { return controllers_[controller].queue; }

  /// The object as the controller's cache shows it, or null.
  RecordPtr find(const Subject& subject) const;

 private:
  struct SourceState {
    Store store{};
    Freshness freshness{};
    bool listed = false;
  };

  struct ControllerState {
    Controller policy;
    Queue queue;
    std::unordered_map<Key, std::shared_ptr<Memory>> memories{};
  };

  void publish(SourceId source, const Delta& change, Lane lane, Instant now);
  void publish_to_owner(const Subject& subject, SourceId source, const Delta& change, Lane lane, Instant now);
  void wake(const Subject& subject, Lane lane, const Cause& cause, Instant now);
  void forget(const Subject& subject);
  bool is_held(const Key& key) const { return held_[shard_of(key, held_.size())]; }
  std::vector<Subject> subjects(std::optional<std::size_t> shard = {}) const;

  std::vector<bool> held_;
  std::deque<SourceState> sources_;
  std::deque<ControllerState> controllers_;
  Tracker tracker_;
};

}  // namespace skeg::detail
