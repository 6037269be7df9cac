#include <algorithm>

#include <skeg/control/access.hpp>
#include <skeg/model/json_fields.hpp>

#include "control/children/contributions.hpp"
#include "control/children/family.hpp"
#include "control/children/writer.hpp"
#include "control/pass/reading.hpp"

namespace skeg {
namespace {

using namespace detail;

bool decode_into(const RecordPtr& record, const KindInfo& kind, void* out) {
  if (record) decode_record(*record, kind.resource, kind.type, out);
  return record != nullptr;
}

Purpose listing(const Filter& filter) { return {.namespace_ = filter.namespace_, .lists = true}; }

void decode_matches(AccessState& gateway, const KindInfo& kind, const Filter& filter, const Appender& append) {
  const Binding& binding = binding_of(gateway, kind, listing(filter));
  for (const RecordPtr& record : read_whole(gateway, binding, filter, search(gateway, binding, filter))) {
    decode_into(record, kind, append());
  }
}

std::vector<ObjectMeta> metadata_of_each(const std::vector<RecordPtr>& records) {
  std::vector<ObjectMeta> found;
  found.reserve(records.size());
  for (const RecordPtr& record : records) found.push_back(metadata_in(*record));
  return found;
}

const Binding& binding_for_children(AccessState& gateway, const Resource& resource) {
  for (const Binding& binding : gateway.pass.bindings.declared()) {
    if (binding.use->owns && binding.kind.resource == resource) return binding;
  }
  return metadata_binding(gateway, resource);
}

// A reconciler may catch the exception and go on, but what it then keeps says nothing about what may be pruned.
void noting_failure(AccessState& gateway, const std::function<void()>& write) {
  try {
    write();
  } catch (const OwnershipError&) {
    throw;  // An answer, not a failure: nothing was sent, and one taken name must not stop all pruning for good.
  } catch (...) {
    gateway.pass.guard->note_failure();
    throw;
  }
}

}  // namespace

Access Access::of(Resource resource) const {
  Access view(*gateway_);
  view.resource_ = std::move(resource);
  return view;
}

void Access::prune() { gateway_->prunes = true; }

const Client& Access::client() const { return gateway_->client; }

KindInfo Access::kind_of(Target target, const Json& object) const {
  if (target.kind != nullptr) return *target.kind;
  if (const std::string kind = text_at(object, "kind"); !kind.empty()) {
    return {.resource = client().resolve(text_at(object, "apiVersion"), kind), .type = *target.type};
  }
  if (!resource_) throw UsageError("the kind of an Object is unknown here: name it with pass.of(resource)");
  return {.resource = *resource_, .type = *target.type};
}

bool Access::get_into(Target target, const Key& key, void* out) {
  const KindInfo kind = kind_of(target);
  const Key full = full_key(gateway_->pass, kind.resource, key);
  return decode_into(read_one(*gateway_, binding_of(*gateway_, kind, {full.namespace_, full.name}), full), kind, out);
}

void Access::list_into(Target target, const Search& search, const Appender& append) {
  const KindInfo kind = kind_of(target);
  decode_matches(*gateway_, kind, filter_for(gateway_->pass, kind.resource, search), append);
}

void Access::owned_into(Target target, const Appender& append) {
  const KindInfo kind = kind_of(target);
  const Binding& binding = binding_of(*gateway_, kind, {});
  const Filter filter = Filter::by_owner(gateway_->pass.record->uid);
  for (const RecordPtr& record : read_whole(*gateway_, binding, filter, children_in(*gateway_, binding))) {
    decode_into(record, kind, append());
  }
}

void Access::lookup_into(Target target, const std::string& index, const std::string& value, const Appender& append) {
  const KindInfo kind = kind_of(target);
  const auto declares_it = [&](const Use& use) {
    return use.kind->resource == kind.resource && std::ranges::count(use.indexes, index, &Indexer::name) > 0;
  };
  const PassState& pass = gateway_->pass;
  if (std::ranges::none_of(pass.spec.uses, declares_it)) {
    throw UsageError(detail::format("the controller {0} has no index \"{1}\" of {2}: add .index<{2}>(\"{1}\", ...)",
                                    pass.spec.name, index, kind.resource.kind));
  }
  decode_matches(*gateway_, kind, Filter::by_index(pass.bindings.index_name(index), value), append);
}

std::optional<ObjectMeta> Access::find_metadata(Target target, const Key& key) {
  const Resource resource = kind_of(target).resource;
  const Key full = full_key(gateway_->pass, resource, key);
  const Binding& binding = metadata_binding(*gateway_, resource, {full.namespace_, full.name});
  const RecordPtr record =
      gateway_->impersonates() ? read_one(*gateway_, binding, full) : read_cached(*gateway_, binding, full);
  return record ? std::optional(metadata_in(*record)) : std::nullopt;
}

std::vector<ObjectMeta> Access::search_metadata(Target target, const Search& search) {
  const Resource resource = kind_of(target).resource;
  const Filter filter = filter_for(gateway_->pass, resource, search);
  const Binding& binding = metadata_binding(*gateway_, resource, listing(filter));
  std::vector<RecordPtr> found = detail::search(*gateway_, binding, filter);
  if (gateway_->impersonates()) found = read_whole(*gateway_, binding, filter, std::move(found));
  return metadata_of_each(found);
}

std::vector<ObjectMeta> Access::children_metadata(Target target) {
  const Resource resource = kind_of(target).resource;
  const std::vector<RecordPtr> children = children_in(*gateway_, binding_for_children(*gateway_, resource));
  for (const RecordPtr& child : children) {
    if (!gateway_->impersonates() || gateway_->readable.contains({resource.full_name(), child->key})) continue;
    client().of(resource).get_metadata(child->key);  // For the server to refuse.
  }
  return metadata_of_each(children);
}

void Access::apply_into(Target target, Json child, const ChildOptions& options, void* out) {
  noting_failure(*gateway_, [&] {
    const KindInfo kind = kind_of(target, child);
    decode_into(apply_child(*gateway_, kind, std::move(child), options), kind, out);
  });
}

void Access::create_once_into(Target target, const Key& key, const std::function<Json()>& make,
                              const ChildOptions& options, void* out) {
  noting_failure(*gateway_, [&] {
    const KindInfo kind = kind_of(target);
    decode_into(create_child_once(*gateway_, kind, key, make, options), kind, out);
  });
}

bool Access::contribute_into(Target target, Json partial, void* out) {
  bool exists = false;
  noting_failure(*gateway_, [&] {
    const KindInfo kind = kind_of(target, partial);
    exists = decode_into(contribute_fields(*gateway_, kind, std::move(partial)), kind, out);
  });
  return exists;
}

bool Access::remove_child(Target target, const Key& key, const ChildOptions& options, Propagation propagation) {
  bool gone = false;
  noting_failure(*gateway_,
                 [&] { gone = detail::remove_child(*gateway_, kind_of(target), key, options, propagation); });
  return gone;
}

void Access::keep_child(Target target, const Key& key) {
  const KindInfo kind = kind_of(target);
  gateway_->pass.handled.kept.insert({kind.resource.full_name(), full_key(gateway_->pass, kind.resource, key)});
}

}  // namespace skeg
