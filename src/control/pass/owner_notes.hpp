#pragma once

#include <string>

#include "control/pass/primary.hpp"

// What the runtime must remember of an owner, such as the kinds of its children, is stored twice. An annotation
// survives a backup, but not `kubectl replace`. An entry of `managedFields` survives that: it claims fields that the
// object does not have, and the server takes a claim away only when such a field is removed.
//
// The entry also claims the finalizer `orphan`. The garbage collector removes that one within moments of an orphaning
// delete, and the lost claim is then the only trace of what was asked for.
namespace skeg::detail {

/// What the object's two records hold together, for the pass to change. `store_own_metadata` stores it.
OwnerNotes& notes_of(Primary& primary);

/// The members of `metadata` that make both records of the object current; null if they are. May read it live. An
/// object that `holds_finalizer` gets an entry in any case. A `selection` replaces the one in it, and an empty one
/// removes it.
Json changes_to_notes(Primary& primary, const Client& client, const Record& record, const ObjectMeta& metadata,
                      bool holds_finalizer, const std::optional<std::string>& selection);

/// The selection in the entry, or "".
const std::string& noted_selection(Primary& primary);

/// Whether the object is being deleted in a way that asks for its children to stay.
bool is_orphaning(Primary& primary);

}  // namespace skeg::detail
