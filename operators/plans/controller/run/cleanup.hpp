#pragma once

// Deleting a namespace deletes an Instance's OperatorVersion and the copy of it too, in no fixed order. So the
// Instance's own status holds what its cleanup plan needs.

#include <optional>
#include <string>

#include "plans/controller/run/instance_pass.hpp"

namespace skeg::plans {

/// For `Accepted::cleanup`. Empty if the version has no cleanup plan, or one that is too large for a status.
std::string cleanup_text(const OperatorVersionSpec& version);

/// A version that has only the cleanup plan, if that was stored.
std::optional<OperatorVersionSpec> cleanup_copy(const Accepted& accepted);

/// Says that the cleanup plan cannot run and what is left behind, and lets the Instance go.
Outcome abandon_cleanup(const InstancePass& pass, const std::string& cause);

}  // namespace skeg::plans
