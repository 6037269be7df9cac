#include "control/children/family.hpp"

#include <algorithm>

#include "control/children/expiry.hpp"
#include "control/children/target.hpp"
#include "control/pass/owner_notes.hpp"
#include "control/sources/marks.hpp"

namespace skeg::detail {
namespace {

/// A kind that cannot be listed is left out if it `may_skip`. The owner's author can add to the list of untyped kinds,
/// so a new watch needs the rights of `opener`, if there is one.
std::vector<const Binding*> child_bindings(AccessState& gateway, bool may_skip,
                                           const std::function<AccessState&()>& opener = {}) {
  std::vector<const Binding*> bindings;
  for (const Binding& binding : gateway.pass.bindings.declared()) {
    if (binding.use->owns) bindings.push_back(&binding);
  }
  for (const Resource& resource : untyped_child_kinds(gateway)) {
    try {
      const bool is_new = opener && gateway.pass.bindings.is_new({.resource = resource, .type = type_of<Object>()});
      bindings.push_back(&metadata_binding(is_new ? opener() : gateway, resource));
    } catch (const ApiError& error) {
      if (!error.kind_missing() && !may_skip) throw;  // Its objects went with its CRD.
    } catch (const TimedOut&) {
      if (!may_skip) throw;
    } catch (const UsageError&) {
      if (!may_skip) throw;
    }
  }
  return bindings;
}

// Objects outlive the API version that they were made in.
std::optional<Resource> served_form(const Client& client, const std::string& api_version, const std::string& kind) {
  try {
    return client.resolve(api_version, kind);
  } catch (const ApiError& error) {
    if (!error.kind_missing()) throw;
  }
  for (Resource& other : client.discover()) {
    if (other.kind == kind && api_version.starts_with(other.group + "/")) return std::move(other);
  }
  return std::nullopt;
}

/// An earlier release did not write a child's own name into its mark. Of two objects with such marks, the original is
/// the one that this controller has written.
bool is_original(AccessState& gateway, const Resource& resource, const ObjectMeta& child) {
  if (child.annotations.contains(child_annotation) || was_written_by_us(gateway, resource, child)) return true;
  gateway.pass.memory().copies.insert(child.uid);
  return false;
}

using Test = std::function<bool(const Resource&, const RecordPtr&, const ObjectMeta&)>;

/// Acts on each child of this controller that is `chosen`, and judges again any that has changed meanwhile.
void for_each_child(AccessState& reader, const Binding& binding, const std::function<AccessState&()>& writer,
                    const Test& chosen,
                    const std::function<void(AccessState&, const RecordPtr&, const ObjectMeta&)>& act) {
  const PassState& pass = reader.pass;
  const Resource& resource = binding.kind.resource;
  const auto is_chosen = [&](const RecordPtr& child, const ObjectMeta& metadata) {
    return !child->deleting && is_child(parent_of(pass), resource, metadata) && is_made_by(parent_of(pass), metadata) &&
           chosen(resource, child, metadata);
  };
  for (const RecordPtr& cached : children_in(reader, binding)) {
    if (pass.handled.tied.contains(cached->uid) && !pass.report.cleanup) continue;
    if (!is_chosen(cached, metadata_in(*cached))) continue;
    AccessState& gateway = writer();
    until_current(gateway, binding, cached->key, cached, [&](const RecordPtr& child) {
      if (!child) return nullptr;
      const ObjectMeta metadata = metadata_in(*child);
      if (is_chosen(child, metadata) && is_original(gateway, resource, metadata)) act(gateway, child, metadata);
      return nullptr;
    });
  }
}

void remove_children(AccessState& gateway, const Test& is_unwanted) {
  for (const Binding* binding : child_bindings(gateway, false)) {
    const auto remove = [&](AccessState&, const RecordPtr& child, const ObjectMeta&) {
      // Without a reference, it may be a successor's.
      if (child->controller_uid.empty()) confirm_owner(gateway.pass, true);
      delete_version(gateway, binding->kind.resource, *child, Propagation::background);
    };
    for_each_child(gateway, *binding, [&]() -> AccessState& { return gateway; }, is_unwanted, remove);
  }
}

/// One that was restored alone is tied again. One that a person released loses its mark, or a later owner of this name
/// would take it for an orphan of its own.
void settle_lost_references(AccessState& reader, const Binding& binding, const std::function<AccessState&()>& writer) {
  PassState& pass = reader.pass;
  const Resource& resource = binding.kind.resource;
  for (const RecordPtr& record : search(reader, binding, Filter::by_owner(name_in_mark(pass.resource(), pass.key())))) {
    if (record->deleting || !record->owner_uid().empty()) continue;
    const ObjectMeta metadata = metadata_in(*record);
    if (!has_lost_reference(parent_of(pass), resource, metadata) || !is_made_by(parent_of(pass), metadata)) continue;
    confirm_owner(pass, true);
    AccessState& gateway = writer();
    update_marks(gateway, resource, record,
                 was_written_by_us(gateway, resource, metadata) ? Owner::none : Owner::reference);
  }
}

}  // namespace

std::vector<Resource> untyped_child_kinds(const AccessState& gateway) {
  std::vector<Resource> kinds;
  for (const std::string& entry : notes_of(gateway.pass)[kinds_annotation(gateway.pass.spec.name)]) {
    const std::size_t slash = entry.rfind('/');
    if (slash == std::string::npos) continue;
    std::optional<Resource> resource = served_form(gateway.client, entry.substr(0, slash), entry.substr(slash + 1));
    if (resource && std::ranges::count(kinds, *resource) == 0) kinds.push_back(std::move(*resource));
  }
  return kinds;
}

std::vector<RecordPtr> children_in(AccessState& gateway, const Binding& binding) {
  PassState& pass = gateway.pass;
  if (is_orphaning(pass)) return {};
  std::map<Key, RecordPtr> found;
  for (const std::string& owner : {pass.record->uid, name_in_mark(pass.resource(), pass.key())}) {
    for (const RecordPtr& record : search(gateway, binding, Filter::by_owner(owner))) found[record->key] = record;
  }
  std::vector<RecordPtr> children;
  for (const auto& [key, record] : found) {
    if (pass.memory().copies.contains(record->uid)) continue;
    if (pass.handled.tied.contains(record->uid) ||
        is_child(parent_of(pass), binding.kind.resource, metadata_in(*record))) {
      children.push_back(record);
    }
  }
  return children;
}

void prune_children(AccessState& gateway) {
  remove_children(gateway, [&](const Resource& resource, const RecordPtr& child, const ObjectMeta&) {
    return !gateway.pass.handled.kept.contains({resource.full_name(), child->key});
  });
}

std::size_t remove_labelled_children(AccessState& gateway) {
  const auto is_labelled = [](const Resource&, const RecordPtr& child, const ObjectMeta& metadata) {
    return child->controller_uid.empty() && metadata.labels.contains(owner_label);
  };
  remove_children(gateway, is_labelled);
  std::size_t remaining = 0;
  for (const Binding* binding : child_bindings(gateway, false)) {
    remaining += std::ranges::count_if(children_in(gateway, *binding), [&](const RecordPtr& child) {
      const ObjectMeta metadata = metadata_in(*child);
      return is_labelled(binding->kind.resource, child, metadata) && is_made_by(parent_of(gateway.pass), metadata);
    });
  }
  return remaining;
}

void mend_marks(AccessState& reader, const std::function<AccessState&()>& writer, bool is_whole) {
  PassState& pass = reader.pass;
  const auto owner_of = [](const ObjectMeta& child) { return ownership_of(child).value_or(Owner::reference); };
  const auto may_expire = [&](const Resource& resource, const RecordPtr& child) {
    return is_whole && awaits_expiry(resource, *child);
  };
  const auto needs_it = [&](const Resource& resource, const RecordPtr& child, const ObjectMeta& metadata) {
    if (owner_of(metadata) == Owner::label) want_children_finalizer(pass);  // `kubectl replace` drops finalizers.
    return may_expire(resource, child) ||
           !changes_to_marks(parent_of(pass), resource, metadata, owner_of(metadata)).is_null();
  };
  for (const Binding* binding : child_bindings(reader, true, writer)) {
    const Resource& resource = binding->kind.resource;
    const auto mend = [&](AccessState& gateway, const RecordPtr& child, const ObjectMeta& metadata) {
      if (child->owner_uid() != pass.record->uid) confirm_owner(pass, true);
      const RecordPtr marked = update_marks(gateway, resource, child, owner_of(metadata));
      if (may_expire(resource, child)) allow_expiry(gateway, resource, marked);
    };
    const auto its_writer = [&]() -> AccessState& { return binding->use != nullptr ? reader : writer(); };
    // The pass has done its own work, and must not fail for good over a child that it did not ask for.
    try {
      for_each_child(reader, *binding, its_writer, needs_it, mend);
      settle_lost_references(reader, *binding, its_writer);
    } catch (const ApiError& error) {
      if (error.code() >= 500 || error.code() == 429) throw;
      pass.log.warning("cannot update the marks of a child: {}", error.what());
    } catch (const UsageError& error) {
      pass.log.warning("cannot update the marks of a child: {}", error.what());
    }
  }
}

}  // namespace skeg::detail
