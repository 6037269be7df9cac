#include "control/children/family.hpp"

#include <algorithm>

#include "control/children/expiry.hpp"
#include "control/children/kind_notes.hpp"
#include "control/children/target.hpp"
#include "control/pass/owner_notes.hpp"
#include "control/pass/places.hpp"
#include "control/sources/marks.hpp"

namespace skeg::detail {
namespace {

/// Finds the kinds that an owner's notes name. However many are not served, that costs one discovery.
class NotedKinds {
 public:
  explicit NotedKinds(const Client& client) : client_(client) {}

  std::optional<Resource> served_form(const std::string& api_version, const std::string& kind) {
    try {
      if (!served_) return client_.resolve(api_version, kind);
    } catch (const ApiError& error) {
      if (!error.kind_missing()) throw;
      served_ = client_.discover();
    }
    std::optional<Resource> found;
    for (const Resource& other : *served_) {
      if (other.kind != kind) continue;
      if (other.api_version() == api_version) return other;
      // Objects outlive the API version that they were made in.
      if (!found && api_version.starts_with(other.group + "/")) found = other;
    }
    return found;
  }

 private:
  const Client& client_;
  std::optional<std::vector<Resource>> served_;
};

/// In another cluster, the noted places with their kinds, apart from those that are no longer served.
std::vector<std::pair<Place, Resource>> served_places(const Writing& writing) {
  std::vector<std::pair<Place, Resource>> found;
  if (!writing.is_elsewhere()) return found;
  NotedKinds kinds(writing.client());
  for (Place& place : places_of(writing.owner, writing.reader.cluster())) {
    auto resource = kinds.served_form(place.api_version, place.kind);
    if (resource && resource->namespaced != place.namespace_.empty())
      found.emplace_back(std::move(place), std::move(*resource));
  }
  return found;
}

void add_once(std::vector<const Binding*>& bindings, const Binding& binding) {
  if (std::ranges::count(bindings, &binding) == 0) bindings.push_back(&binding);
}

/// The owner's author can add to the list of untyped kinds, so a new watch needs the rights of `opener`, if there is
/// one. A kind that it is denied is then left out.
std::vector<const Binding*> child_bindings(const Writing& writing, const std::function<const Writing&()>& opener = {}) {
  std::vector<const Binding*> bindings;
  if (writing.is_elsewhere()) {
    for (const auto& [place, resource] : served_places(writing))
      add_once(bindings, writing.reader.metadata_binding(resource, {place.namespace_}));
    return bindings;
  }
  for (const Binding& binding : writing.reader.bindings().declared()) {
    if (binding.use->owns) bindings.push_back(&binding);
  }
  for (const Resource& resource : untyped_child_kinds(writing.owner, writing.client())) {
    try {
      const bool is_new = opener && writing.reader.is_new(resource);
      bindings.push_back(&(is_new ? opener() : writing).reader.metadata_binding(resource));
    } catch (const ApiError& error) {
      if (!error.kind_missing() && !opener) throw;  // Its objects went with its CRD.
    } catch (const UsageError&) {
      if (!opener) throw;
    }
  }
  return bindings;
}

/// The namespace whose source a search for children waits for, or all if it is empty. In the others, a child that is
/// missed now wakes the owner when it is listed.
std::optional<std::string> nearest_namespace(const Primary& owner, const Binding& binding) {
  if (!binding.cache->follows_namespaces) return "";
  return owner.key().namespace_.empty() ? std::nullopt : std::optional(owner.key().namespace_);
}

/// As cached, in key order.
std::vector<RecordPtr> children_in(const Writing& writing, const Binding& binding,
                                   const std::optional<std::string>& needed) {
  Primary& owner = writing.owner;
  if (is_orphaning(owner)) return {};
  std::map<Key, RecordPtr> found;
  for (const std::string& name : {owner.record->uid, name_in_mark(owner.resource(), owner.key())}) {
    for (const RecordPtr& record : writing.reader.search(binding, Filter::by_owner(name), needed, true))
      found[record->key] = record;
  }
  const Parent parent = parent_of(writing);
  std::vector<RecordPtr> children;
  for (const auto& [key, record] : found) {
    if (owner.memory().copies.contains(record->uid)) continue;
    if (writing.handled.tied.contains(record->uid) || is_child(parent, binding.kind.resource, metadata_in(*record))) {
      children.push_back(record);
    }
  }
  return children;
}

/// An earlier release did not write a child's own name into its mark. Of two objects with such marks, the original is
/// the one that this controller has written.
bool is_original(const Writing& writing, const Resource& resource, const ObjectMeta& child) {
  if (child.annotations.contains(child_annotation) ||
      was_written_by(writing.client(), writing.owner.spec.name, resource, child))
    return true;
  writing.owner.memory().copies.insert(child.uid);
  return false;
}

using Test = std::function<bool(const Resource&, const RecordPtr&, const ObjectMeta&)>;

/// Acts on each child of this controller that is `chosen`, and judges again any that has changed meanwhile.
void for_each_child(const Writing& own, const Binding& binding, const std::function<const Writing&()>& writer,
                    const Test& chosen,
                    const std::function<void(const Writing&, const RecordPtr&, const ObjectMeta&)>& act) {
  Primary& owner = own.owner;
  const Resource& resource = binding.kind.resource;
  const auto is_chosen = [&](const RecordPtr& child, const ObjectMeta& metadata) {
    return !child->deleting && is_child(parent_of(own), resource, metadata) && is_made_by(parent_of(owner), metadata) &&
           chosen(resource, child, metadata);
  };
  for (const RecordPtr& cached : children_in(own, binding, nearest_namespace(owner, binding))) {
    if (own.handled.tied.contains(cached->uid) && !owner.is_cleaning_up) continue;
    if (!is_chosen(cached, metadata_in(*cached))) continue;
    const Writing& writing = writer();
    until_current(writing.reader, binding, cached->key, cached, [&](const RecordPtr& child) {
      if (!child) return nullptr;
      const ObjectMeta metadata = metadata_in(*child);
      if (is_chosen(child, metadata) && is_original(writing, resource, metadata)) act(writing, child, metadata);
      return nullptr;
    });
  }
}

void remove_children(const Writing& writing, const Test& is_unwanted) {
  for (const Binding* binding : child_bindings(writing)) {
    const auto remove = [&](const Writing&, const RecordPtr& child, const ObjectMeta&) {
      // Without a reference, it may be a successor's.
      if (child->attributes.controller_uid().empty()) confirm_owner(writing.owner, true);
      delete_version(writing.client(), writing.notices.log(), binding->kind.resource, *child, Propagation::background);
    };
    for_each_child(writing, *binding, [&]() -> const Writing& { return writing; }, is_unwanted, remove);
  }
}

/// One that was restored alone is tied again. One that a person released loses its mark, or a later owner of this name
/// would take it for an orphan of its own.
void settle_lost_references(const Writing& own, const Binding& binding, const std::function<const Writing&()>& writer) {
  Primary& owner = own.owner;
  const Resource& resource = binding.kind.resource;
  for (const RecordPtr& record :
       own.reader.search(binding, Filter::by_owner(name_in_mark(owner.resource(), owner.key())), std::nullopt, true)) {
    if (record->deleting || !record->owner_uid().empty()) continue;
    const ObjectMeta metadata = metadata_in(*record);
    if (!has_lost_reference(parent_of(owner), resource, metadata) || !is_made_by(parent_of(owner), metadata)) continue;
    confirm_owner(owner, true);
    const Writing& writing = writer();
    update_marks(
        writing.client(), owner, resource, record,
        was_written_by(writing.client(), writing.owner.spec.name, resource, metadata) ? Owner::none : Owner::reference);
  }
}

}  // namespace

std::vector<Resource> untyped_child_kinds(Primary& owner, const Client& client) {
  std::vector<Resource> kinds;
  NotedKinds noted(client);
  for (const std::string& entry : notes_of(owner)[kinds_annotation(owner.spec.name)]) {
    const std::optional<KindName> name = kind_in_note(entry);
    std::optional<Resource> resource = name ? noted.served_form(name->api_version, name->kind) : std::nullopt;
    if (resource && std::ranges::count(kinds, *resource) == 0) kinds.push_back(std::move(*resource));
  }
  return kinds;
}

std::vector<RecordPtr> children_of_kind(const Writing& writing, const KindInfo& kind, bool whole) {
  Reader& reader = writing.reader;
  const Primary& owner = writing.owner;
  const auto binding_in = [&](std::string_view namespace_) -> const Binding& {
    if (whole) return reader.binding_of(kind, {namespace_});
    for (const Binding& binding : reader.bindings().declared()) {
      if (!writing.is_elsewhere() && binding.use->owns && binding.kind.resource == kind.resource) return binding;
    }
    return reader.metadata_binding(kind.resource, {namespace_});
  };
  std::vector<const Binding*> bindings;
  if (!writing.is_elsewhere()) bindings.push_back(&binding_in(""));
  for (const auto& [place, resource] : served_places(writing)) {
    if (resource.full_name() == kind.resource.full_name()) add_once(bindings, binding_in(place.namespace_));
  }
  // Without the finalizer it has made none in another namespace.
  const bool may_be_anywhere = owner.record->has_finalizer(children_finalizer(owner.spec.name));
  std::vector<RecordPtr> children;
  for (const Binding* binding : bindings) {
    std::vector<RecordPtr> part =
        children_in(writing, *binding, may_be_anywhere ? "" : nearest_namespace(owner, *binding).value_or(""));
    if (whole) part = reader.read_whole(*binding, Filter::by_owner(owner.record->uid), std::move(part));
    children.insert(children.end(), part.begin(), part.end());
  }
  sort_by_key(children);
  return children;
}

void prune_children(const Writing& writing) {
  remove_children(writing, [&](const Resource& resource, const RecordPtr& child, const ObjectMeta&) {
    return !writing.handled.kept.contains(writing.id_of(resource, child->key));
  });
  for (const auto& [place, resource] : served_places(writing)) {
    const auto is_from_then = [&uid = place.owner_uid](const RecordPtr& child) { return child->owner_uid() == uid; };
    const Binding& binding = writing.reader.metadata_binding(resource, {place.namespace_});
    if (std::ranges::none_of(children_in(writing, binding, ""), is_from_then) &&
        !writing.reader.shortfall().is_in_doubt())
      forget_place(writing.owner, place);
  }
}

std::size_t remove_labelled_children(const Writing& writing) {
  const auto is_labelled = [](const Resource&, const RecordPtr& child, const ObjectMeta& metadata) {
    return child->attributes.controller_uid().empty() && metadata.labels.contains(owner_label);
  };
  remove_children(writing, is_labelled);
  std::size_t remaining = 0;
  for (const Binding* binding : child_bindings(writing)) {
    remaining += std::ranges::count_if(children_in(writing, *binding, ""), [&](const RecordPtr& child) {
      const ObjectMeta metadata = metadata_in(*child);
      return is_labelled(binding->kind.resource, child, metadata) && is_made_by(parent_of(writing.owner), metadata);
    });
  }
  return remaining;
}

void mend_marks(const Writing& own, const std::function<const Writing&()>& writer, Mending mending) {
  Primary& owner = own.owner;
  const auto ownership = [](const ObjectMeta& child) { return ownership_of(child).value_or(Owner::reference); };
  const auto may_expire = [&](const Resource& resource, const RecordPtr& child) {
    return mending == Mending::after_whole_pass && awaits_expiry(resource, *child);
  };
  const auto needs_it = [&](const Resource& resource, const RecordPtr& child, const ObjectMeta& metadata) {
    if (ownership(metadata) == Owner::label) want_children_finalizer(owner);  // `kubectl replace` drops finalizers.
    if (mending == Mending::while_paused) {
      return std::ranges::any_of(metadata.ownerReferences, [&](const OwnerReference& reference) {
        return reference.uid == owner.record->uid && reference.apiVersion != owner.resource().api_version();
      });
    }
    return may_expire(resource, child) ||
           !changes_to_marks(parent_of(owner), resource, metadata, ownership(metadata)).is_null();
  };
  for (const Binding* binding : child_bindings(own, writer)) {
    const std::optional<std::string> nearest = nearest_namespace(owner, *binding);
    if (nearest && !own.reader.can_read(*binding, *nearest)) continue;
    const Resource& resource = binding->kind.resource;
    const auto mend = [&](const Writing& writing, const RecordPtr& child, const ObjectMeta& metadata) {
      if (child->owner_uid() != owner.record->uid) confirm_owner(owner, true);
      const RecordPtr marked = update_marks(writing.client(), owner, resource, child, ownership(metadata));
      if (may_expire(resource, child)) allow_expiry(writing.client(), resource, marked);
    };
    const auto its_writer = [&]() -> const Writing& { return binding->use != nullptr ? own : writer(); };
    // The pass has done its own work, and must not fail for good over a child that it did not ask for.
    try {
      for_each_child(own, *binding, its_writer, needs_it, mend);
      if (mending != Mending::while_paused) settle_lost_references(own, *binding, its_writer);
    } catch (const ApiError& error) {
      if (error.code() >= 500 || error.code() == 429) throw;
      own.notices.log().warning("cannot update the marks of a child: {}", error.what());
    } catch (const UsageError& error) {
      own.notices.log().warning("cannot update the marks of a child: {}", error.what());
    }
  }
}

}  // namespace skeg::detail
