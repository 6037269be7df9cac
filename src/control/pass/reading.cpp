#include "control/pass/reading.hpp"

#include <algorithm>
#include <tuple>

#include "control/sources/live.hpp"

namespace skeg::detail {
namespace {

void note_read(PassState& pass, const Resource& resource, const std::string& what) {
  std::vector<std::string>& reads = pass.report.reads;
  if (reads.size() >= PassReport::most_listed) return;
  std::string text = resource.full_name() + " " + what;
  if (std::ranges::count(reads, text) == 0) reads.push_back(std::move(text));
}

void pin(PassState& pass, const KindInfo& kind, const Key& key, const RecordPtr& record) {
  const Resource& resource = kind.resource;
  pass.redactor->saw(kind, record);
  const bool is_itself = key == pass.key() && resource.full_name() == pass.resource().full_name();
  if (!is_itself) pass.guard->pin(resource, key, record);
}

std::vector<WatchSource*> sources_for(const Binding& binding, const Filter& filter) {
  return filter.namespace_.empty() ? binding.sources : std::vector{&binding.source_for(filter.namespace_)};
}

std::vector<RecordPtr> fetch_all(AccessState& gateway, const Binding& binding, const Filter& filter,
                                 const std::vector<RecordPtr>& cached) {
  std::vector<RecordPtr> found;
  if (filter.term && filter.term->index_id.kind != IndexId::Kind::labels) {  // The server cannot search by these.
    for (const RecordPtr& record : cached) {
      RecordPtr live = read_live(gateway.pass.hub, gateway.client, binding.kind.resource, record->key);
      if (live && live->uid == record->uid) found.push_back(std::move(live));
    }
    return found;
  }
  for (const WatchSource* source : sources_for(binding, filter)) {
    const Query query{.resource = binding.kind.resource,
                      .namespace_ = filter.namespace_.empty() ? source->scope().namespace_ : filter.namespace_,
                      .label_selector = filter.labels.str()};
    for (RecordPtr& live : list_live(gateway.pass.hub, gateway.client, query)) {
      if (source->scope().selects(*live)) found.push_back(std::move(live));
    }
  }
  return found;
}

void try_reading(const AccessState& gateway, const Resource& resource, Purpose purpose) {
  const std::string namespace_(purpose.namespace_.empty() ? gateway.account.namespace_ : purpose.namespace_);
  const Client objects = gateway.client.of(resource).in(namespace_);
  if (purpose.lists) {
    std::ignore = objects.list_metadata({.page_size = 1});
  } else {
    objects.get_metadata(std::string(purpose.name.empty() ? gateway.pass.key().name : purpose.name));
  }
}

const Binding& find_binding(AccessState& gateway, const KindInfo& kind, bool metadata_only, Purpose purpose) {
  Bindings& bindings = gateway.pass.bindings;
  if (gateway.impersonates() && bindings.is_new(kind)) try_reading(gateway, kind.resource, purpose);
  return bindings.find(kind, metadata_only, stop_token_of(gateway.client));
}

}  // namespace

const Binding& binding_of(AccessState& gateway, const KindInfo& kind, Purpose purpose) {
  return find_binding(gateway, kind, gateway.live, purpose);
}

const Binding& metadata_binding(AccessState& gateway, const Resource& resource, Purpose purpose) {
  return find_binding(gateway, {.resource = resource, .type = type_of<Object>()}, true, purpose);
}

Filter filter_for(const PassState& pass, const Resource& resource, const Search& search) {
  std::string namespace_ = search.namespace_.empty() ? pass.key().namespace_ : search.namespace_;
  if (search.all_namespaces || !resource.namespaced) namespace_.clear();
  return Filter::by_labels(std::move(namespace_), search.labels);
}

Key full_key(const PassState& pass, const Resource& resource, const Key& key) {
  if (!resource.namespaced) return key.name;
  if (!key.namespace_.empty()) return key;
  if (pass.key().namespace_.empty()) {
    throw UsageError(format("{} \"{}\" needs a namespace, since a {} has none to lend it", resource.kind, key.name,
                            pass.resource().kind));
  }
  return {pass.key().namespace_, key.name};
}

RecordPtr read_cached(AccessState& gateway, const Binding& binding, const Key& key) {
  PassState& pass = gateway.pass;
  const WatchSource& source = binding.source_for(key.namespace_);
  note_read(pass, binding.kind.resource, key.str());
  return pass.hub.with_engine([&](Engine& engine) { return engine.read(pass.dispatch.subject, {source.id(), key}); });
}

RecordPtr read_one(AccessState& gateway, const Binding& binding, const Key& key) {
  PassState& pass = gateway.pass;
  const WatchSource& source = binding.source_for(key.namespace_);
  RecordPtr record = read_cached(gateway, binding, key);
  if (!key.name.empty() && (gateway.live || (record && source.scope().metadata_only))) {
    record = read_live(pass.hub, gateway.client, binding.kind.resource, key);
    if (record && !source.scope().selects(*record)) record = nullptr;
    gateway.fetched[{binding.kind.resource.full_name(), key}] = record;
    if (gateway.impersonates()) gateway.readable.emplace(binding.kind.resource.full_name(), key);
  }
  pin(pass, binding.kind, key, record);
  return record;
}

RecordPtr read_for_write(AccessState& gateway, const Binding& binding, const Key& key) {
  if (const auto earlier = gateway.fetched.extract({binding.kind.resource.full_name(), key})) {
    const RecordPtr& fetched = earlier.mapped();
    const RecordPtr cached = read_cached(gateway, binding, key);
    if (fetched && cached ? fetched->version == cached->version : fetched == cached) return fetched;
  }
  return read_one(gateway, binding, key);
}

RecordPtr reread(AccessState& gateway, const Binding& binding, const Key& key) {
  RecordPtr record = read_live(gateway.pass.hub, gateway.client, binding.kind.resource, key);
  pin(gateway.pass, binding.kind, key, record);
  return record;
}

std::vector<RecordPtr> search(AccessState& gateway, const Binding& binding, const Filter& filter) {
  PassState& pass = gateway.pass;
  const std::vector<WatchSource*> sources = sources_for(binding, filter);
  note_read(pass, binding.kind.resource, filter.str());
  return pass.hub.with_engine([&](Engine& engine) {
    std::vector<RecordPtr> found;
    for (const WatchSource* source : sources) {
      const std::vector<RecordPtr> part = engine.search(pass.dispatch.subject, source->id(), filter);
      found.insert(found.end(), part.begin(), part.end());
    }
    return found;
  });
}

std::vector<RecordPtr> read_whole(AccessState& gateway, const Binding& binding, const Filter& filter,
                                  std::vector<RecordPtr> found) {
  if (gateway.live || binding.sources[0]->scope().metadata_only) found = fetch_all(gateway, binding, filter, found);
  for (const RecordPtr& record : found) pin(gateway.pass, binding.kind, record->key, record);
  return found;
}

}  // namespace skeg::detail
