#pragma once

#include "control/pass/primary.hpp"

namespace skeg::detail {

/// Moves the fields of whoever gave the child its owner reference to this controller's field manager, so that an apply
/// of `body` removes those that it lacks. Returns the child as it then is. Throws an `ApiError` that `is_outdated` if
/// `current` is not the stored version.
RecordPtr inherit_fields(const Client& client, const Primary& owner, const Resource& resource, const RecordPtr& current,
                         Json body);

}  // namespace skeg::detail
