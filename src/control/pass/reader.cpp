#include "control/pass/reader.hpp"

#include <algorithm>
#include <tuple>

#include "client/requests/secret_text.hpp"
#include "control/sources/live.hpp"

namespace skeg::detail {
namespace {

std::vector<WatchSource*> sources_for(const Binding& binding, const Filter& filter) {
  return filter.namespace_.empty() ? binding.sources : std::vector{&binding.source_for(filter.namespace_)};
}

}  // namespace

const Binding& Reader::binding_of(const KindInfo& kind, Purpose purpose) { return find_binding(kind, live_, purpose); }

const Binding& Reader::metadata_binding(const Resource& resource, Purpose purpose) {
  return find_binding({.resource = resource, .type = type_of<Object>()}, true, purpose);
}

const Binding& Reader::find_binding(const KindInfo& kind, bool metadata_only, Purpose purpose) {
  if (impersonates() && bindings().is_new(kind)) {
    const Client objects = client_.of(kind.resource)
                               .in(std::string(purpose.namespace_.empty() ? account_.namespace_ : purpose.namespace_));
    if (purpose.lists) {
      std::ignore = objects.list_metadata({.page_size = 1});
    } else {
      objects.get_metadata(std::string(purpose.name.empty() ? tracking_.subject.key.name : purpose.name));
    }
  }
  return bindings().find(kind, metadata_only, stop_token_of(client_));
}

RecordPtr Reader::read_cached(const Binding& binding, const Key& key) {
  const WatchSource& source = binding.source_for(key.namespace_);
  note(binding.kind.resource, key.str());
  return tracking_.hub.with_engine([&](Engine& engine) { return engine.read(tracking_.subject, {source.id(), key}); });
}

RecordPtr Reader::read_one(const Binding& binding, const Key& key) {
  const WatchSource& source = binding.source_for(key.namespace_);
  RecordPtr record = read_cached(binding, key);
  if (!key.name.empty() && (live_ || (record && source.scope().metadata_only))) {
    record = read_live(tracking_.hub, client_, binding.kind.resource, key);
    if (record && !source.scope().selects(*record)) record = nullptr;
    fetched_[{binding.kind.resource.full_name(), key}] = record;
    if (impersonates()) readable_.emplace(binding.kind.resource.full_name(), key);
  }
  pin(binding.kind, key, record);
  return record;
}

RecordPtr Reader::read_for_write(const Binding& binding, const Key& key) {
  if (const auto earlier = fetched_.extract({binding.kind.resource.full_name(), key})) {
    const RecordPtr& fetched = earlier.mapped();
    const RecordPtr cached = read_cached(binding, key);
    if (fetched && cached ? fetched->version == cached->version : fetched == cached) return fetched;
  }
  return read_one(binding, key);
}

RecordPtr Reader::reread(const Binding& binding, const Key& key) {
  RecordPtr record = read_live(tracking_.hub, client_, binding.kind.resource, key);
  pin(binding.kind, key, record);
  return record;
}

std::vector<RecordPtr> Reader::search(const Binding& binding, const Filter& filter) {
  const std::vector<WatchSource*> sources = sources_for(binding, filter);
  note(binding.kind.resource, filter.str());
  std::vector<RecordPtr> found;
  for (const WatchSource* source : sources) {
    const std::vector<RecordPtr> part = tracking_.hub.search(tracking_.subject, source->id(), filter);
    found.insert(found.end(), part.begin(), part.end());
  }
  return found;
}

std::vector<RecordPtr> Reader::read_whole(const Binding& binding, const Filter& filter, std::vector<RecordPtr> found) {
  if (live_ || binding.sources[0]->scope().metadata_only) found = fetch_all(binding, filter, found);
  for (const RecordPtr& record : found) pin(binding.kind, record->key, record);
  return found;
}

void Reader::check_readable(const Resource& resource, const Key& key) const {
  if (impersonates() && !readable_.contains({resource.full_name(), key})) client_.of(resource).get_metadata(key);
}

void Reader::note(const Resource& resource, const std::string& what) const {
  std::vector<std::string>& shown = tracking_.shown;
  if (shown.size() >= PassReport::most_listed) {
    if (!is_secret(resource)) return;
    shown.pop_back();  // Observers must know of a Secret, to withhold a message that may quote it.
  }
  std::string text = resource.full_name() + " " + what;
  if (std::ranges::count(shown, text) == 0) shown.push_back(std::move(text));
}

void Reader::pin(const KindInfo& kind, const Key& key, const RecordPtr& record) const {
  saw(kind, record);
  const bool is_itself =
      key == tracking_.subject.key && kind.resource.full_name() == bindings().primary().kind.resource.full_name();
  if (!is_itself) tracking_.guard.pin(kind.resource, key, record);
}

std::vector<RecordPtr> Reader::fetch_all(const Binding& binding, const Filter& filter,
                                         const std::vector<RecordPtr>& cached) const {
  std::vector<RecordPtr> found;
  if (filter.term && filter.term->index_id.kind != IndexId::Kind::labels) {  // The server cannot search by these.
    for (const RecordPtr& record : cached) {
      RecordPtr live = read_live(tracking_.hub, client_, binding.kind.resource, record->key);
      if (live && live->uid == record->uid) found.push_back(std::move(live));
    }
    return found;
  }
  for (const WatchSource* source : sources_for(binding, filter)) {
    const Query query{.resource = binding.kind.resource,
                      .namespace_ = filter.namespace_.empty() ? source->scope().namespace_ : filter.namespace_,
                      .label_selector = filter.labels.str()};
    for (RecordPtr& live : list_live(tracking_.hub, client_, query)) {
      if (source->scope().selects(*live)) found.push_back(std::move(live));
    }
  }
  return found;
}

}  // namespace skeg::detail
