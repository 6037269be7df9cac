#include "control/engine/engine.hpp"

#include <algorithm>
#include <array>
#include <string_view>

namespace skeg::detail {
namespace {

bool spec_changed(const Record& before, const Record& after, bool labels_matter) {
  return before.generation != after.generation || after.generation == 0 || before.deleting != after.deleting ||
         (labels_matter && *before.labels != *after.labels);
}

bool contains(const std::vector<SourceId>& sources, SourceId source) {
  return std::ranges::find(sources, source) != sources.end();
}

}  // namespace

std::size_t shard_of(const Key& key, std::size_t shard_count) {
  if (shard_count == 1) return 0;
  std::uint64_t hash = 0xcbf29ce484222325;  // FNV-1a of "namespace/name".
  for (const std::string_view part : std::array<std::string_view, 3>{key.namespace_, "/", key.name}) {
    for (const char c : part) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001b3;
  }
  return (hash ^ (hash >> 32)) % shard_count;  // FNV's low bits alone mix poorly.
}

SourceId Engine::add_source() {
  sources_.emplace_back();
  return sources_.size() - 1;
}

ControllerId Engine::add_controller(Controller controller) {
  const Queue::Options options = controller.queue;
  controllers_.push_back({.policy = std::move(controller), .queue = Queue(options)});
  return controllers_.size() - 1;
}

void Engine::observe(SourceId source, const Observation& observation, Instant now) {
  if (const auto change = sources_[source].store.observe(observation)) publish(source, *change, Lane::fresh, now);
}

void Engine::observe_deletion(SourceId source, const Observation& observation, Instant now) {
  if (const auto change = sources_[source].store.observe_deletion(observation))
    publish(source, *change, Lane::fresh, now);
}

void Engine::observe_bookmark(SourceId source, std::string version) {
  sources_[source].store.observe_bookmark(std::move(version));
}

void Engine::begin_list(SourceId source) { sources_[source].store.begin_list(); }

void Engine::end_list(SourceId source, std::vector<RecordPtr> records, std::string version, Instant now) {
  sources_[source].listed = true;
  const Store::Listed listed = sources_[source].store.end_list(std::move(records), std::move(version));
  bool versions_reused = listed.rewound;
  for (const Delta& change : listed.changes) {
    publish(source, change, Lane::backlog, now);
    versions_reused |= change.before && change.after && change.before->version == change.after->version;
  }
  if (!versions_reused) return;
  // Nothing that rests on comparing versions can be trusted any more.
  for (ControllerState& controller : controllers_) controller.memories.clear();
  for (const Subject& subject : subjects()) wake(subject, Lane::backlog, {Cause::Kind::listed}, now);
}

void Engine::set_freshness(SourceId source, Freshness freshness) { sources_[source].freshness = std::move(freshness); }

void Engine::learn(const Observations& object, const std::optional<ConditionalWrite>& write, Instant now) {
  for (const auto& [source, seen] : object) {
    if (const auto change = sources_[source].store.learn(seen)) publish(source, *change, Lane::fresh, now);
    if (write) tracker_.wrote(write->writer, {source, seen.key}, write->from, seen.record ? seen.version : "");
  }
}

void Engine::mark_deleted(const std::vector<SourceId>& sources, const Key& key, const std::vector<std::string>& uids,
                          const std::optional<ConditionalWrite>& write, Instant now) {
  for (const SourceId source : sources) {
    for (const std::string& uid : uids) {
      if (const auto change = sources_[source].store.mark_deleted(key, uid)) publish(source, *change, Lane::fresh, now);
    }
    if (write) tracker_.wrote(write->writer, {source, key}, write->from, "");
  }
}

std::vector<std::string> Engine::cached_uids(const std::vector<SourceId>& sources, const Key& key) const {
  std::vector<std::string> uids;
  for (const SourceId source : sources) {
    if (const RecordPtr record = store(source).find(key)) uids.push_back(record->uid);
  }
  return uids;
}

void Engine::learn_from_read(const std::vector<SourceId>& sources, const Key& key, std::vector<std::string> earlier,
                             const Observations& object, Instant now) {
  if (!object.empty()) std::erase(earlier, object.front().second.uid);
  mark_deleted(sources, key, earlier, std::nullopt, now);
  learn(object, std::nullopt, now);
}

void Engine::hold(std::size_t shard, Instant now) {
  held_[shard] = true;
  for (const Subject& subject : subjects(shard)) wake(subject, Lane::backlog, {Cause::Kind::listed}, now);
}

void Engine::drop(std::size_t shard) {
  held_[shard] = false;
  for (const Subject& subject : subjects(shard)) {
    if (!queue(subject.controller).is_running(subject.key)) forget(subject);
  }
}

void Engine::trigger(const Subject& subject, Instant now) {
  if (find(subject)) wake(subject, Lane::fresh, {Cause::Kind::trigger}, now);
}

std::optional<Instant> Engine::expire(Instant now) {
  std::optional<Instant> next;
  for (ControllerState& controller : controllers_) {
    controller.queue.expire(now);
    const auto deadline = controller.queue.next_deadline();
    if (deadline && (!next || *deadline < *next)) next = deadline;
  }
  return next;
}

std::size_t Engine::startable(ControllerId controller) const {
  const ControllerState& state = controllers_[controller];
  const auto is_broken = [&](SourceId source) { return freshness(source).broken || !is_listed(source); };
  if (std::ranges::any_of(state.policy.primary, is_broken)) return 0;
  if (!std::ranges::all_of(state.policy.needed, [&](SourceId source) { return is_listed(source); })) return 0;
  const Queue::Counts counts = state.queue.counts();
  return counts.fresh + counts.backlog;
}

bool Engine::has_startable() const {
  for (ControllerId controller = 0; controller < controllers_.size(); ++controller) {
    if (startable(controller) > 0) return true;
  }
  return false;
}

std::optional<Engine::Dispatch> Engine::take(ControllerId controller, Instant now) {
  ControllerState& state = controllers_[controller];
  state.queue.expire(now);
  if (startable(controller) == 0) return std::nullopt;
  Queue::Taken taken = *state.queue.take(now);
  Dispatch dispatch{
      .subject = {controller, std::move(taken.key)}, .cause = std::move(taken.cause), .queued_at = taken.queued_at};
  const Subject& subject = dispatch.subject;

  tracker_.begin(subject);
  for (const SourceId source : state.policy.primary) {
    dispatch.record = store(source).find(subject.key);
    if (!dispatch.record) continue;
    dispatch.may_be_stale = freshness(source).may_be_stale(now, store(source).cursor());
    if (!state.policy.spec_changes_only) tracker_.saw(subject, {source, subject.key}, dispatch.record->version);
    break;
  }
  for (const SourceId source : state.policy.owned) {
    tracker_.searched(subject, source, Filter::by_owner(dispatch.record->uid));
  }
  for (const Mapping& mapping : state.policy.mapped) {
    tracker_.searched(subject, mapping.source, Filter::by_index(mapping.index, subject.key.str()));
  }

  std::shared_ptr<Memory>& memory = state.memories[subject.key];
  if (!memory) memory = std::make_shared<Memory>();
  dispatch.memory = memory;
  return dispatch;
}

std::optional<Engine::Dispatch> Engine::take_now(const Subject& subject, Instant now) {
  if (!find(subject)) return std::nullopt;
  controllers_[subject.controller].queue.add_first(subject.key, {Cause::Kind::trigger}, now);
  return take(subject.controller, now);
}

RecordPtr Engine::read(const Subject& subject, const Location& location) {
  RecordPtr record = store(location.source).find(location.key);
  tracker_.read(subject, location, record ? record->version : "");
  return record;
}

std::vector<RecordPtr> Engine::search(const Subject& subject, SourceId source, const Filter& filter) {
  tracker_.searched(subject, source, filter);
  return sources_[source].store.select(filter);
}

void Engine::finish(const Dispatch& dispatch, const Ending& ending, Instant now, double jitter) {
  const Subject& subject = dispatch.subject;
  ControllerState& state = controllers_[subject.controller];
  state.queue.finish(subject.key, ending, now, jitter);

  const RecordPtr current = find(subject);
  if (!current || current->uid != dispatch.record->uid || !is_held(subject.key)) {
    forget(subject);
    if (!current) return state.policy.on_gone(subject.key);
    return wake(subject, Lane::fresh, {Cause::Kind::changed}, now);
  }
  const auto changed = tracker_.end(subject, ending.kind == Ending::Kind::threw, [&](const Location& location) {
    const RecordPtr record = store(location.source).find(location.key);
    return record ? record->version : "";
  });
  if (!changed) return;
  const bool itself = changed->key == subject.key && contains(state.policy.primary, changed->source);
  wake(subject, Lane::fresh,
       itself ? Cause{Cause::Kind::changed} : Cause{Cause::Kind::dependency, changed->source, changed->key}, now);
}

RecordPtr Engine::find(const Subject& subject) const {
  for (const SourceId source : controllers_[subject.controller].policy.primary) {
    if (RecordPtr record = store(source).find(subject.key)) return record;
  }
  return nullptr;
}

void Engine::publish(SourceId source, const Delta& change, Lane lane, Instant now) {
  for (ControllerId controller = 0; controller < controllers_.size(); ++controller) {
    if (contains(controllers_[controller].policy.primary, source)) {
      publish_to_owner({controller, change.key()}, source, change, lane, now);
    }
  }
  const Tracker::Concerned readers = tracker_.changed(source, change);
  if (readers.wide) lane = Lane::backlog;
  for (const Subject& reader : readers.subjects)
    wake(reader, lane, {Cause::Kind::dependency, source, change.key()}, now);
}

void Engine::publish_to_owner(const Subject& subject, SourceId source, const Delta& change, Lane lane, Instant now) {
  const ControllerState& state = controllers_[subject.controller];
  const bool same_object = change.before && change.after && change.before->uid == change.after->uid;
  if (same_object && state.policy.spec_changes_only &&
      !spec_changed(*change.before, *change.after, state.policy.selects_by_labels)) {
    return;
  }
  if (state.queue.is_running(subject.key)) {
    // Under a filter on spec changes nothing is noted until one comes. `finish` tells whether the pass made it.
    return tracker_.saw(subject, {source, subject.key}, change.before ? change.before->version : "");
  }
  if (!same_object) forget(subject);
  if (!change.after) return state.policy.on_gone(subject.key);
  wake(subject, lane, {lane == Lane::fresh ? Cause::Kind::changed : Cause::Kind::listed}, now);
}

void Engine::wake(const Subject& subject, Lane lane, const Cause& cause, Instant now) {
  if (is_held(subject.key)) controllers_[subject.controller].queue.add(subject.key, lane, cause, now);
}

void Engine::forget(const Subject& subject) {
  controllers_[subject.controller].queue.forget(subject.key);
  controllers_[subject.controller].memories.erase(subject.key);
  tracker_.forget(subject);
}

std::vector<Subject> Engine::subjects(std::optional<std::size_t> shard) const {
  std::vector<Subject> all;
  for (ControllerId controller = 0; controller < controllers_.size(); ++controller) {
    for (const SourceId source : controllers_[controller].policy.primary) {
      for (const RecordPtr& record : store(source).records()) {
        if (!shard || shard_of(record->key, held_.size()) == *shard) all.push_back({controller, record->key});
      }
    }
  }
  return all;
}

}  // namespace skeg::detail
