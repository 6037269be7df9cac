#pragma once

#include <optional>

#include "plans/controller/run/instance_pass.hpp"

namespace skeg::plans {

/// How a pass ends if the Instance's plans have nobody's rights; nothing if they have. Its objects are left alone.
std::optional<Outcome> wait_for_account(const InstancePass& pass);

/// Deletes the account that `kubectl kudo` made. An owner reference would not do: the account must outlast the cleanup
/// of the Instance and of its children, and has a ClusterRole.
Outcome release_account(const InstancePass& pass);

}  // namespace skeg::plans
