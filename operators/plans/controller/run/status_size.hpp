#pragma once

// Keeps an Instance's status small enough to be stored with it.

#include <string>

#include "plans/controller/run/instance_pass.hpp"

namespace skeg::plans {

/// Why the status might not fit at some point of a run of the requested plan; or "".
std::string lack_of_room_for_run(const InstancePass& pass, const OperatorVersionSpec& version,
                                 const Accepted& accepted);

/// Leaves out as much as it must: first the phases of other plans than the latest, then the messages of that one's
/// steps but for the leading one. Throws `Refusal` if that is not enough.
void fit_status(const InstancePass& pass);

}  // namespace skeg::plans
