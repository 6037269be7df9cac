#include "control/ownership.hpp"

#include <algorithm>

#include "control/marks.hpp"
#include "control/own_metadata.hpp"
#include "model/json_walk.hpp"

namespace skeg::detail {
namespace {

[[noreturn]] void throw_owner_gone(const PassState& pass) {
  throw Cancelled(describe(pass.resource(), pass.key()) + " has been deleted");
}

std::string maker_of(const Record& child) { return metadata_in(child).annotations[controller_annotation]; }

const Client& own_client(const PassState& pass) { return pass.gateways.front().client; }

}  // namespace

void mark_as_child(const PassState& pass, const Resource& resource, const Key& key, Owner owner, Json& metadata) {
  metadata["annotations"][controller_annotation] = pass.spec.name;
  if (owner == Owner::label) metadata["labels"][owner_label] = pass.record->uid;
  if (owner != Owner::reference) return;
  if (pass.resource().namespaced && key.namespace_ != pass.key().namespace_) {
    throw UsageError(
        format("{} is outside the namespace of its owner {}, so it cannot refer to it: use "
               "{{.owner = skeg::Owner::label}}",
               describe(resource, key), describe(pass.resource(), pass.key())));
  }
  Json& references = metadata["ownerReferences"];
  const auto place = std::find_if(references.begin(), references.end(),
                                  [&](const Json& other) { return member(other, "uid") == pass.record->uid; });
  Json& reference = place != references.end() ? *place : references.emplace_back();
  reference = Json::object_t{{"apiVersion", pass.resource().api_version()},
                             {"kind", pass.resource().kind},
                             {"name", pass.key().name},
                             {"uid", pass.record->uid},
                             {"controller", true},
                             {"blockOwnerDeletion", true}};
}

bool made_by_controller(const PassState& pass, const Record& child) { return maker_of(child) == pass.spec.name; }

bool check_ownership(const PassState& pass, const Resource& resource, const Record& existing,
                     const ChildOptions& options) {
  const std::string_view owner = existing.owner_uid();
  if (owner == pass.record->uid) {
    // On a kind of our own, an unmarked child was made through `client()` or by the operator that this one replaces.
    const std::string maker = maker_of(existing);
    if (maker == pass.spec.name || (maker.empty() && pass.spec.is_own_kind())) return true;
    if (options.adopt) return false;
    throw OwnershipError(
        format("{} exists already, made by another controller of its owner", describe(resource, existing.key)));
  }
  if (owner.empty() && options.owner == Owner::none && made_by_controller(pass, existing)) return true;
  if (owner.empty() && options.adopt) return false;

  std::string holder = owner.empty() ? "was not made for " + describe(pass.resource(), pass.key()) +
                                           ": delete it, or let the controller adopt it"
                                     : "belongs to the object with the UID " + std::string(owner);
  for (const OwnerReference& reference : metadata_in(existing).ownerReferences) {
    if (reference.uid == owner)
      holder = format("belongs to {} {} with the UID {}", reference.kind, reference.name, owner);
  }
  throw OwnershipError(format("{} exists already and {}", describe(resource, existing.key), holder));
}

void prepare_owner(Gateway& gateway, const KindInfo& child, Owner owner) {
  PassState& pass = gateway.pass;
  if (owner == Owner::label && gateway.live && !pass.spec.deleter) {
    throw UsageError(
        format("the controller {} makes children by label as a ServiceAccount, but would delete them with "
               "its own rights: add .deletes_as(...)",
               pass.spec.name));
  }
  const bool untyped = &child.type == &type_of<Object>();
  if (owner == Owner::none || (owner == Owner::reference && !untyped)) return;
  if (!pass.spec.may_have_children()) {
    throw UsageError(format("the controller {} makes children without declaring any: add .owns<T>() or .finalize()",
                            pass.spec.name));
  }
  if (untyped) record_child_kind(pass, own_client(pass), child.resource);
  if (owner == Owner::label && !add_finalizers(pass, own_client(pass), {children_finalizer(pass.spec.name)})) {
    throw_owner_gone(pass);
  }
}

void confirm_owner(PassState& pass, bool live) {
  const RecordPtr owner = live ? pass.refresh(own_client(pass)) : pass.newest();
  if (!owner || (owner->deleting && !pass.record->deleting)) throw_owner_gone(pass);
}

}  // namespace skeg::detail
