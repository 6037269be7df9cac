#pragma once

#include <skeg/control/access.hpp>

#include "control/pass_state.hpp"

// What makes an object the child of the one being reconciled.
namespace skeg::detail {

/// Adds the owner reference or label, and the controller's name, to a child's metadata.
void mark_as_child(const PassState& pass, const Resource& resource, const Key& key, Owner owner, Json& metadata);

/// Whether the child carries this controller's name.
bool made_by_controller(const PassState& pass, const Record& child);

/// True if the existing object is ours, false if it may be adopted. Throws `OwnershipError` otherwise.
bool check_ownership(const PassState& pass, const Resource& resource, const Record& existing,
                     const ChildOptions& options);

/// Stores on the owner what is needed to find the child again. Call it before the child is written.
void prepare_owner(Gateway& gateway, const KindInfo& child, Owner owner);

/// Throws `Cancelled` if the owner is gone, or its deletion began during the pass. With `live` the server is asked.
void confirm_owner(PassState& pass, bool live);

}  // namespace skeg::detail
