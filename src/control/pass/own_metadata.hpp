#pragma once

#include <string>
#include <vector>

#include "control/pass/primary.hpp"

// Edits to the metadata of the object being reconciled. Each is a patch guarded by the version, so that it can neither
// undo someone else's change nor reach a successor. An apply would erase what earlier applies set.
namespace skeg::detail {

bool holds_our_finalizer(const ControllerSpec& spec, const std::vector<std::string>& finalizers);

/// Stores what `primary.own` asks for and the object lacks, in one write. Returns the object as it then is, or null if
/// it is gone or its deletion has begun.
RecordPtr store_own_metadata(Primary& primary, const Client& client);

void remove_finalizer(Primary& primary, const Client& client, const std::string& name);

/// For an object outside the selection: whether this deployment had finalizers on it that it did not remove itself, as
/// when `kubectl replace` drops them and deselects the object in one step.
bool has_lost_finalizers(Primary& primary);

/// Whether no other deployment of the controller has selected the object since this one.
bool was_selected_here(const Primary& primary);

}  // namespace skeg::detail
