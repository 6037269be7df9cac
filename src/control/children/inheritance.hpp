#pragma once

#include "control/pass/pass_state.hpp"

namespace skeg::detail {

/// Moves the fields of whoever gave the child its owner reference to this controller's field manager, so that an apply
/// of `body` removes those that it lacks. Returns the child as it then is. Throws an `ApiError` that `is_outdated` if
/// `current` is not the stored version.
RecordPtr inherit_fields(AccessState& gateway, const Resource& resource, const RecordPtr& current, Json body);

}  // namespace skeg::detail
