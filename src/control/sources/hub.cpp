#include "control/sources/hub.hpp"

#include <algorithm>

#include "support/exception_text.hpp"

namespace skeg::detail {
namespace {

std::vector<SourceId> ids_of(const std::vector<WatchSource*>& sources) {
  std::vector<SourceId> ids;
  ids.reserve(sources.size());
  for (const WatchSource* source : sources) ids.push_back(source->id());
  return ids;
}

}  // namespace

RecordPtr WatchSource::find(const Key& key) {
  return hub_.with_engine([&](Engine& engine) { return engine.store(id_).find(key); });
}

void WatchSource::begin_list() {
  hub_.with_engine([&](Engine& engine) {
    ++lists_begun_;
    engine.begin_list(id_);
  });
}

void WatchSource::end_list(std::vector<RecordPtr> records, std::string version) {
  hub_.change_engine([&](Engine& engine) {
    engine.end_list(id_, std::move(records), std::move(version), now());
    last_list_ended_ = lists_begun_;
    hub_.source_progressed_.notify_all();
  });
}

void WatchSource::observe(const Observation& observation) {
  hub_.change_engine([&](Engine& engine) { engine.observe(id_, observation, now()); });
}

void WatchSource::observe_deletion(const Observation& observation) {
  hub_.change_engine([&](Engine& engine) { engine.observe_deletion(id_, observation, now()); });
}

void WatchSource::observe_bookmark(std::string version) {
  hub_.with_engine([&](Engine& engine) { engine.observe_bookmark(id_, std::move(version)); });
}

void WatchSource::report(const Freshness& freshness, const std::exception_ptr& error) {
  hub_.change_engine([&](Engine& engine) {
    engine.set_freshness(id_, freshness);
    synced_ |= !freshness.broken && engine.is_listed(id_);
    error_ = error;
    if (error) last_list_failed_ = lists_begun_;
    hub_.source_progressed_.notify_all();
  });
}

Hub::Hub(Client client, std::size_t shard_count, ListWatch::Options watch_options)
    : client_(std::move(client)), watch_options_(watch_options), engine_(shard_count) {}

std::vector<RecordPtr> Hub::search(const Subject& subject, SourceId source, const Filter& filter) {
  std::unique_lock lock(mutex_);
  if (!engine_.store(source).wants_index(filter)) return engine_.search(subject, source, filter);
  lock.unlock();

  const std::scoped_lock indexing(indexing_mutex_);
  auto draft = with_engine([&](Engine& engine) {
    const Store& store = engine.store(source);
    return store.wants_index(filter) ? std::optional(store.draft_index(filter)) : std::nullopt;
  });
  if (draft) draft->build();
  return with_engine([&](Engine& engine) {
    if (draft) engine.adopt_index(source, *draft);
    return engine.search(subject, source, filter);
  });
}

WatchSource& Hub::open(const Scope& scope) {
  const std::scoped_lock threads(threads_mutex_);
  std::unique_lock lock(mutex_);
  const auto existing = std::ranges::find(sources_, scope, &WatchSource::scope);
  if (existing != sources_.end()) return *existing;
  WatchSource& source = sources_.emplace_back(*this, engine_.add_source(), scope);
  const bool starts_now = running_;
  lock.unlock();
  if (starts_now) start_reflector(source);
  return source;
}

void Hub::start(std::function<void()> on_startable) {
  const std::scoped_lock threads(threads_mutex_);
  on_startable_ = std::move(on_startable);
  with_engine([&](Engine&) { running_ = true; });
  for (WatchSource* source : all_sources()) start_reflector(*source);
}

void Hub::stop() {
  std::vector<std::unique_ptr<Reflector>> reflectors;  // They are waited for last, under no lock.
  const std::scoped_lock threads(threads_mutex_);
  with_engine([&](Engine&) { running_ = false; });
  source_progressed_.notify_all();
  for (WatchSource* source : all_sources()) {
    if (source->reflector_) reflectors.push_back(std::move(source->reflector_));
  }
}

void Hub::await_synced(const std::vector<WatchSource*>& sources, Instant deadline, const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  for (const WatchSource* source : sources) {
    source_progressed_.wait_until(lock, stop, deadline,
                                  [&] { return source->synced_ || is_setup_error(source->error_) || !running_; });
    if (source->synced_) continue;
    if (stop.stop_requested() || !running_) throw Cancelled("stopped while listing " + source->scope().str());
    if (is_setup_error(source->error_)) std::rethrow_exception(source->error_);
    throw TimedOut(format("{} were not listed in time{}", source->scope().str(),
                          source->error_ ? ": " + exception_text(source->error_) : ""));
  }
}

bool Hub::catch_up(const std::stop_token& stop) {
  // An idle watch never says that it is up to date, so only a list can.
  std::vector<std::pair<WatchSource*, std::uint64_t>> awaited;
  {
    const std::scoped_lock threads(threads_mutex_);
    for (WatchSource* source : all_sources()) {
      if (!source->reflector_) continue;
      awaited.emplace_back(source, with_engine([&](Engine&) { return source->lists_begun_; }));
      source->reflector_->relist();
    }
  }
  std::unique_lock lock(mutex_);
  const auto has_answered = [](const auto& entry) {
    return std::max(entry.first->last_list_ended_, entry.first->last_list_failed_) > entry.second;
  };
  source_progressed_.wait(lock, stop, [&] { return !running_ || std::ranges::all_of(awaited, has_answered); });
  // A kind that cannot be listed holds up its own readers, and nobody else.
  for (const auto& [source, lists_before] : awaited) {
    if (source->last_list_ended_ > lists_before) continue;
    engine_.await_list(source->id());
    source->synced_ = false;
  }
  return running_ && !stop.stop_requested();
}

Observations Hub::observations_of(const std::vector<WatchSource*>& sources, const RecordPtr& reply) {
  Observations observations;
  observations.reserve(sources.size());
  for (const WatchSource* source : sources) observations.emplace_back(source->id(), source->intake_.from_reply(reply));
  return observations;
}

void Hub::learn(const Resource& resource, const RecordPtr& reply, const std::optional<ConditionalWrite>& write) {
  const Observations object = observations_of(covering(resource, reply->key.namespace_), reply);
  change_engine([&](Engine& engine) { engine.learn(object, write, now()); });
}

void Hub::mark_deleted(const Resource& resource, const Key& key, const std::vector<std::string>& uids,
                       const std::optional<ConditionalWrite>& write) {
  const std::vector<SourceId> sources = ids_of(covering(resource, key.namespace_));
  change_engine([&](Engine& engine) { engine.mark_deleted(sources, key, uids, write, now()); });
}

std::vector<std::string> Hub::cached_uids(const Resource& resource, const Key& key) {
  const std::vector<SourceId> sources = ids_of(covering(resource, key.namespace_));
  return with_engine([&](Engine& engine) { return engine.cached_uids(sources, key); });
}

void Hub::learn_from_read(const Resource& resource, const Key& key, std::vector<std::string> earlier,
                          const RecordPtr& reply) {
  const std::vector<WatchSource*> sources = covering(resource, key.namespace_);
  const std::vector<SourceId> ids = ids_of(sources);
  const Observations object = reply ? observations_of(sources, reply) : Observations{};
  change_engine([&](Engine& engine) { engine.learn_from_read(ids, key, std::move(earlier), object, now()); });
}

bool Hub::is_cached(const Resource& resource, const std::string& namespace_) {
  return !covering(resource, namespace_).empty();
}

const Scope& Hub::scope(SourceId source) {
  const std::scoped_lock lock(mutex_);
  return sources_[source].scope();
}

std::vector<SourceHealth> Hub::health() {
  const std::scoped_lock lock(mutex_);
  std::vector<SourceHealth> all;
  all.reserve(sources_.size());
  for (const WatchSource& source : sources_) {
    all.push_back({.name = source.scope().str(),
                   .objects = engine_.store(source.id()).size(),
                   .synced = source.synced_,
                   .broken = engine_.freshness(source.id()).broken,
                   .error = source.error_ ? exception_text(source.error_) : "",
                   .lists = source.lists_begun_});
  }
  return all;
}

std::vector<WatchSource*> Hub::covering(const Resource& resource, const std::string& namespace_) {
  const std::scoped_lock lock(mutex_);
  std::vector<WatchSource*> found;
  for (WatchSource& source : sources_) {
    const Resource& watched = source.scope().resource;
    if (watched.plural == resource.plural && watched.group == resource.group && watched.version == resource.version &&
        source.scope().covers_namespace(namespace_)) {
      found.push_back(&source);
    }
  }
  return found;
}

std::vector<WatchSource*> Hub::all_sources() {
  const std::scoped_lock lock(mutex_);
  std::vector<WatchSource*> all;
  all.reserve(sources_.size());
  for (WatchSource& source : sources_) all.push_back(&source);
  return all;
}

void Hub::start_reflector(WatchSource& source) {
  source.reflector_ = std::make_unique<Reflector>(client_, shared_watch_thread(client_), source.intake_,
                                                  static_cast<ReflectorSink&>(source), watch_options_);
}

}  // namespace skeg::detail
