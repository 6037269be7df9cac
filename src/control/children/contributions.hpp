#pragma once

#include "control/children/writing.hpp"

// Fields that a pass sets on objects that are not its children. Each call for one object in a pass has a field manager
// of its own, so that it withdraws only what the same call set before.
namespace skeg::detail {

/// The object as it is afterwards, or null if it does not exist.
RecordPtr contribute_fields(const Writing& writing, const KindInfo& kind, Json partial);

/// Withdraws what earlier passes set by calls beyond those that this one made for the same object.
void withdraw_surplus_contributions(const Handled& handled, Memory& memory);

}  // namespace skeg::detail
