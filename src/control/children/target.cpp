#include "control/children/target.hpp"

#include <algorithm>
#include <array>

#include <skeg/model/json_fields.hpp>

#include "control/children/kind_notes.hpp"
#include "control/pass/own_metadata.hpp"
#include "control/pass/owner_notes.hpp"
#include "control/pass/places.hpp"
#include "control/sources/live.hpp"
#include "control/sources/marks.hpp"
#include "support/text/json.hpp"

namespace skeg::detail {
namespace {

[[noreturn]] void throw_owner_gone(const Primary& primary) {
  throw Cancelled(describe(primary.resource(), primary.key()) + " has been deleted");
}

}  // namespace

Parent parent_of(const Primary& primary) {
  return {primary.spec.name, primary.resource(), primary.key(), primary.record->uid, primary.spec.is_own_kind()};
}

Parent parent_of(const Writing& writing) {
  Parent parent = parent_of(writing.owner);
  if (!writing.is_elsewhere()) return parent;
  parent.earlier_uids.emplace();
  for (Place& place : places_of(writing.owner, writing.reader.cluster()))
    parent.earlier_uids->insert(std::move(place.owner_uid));
  return parent;
}

Key key_in(const Primary& primary, const Resource& resource, const ObjectMeta& metadata) {
  if (metadata.name.empty()) throw UsageError(format("a {} cannot be applied without metadata.name", resource.kind));
  return primary.full_key(resource, {metadata.namespace_, metadata.name});
}

const Binding& declared_binding(Reader& reader, const ControllerSpec& spec, const KindInfo& kind, const Key& key,
                                bool Use::* right, std::string_view declaration) {
  const auto is_declared = [&](const Use& use) { return use.kind->resource == kind.resource && use.*right; };
  if (&kind.type != &type_of<Object>() && reader.cluster().empty() && std::ranges::none_of(spec.uses, is_declared)) {
    throw UsageError(format("the controller {0} writes {1} without declaring it: add .{2}<{1}>()", spec.name,
                            kind.resource.kind, declaration));
  }
  return reader.binding_of(kind, {key.namespace_, key.name});
}

RecordPtr until_current(Reader& reader, const Binding& binding, const Key& key, RecordPtr current,
                        const std::function<RecordPtr(const RecordPtr&)>& attempt) {
  for (int attempts = 1;; ++attempts) {
    try {
      RecordPtr result = attempt(current);
      reader.saw(binding.kind, result);
      return result;
    } catch (const ApiError& error) {
      // For a creation, 404 means that the namespace is missing.
      if (!is_outdated(error) || attempts == most_conflicts || (!current && error.code() == 404)) throw;
    }
    current = reader.reread(binding, key);
  }
}

bool was_written_by(const Client& client, const std::string& manager, const Resource& resource,
                    const ObjectMeta& object) {
  const Json stored = read_with_managers(client, resource, {object.namespace_, object.name});
  const Json::array_t& managers = items_at(stored, "metadata.managedFields");
  // A restore may bring the entries along, with their old times. The first is stamped just before the object is.
  const auto earliest = decode<Time>(value_at(stored, "metadata.creationTimestamp")).point() - std::chrono::seconds{1};
  const auto is_us = [&](const Json& entry) {
    const auto time = decode<Time>(member(entry, "time"));
    return member(entry, "manager") == manager && (time.empty() || time.point() >= earliest);
  };
  return managers.empty() || std::ranges::any_of(managers, is_us);
}

void delete_version(const Client& client, const Log& log, const Resource& resource, const Record& object,
                    Propagation propagation) {
  constexpr std::array policies{"Background", "Foreground", "Orphan"};
  const Json options{{"propagationPolicy", policies.at(static_cast<std::size_t>(propagation))},
                     {"preconditions", {{"uid", object.uid}, {"resourceVersion", object.version}}}};
  send(client, {.resource = resource, .verb = Verb::remove, .key = object.key, .body = dump_json(options)});
  log.info("deleted {}", describe(resource, object.key));
}

void confirm_owner(Primary& primary, bool live) {
  const RecordPtr owner = live ? primary.refresh(primary.client) : primary.newest();
  if (!owner || (owner->deleting && !primary.record->deleting)) throw_owner_gone(primary);
}

bool want_children_finalizer(Primary& primary) {
  const std::string name = children_finalizer(primary.spec.name);
  const bool is_new = std::ranges::count(primary.own.finalizers, name) == 0;
  if (is_new) primary.own.finalizers.push_back(name);
  return is_new;
}

void prepare_owner(const Writing& writing, const KindInfo& kind, const Key& key, Owner owner, bool exists,
                   bool takes_over) {
  Primary& primary = writing.owner;
  if (owner == Owner::label && writing.reader.impersonates() && !primary.spec.deleter) {
    throw UsageError(
        format("the controller {} makes children by label as a ServiceAccount, but would delete them with "
               "its own rights: add .deletes_as(...)",
               primary.spec.name));
  }
  const bool untyped = &kind.type == &type_of<Object>() && !writing.is_elsewhere();
  if (owner == Owner::none || (owner != Owner::label && !untyped)) return;
  if (!primary.spec.may_have_children()) {
    throw UsageError(format("the controller {} makes children without declaring any: add .owns<T>() or .finalize()",
                            primary.spec.name));
  }
  bool is_urgent = false;
  if (untyped) {
    // The kinds of existing children can wait for the end of the pass, and be stored in one write.
    is_urgent = note_kind(notes_of(primary)[kinds_annotation(primary.spec.name)], kind.resource, takes_over) && !exists;
  }
  if (writing.is_elsewhere()) {
    is_urgent = note_place(primary, {writing.reader.cluster(), key.namespace_, kind.resource.api_version(),
                                     kind.resource.kind, primary.record->uid});
  }
  if (owner == Owner::label) is_urgent |= want_children_finalizer(primary);
  // It stays so until it is stored, also if the reconciler catches a failure and goes on.
  primary.own.is_overdue |= is_urgent;
  if (primary.own.is_overdue && !store_own_metadata(primary, primary.client)) throw_owner_gone(primary);
  primary.own.is_overdue = false;
}

RecordPtr update_marks(const Client& client, const Primary& primary, const Resource& resource, const RecordPtr& child,
                       Owner owner) {
  Json changes = changes_to_marks(parent_of(primary), resource, metadata_in(*child), owner);
  return changes.is_null() ? child : patch_metadata_of(client, resource, *child, std::move(changes));
}

}  // namespace skeg::detail
