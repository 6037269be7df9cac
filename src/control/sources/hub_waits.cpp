#include <algorithm>

#include <skeg/control/access.hpp>

#include "control/sources/hub.hpp"
#include "support/exception_text.hpp"

namespace skeg::detail {
namespace {

constexpr std::chrono::minutes start_limit{2};  // As in controller-runtime.
constexpr int impatience_factor = 10;
constexpr std::chrono::milliseconds look_for_silence{100};

std::string cause_of(const WatchSource& source) { return source.error ? ": " + exception_text(source.error) : ""; }

}  // namespace

bool Hub::is_expected_soon(const WatchSource& source) const {
  return !source.error && now() < source.heard_at + std::max(options_.limits.quiet, options_.limits.patience).value();
}

bool Hub::is_selected_without_rights(const Cache& cache, const WatchSource& source) const {
  return roster_ && cache.follows_namespaces && status_of(source.error) == 403;
}

/// The first source of this namespace, or of any, that is not ready after a short wait. Null if there is none.
const WatchSource* Hub::await(Lock& lock, const Demand& demand, const std::string& namespace_) {
  const auto first_unready = [&]() -> const WatchSource* {
    const WatchSource* unserved = nullptr;
    for (const auto& [id, state] : engine_.sources().within(demand.cache.id, namespace_)) {
      if (state.standing() == Standing::ready) continue;
      const WatchSource* source = demand.cache.sources.at(id.namespace_).get();
      // Whoever may label a namespace must not stop work in the others. It counts once the operator has rights there.
      if (namespace_.empty() && is_selected_without_rights(demand.cache, *source)) continue;
      if (state.standing() != Standing::unserved) return source;
      if (unserved == nullptr) unserved = source;
    }
    return unserved;
  };
  if (first_unready() == nullptr) return nullptr;
  const auto is_over = [&] {
    const WatchSource* source = first_unready();
    return source == nullptr || !is_expected_soon(*source) || now() < impatient_until_ || !running_;
  };
  const auto patience = options_.limits.patience.value();
  if (!progressed_.wait_for(lock, demand.stop, patience, is_over)) {
    if (demand.stop.stop_requested()) throw Cancelled("stopped while waiting for a list");
    impatient_until_ = now() + patience * impatience_factor;
    progressed_.notify_all();
  }
  const WatchSource* source = first_unready();
  if (source != nullptr) engine_.read_standing(demand.subject, demand.cache.id, source->id.namespace_);
  return source;
}

void Hub::require(Lock& lock, const Demand& demand, const std::string& namespace_) {
  if (const WatchSource* source = await(lock, demand, namespace_)) {
    if (!demand.is_optional || standing_of(*source) != Standing::unserved) refuse(demand, *source);
    if (!source->has_synced && demand.in_doubt_until != nullptr)
      *demand.in_doubt_until = std::max(*demand.in_doubt_until, *source->missing_since + options_.limits.doubt.value());
  }
  if (!namespace_.empty() && engine_.sources().standing(demand.cache.id, namespace_) == Standing::unwatched)
    refuse_namespace(demand, namespace_);
}

void Hub::refuse(const Demand& demand, const WatchSource& source) {
  const bool is_refused = is_refusal(source.error);
  if (standing_of(source) == Standing::unserved ||
      (is_refused && !demand.is_declared && source.cache.cluster->is_home()))
    std::rethrow_exception(source.error);
  throw NotReady(format("waiting for {}{}", source.str(), cause_of(source)),
                 !is_refused && now() < source.heard_at + options_.limits.quiet.value());
}

void Hub::refuse_namespace(const Demand& demand, const std::string& namespace_) {
  engine_.read_standing(demand.subject, demand.cache.id, namespace_);
  const std::string advice =
      roster_ ? "give it the labels " + options_.namespace_selector.str() : "add --watch-namespace " + namespace_;
  throw UsageError(
      format("{} in the namespace \"{}\" are not watched: {}, or set .namespace_ where the kind is declared",
             demand.cache.scope().resource.full_name(), namespace_, advice));
}

RecordPtr Hub::read(const Demand& demand, const Key& key) {
  Lock lock(mutex_);
  require(lock, demand, key.namespace_);
  return engine_.read(demand.subject, {demand.cache.id, key});
}

std::vector<RecordPtr> Hub::search(const Demand& demand, const Filter& filter,
                                   const std::optional<std::string>& needed) {
  Lock lock(mutex_);
  build_index(lock, demand.cache.id, filter);
  if (needed) require(lock, demand, *needed);
  return engine_.search(demand.subject, demand.cache.id, filter);
}

void Hub::build_index(Lock& lock, CacheId cache, const Filter& filter) {
  const auto lacks_it = [&](const auto& entry) { return entry.second.store.wants_index(filter); };
  if (std::ranges::none_of(engine_.sources().within(cache, filter.namespace_), lacks_it)) return;
  lock.unlock();
  const std::scoped_lock indexing(indexing_mutex_);
  lock.lock();
  std::vector<std::pair<SourceId, Store::IndexDraft>> drafts;
  for (const auto& entry : engine_.sources().within(cache, filter.namespace_)) {
    if (lacks_it(entry)) drafts.emplace_back(entry.first, entry.second.store.draft_index(filter));
  }
  lock.unlock();
  for (auto& [source, draft] : drafts) draft.build();
  lock.lock();
  for (auto& [source, draft] : drafts) {
    if (engine_.sources().contains(source)) engine_.adopt_index(source, draft);
  }
}

bool Hub::is_served(const Demand& demand, const std::string& namespace_) {
  Lock lock(mutex_);
  const auto& sources = demand.cache.sources;
  const auto knows = [&](const auto& entry) {
    return entry.second->has_synced || standing_of(*entry.second) == Standing::unserved;
  };
  auto chosen = sources.find(namespace_);
  if (chosen == sources.end()) chosen = std::ranges::find_if(sources, knows);
  if (chosen == sources.end()) chosen = sources.begin();
  if (chosen == sources.end()) refuse_namespace(demand, namespace_);
  const std::string where = chosen->first;
  require(lock, {demand.subject, demand.cache, demand.stop, demand.is_declared, true, demand.in_doubt_until}, where);
  return engine_.read_standing(demand.subject, demand.cache.id, where) == Standing::ready;
}

bool Hub::can_read(const Demand& demand, const std::string& namespace_) {
  Lock lock(mutex_);
  return await(lock, demand, namespace_) == nullptr;
}

std::vector<std::string> Hub::namespaces_of(const Cache& cache) {
  const std::scoped_lock lock(mutex_);
  std::vector<std::string> names;
  for (const auto& [id, state] : engine_.sources().of(cache.id)) {
    if (!state.store.cursor().empty()) names.push_back(id.namespace_);
  }
  return names;
}

/// Why no source of the cache can be listed, if that is so and will not change by itself.
std::exception_ptr Hub::mistake_in(const Cache& cache, const std::set<std::string>& installed) const {
  const auto is_lasting = [&](const auto& entry) {
    const WatchSource& source = *entry.second;
    if (source.has_synced || !is_setup_error(source.error)) return false;
    // Another API server may not know the kind yet, and a selected namespace may get its RoleBinding later.
    if (is_kind_missing(source.error)) return !installed.contains(cache.scope().resource.full_name());
    return !is_selected_without_rights(cache, source);
  };
  const bool is_hopeless = !cache.sources.empty() && std::ranges::all_of(cache.sources, is_lasting);
  return is_hopeless ? cache.sources.begin()->second->error : nullptr;
}

void Hub::await_start(const std::vector<Prerequisites>& controllers, const std::set<std::string>& installed,
                      const std::stop_token& stop) {
  const auto mistake_of = [&](const Prerequisites& controller) {
    std::exception_ptr mistake = roster_ ? mistake_in(*roster_, installed) : nullptr;
    if (!mistake) mistake = mistake_in(*controller.primary, installed);
    for (const Cache* cache : controller.others) mistake = mistake ? mistake : mistake_in(*cache, installed);
    return mistake;
  };
  const auto has_synced = [](const Cache& cache) {
    return std::ranges::any_of(cache.sources, [](const auto& entry) { return entry.second->has_synced; });
  };
  const auto can_work = [&](const Prerequisites& controller) {
    const bool is_up_to_tenants = roster_ && controller.primary->follows_namespaces;
    return !mistake_of(controller) && (is_up_to_tenants || has_synced(*controller.primary));
  };
  // Null if there is none. If no controller can work, one that has failed is awaited too.
  const auto awaited = [&](bool or_failed) -> const WatchSource* {
    for (const auto& [id, cache] : caches_) {
      const bool is_new_kind = installed.contains(cache->scope().resource.full_name());
      for (const auto& [namespace_, source] : cache->sources) {
        if (!source->has_synced &&
            (is_expected_soon(*source) || cache == roster_ || (or_failed && cache->is_required) ||
             (is_new_kind && is_kind_missing(source->error))))
          return source.get();
      }
    }
    return nullptr;
  };

  const Instant deadline = now() + start_limit;
  Lock lock(mutex_);
  while (!controllers.empty()) {
    if (stop.stop_requested() || !running_) throw Cancelled("stopped while the caches were filling");
    if (std::ranges::all_of(controllers, [&](const auto& controller) { return mistake_of(controller) != nullptr; }))
      std::rethrow_exception(mistake_of(controllers.front()));
    const bool is_of_use = std::ranges::any_of(controllers, can_work);
    const WatchSource* source = awaited(!is_of_use);
    if (source == nullptr) break;
    if (now() >= deadline) {
      if (is_of_use && &source->cache != roster_.get()) break;
      throw TimedOut(format("{} were not listed in time{}", source->str(), cause_of(*source)));
    }
    progressed_.wait_for(lock, look_for_silence);
  }
  has_started_ = true;
}

// An idle watch never says that it is up to date, so only a list can.
bool Hub::catch_up(const std::stop_token& stop) {
  std::vector<std::pair<SourceId, std::uint64_t>> awaited;
  const auto has_answered = [&](const std::pair<SourceId, std::uint64_t>& entry) {
    const auto& [id, lists_before] = entry;
    const auto state = engine_.sources().find(id);
    if (state == engine_.sources().end() || state->second.last_list_ended > lists_before) return true;
    const WatchSource& source = *caches_.at(id.cache)->sources.at(id.namespace_);
    if (state->second.is_live() && now() < source.heard_at + options_.limits.patience.value()) return false;
    engine_.await_list(id, lists_before, now());  // It holds up its own readers, and nobody else.
    return true;
  };
  Lock lock(mutex_);
  if (!running_) return false;
  for (const auto& [id, cache] : caches_) {
    for (const auto& [namespace_, source] : cache->sources) {
      if (standing_of(*source) == Standing::ready) source->heard_at = now();
      awaited.emplace_back(source->id, engine_.sources().at(source->id).lists_begun);
      source->relist();
    }
  }
  while (running_ && !stop.stop_requested()) {
    std::erase_if(awaited, has_answered);
    if (awaited.empty()) break;
    progressed_.wait_for(lock, look_for_silence);
  }
  const bool has_caught_up = running_ && !stop.stop_requested();
  lock.unlock();
  change_engine([](Engine&) {});  // Those who asked for a source's standing may have been woken.
  return has_caught_up;
}

}  // namespace skeg::detail
