#include "control/children/target.hpp"

#include <algorithm>
#include <array>

#include <skeg/model/json_fields.hpp>

#include "control/pass/own_metadata.hpp"
#include "control/pass/owner_notes.hpp"
#include "control/sources/live.hpp"
#include "control/sources/marks.hpp"
#include "support/text/json_walk.hpp"

namespace skeg::detail {
namespace {

[[noreturn]] void throw_owner_gone(const PassState& pass) {
  throw Cancelled(describe(pass.resource(), pass.key()) + " has been deleted");
}

}  // namespace

Parent parent_of(const PassState& pass) {
  return {pass.spec.name, pass.resource(), pass.key(), pass.record->uid, pass.spec.is_own_kind()};
}

Key key_in(const PassState& pass, const Resource& resource, const Json& object) {
  const Json& metadata = member(object, "metadata");
  const std::string name = text_at(metadata, "name");
  if (name.empty()) throw UsageError(format("a {} cannot be applied without metadata.name", resource.kind));
  return full_key(pass, resource, {text_at(metadata, "namespace"), name});
}

const Binding& declared_binding(AccessState& gateway, const KindInfo& kind, const Key& key, bool Use::* right,
                                std::string_view declaration) {
  const auto is_declared = [&](const Use& use) { return use.kind->resource == kind.resource && use.*right; };
  if (&kind.type != &type_of<Object>() && std::ranges::none_of(gateway.pass.spec.uses, is_declared)) {
    throw UsageError(format("the controller {0} writes {1} without declaring it: add .{2}<{1}>()",
                            gateway.pass.spec.name, kind.resource.kind, declaration));
  }
  return binding_of(gateway, kind, {key.namespace_, key.name});
}

RecordPtr until_current(AccessState& gateway, const Binding& binding, const Key& key, RecordPtr current,
                        const std::function<RecordPtr(const RecordPtr&)>& attempt) {
  for (int attempts = 1;; ++attempts) {
    try {
      RecordPtr result = attempt(current);
      gateway.pass.redactor->saw(binding.kind, result);
      return result;
    } catch (const ApiError& error) {
      // For a creation, 404 means that the namespace is missing.
      if (!is_outdated(error) || attempts == most_conflicts || (!current && error.code() == 404)) throw;
    }
    current = reread(gateway, binding, key);
  }
}

bool was_written_by_us(AccessState& gateway, const Resource& resource, const ObjectMeta& object) {
  const Json stored = read_with_managers(gateway.client, resource, {object.namespace_, object.name});
  const Json::array_t& managers = items_at(stored, "metadata.managedFields");
  // A restore may bring the entries along, with their old times. The first is stamped just before the object is.
  const auto earliest = object.creationTimestamp.point() - std::chrono::seconds{1};
  const auto is_us = [&](const Json& entry) {
    const auto time = decode<Time>(member(entry, "time"));
    return member(entry, "manager") == gateway.pass.spec.name && (time.empty() || time.point() >= earliest);
  };
  return managers.empty() || std::ranges::any_of(managers, is_us);
}

void delete_version(AccessState& gateway, const Resource& resource, const Record& object, Propagation propagation) {
  constexpr std::array policies{"Background", "Foreground", "Orphan"};
  const Json options{{"propagationPolicy", policies.at(static_cast<std::size_t>(propagation))},
                     {"preconditions", {{"uid", object.uid}, {"resourceVersion", object.version}}}};
  send(gateway.client, {.resource = resource, .verb = Verb::remove, .key = object.key, .body = dump_json(options)});
  gateway.pass.log.info("deleted {}", describe(resource, object.key));
}

void confirm_owner(PassState& pass, bool live) {
  const RecordPtr owner = live ? pass.refresh(pass.own_client()) : pass.newest();
  if (!owner || (owner->deleting && !pass.record->deleting)) throw_owner_gone(pass);
}

bool want_children_finalizer(PassState& pass) {
  const std::string name = children_finalizer(pass.spec.name);
  const bool is_new = std::ranges::count(pass.own.finalizers, name) == 0;
  if (is_new) pass.own.finalizers.push_back(name);
  return is_new;
}

void prepare_owner(AccessState& gateway, const KindInfo& kind, Owner owner, bool exists) {
  PassState& pass = gateway.pass;
  if (owner == Owner::label && gateway.impersonates() && !pass.spec.deleter) {
    throw UsageError(
        format("the controller {} makes children by label as a ServiceAccount, but would delete them with "
               "its own rights: add .deletes_as(...)",
               pass.spec.name));
  }
  const bool untyped = &kind.type == &type_of<Object>();
  if (owner == Owner::none || (owner != Owner::label && !untyped)) return;
  if (!pass.spec.may_have_children()) {
    throw UsageError(format("the controller {} makes children without declaring any: add .owns<T>() or .finalize()",
                            pass.spec.name));
  }
  bool is_urgent = false;
  if (untyped) {
    const std::string name = kind.resource.api_version() + "/" + kind.resource.kind;
    // The kinds of existing children can wait for the end of the pass, and be stored in one write.
    is_urgent = notes_of(pass)[kinds_annotation(pass.spec.name)].insert(name).second && !exists;
  }
  if (owner == Owner::label) is_urgent |= want_children_finalizer(pass);
  // It stays so until it is stored, also if the reconciler catches a failure and goes on.
  pass.own.is_overdue |= is_urgent;
  if (pass.own.is_overdue && !store_own_metadata(pass, pass.own_client())) throw_owner_gone(pass);
  pass.own.is_overdue = false;
}

RecordPtr update_marks(AccessState& gateway, const Resource& resource, const RecordPtr& child, Owner owner) {
  Json changes = changes_to_marks(parent_of(gateway.pass), resource, metadata_in(*child), owner);
  return changes.is_null() ? child : patch_metadata_of(gateway.client, resource, *child, std::move(changes));
}

}  // namespace skeg::detail
