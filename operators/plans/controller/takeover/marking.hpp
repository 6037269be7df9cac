#pragma once

#include "plans/controller/run/instance_pass.hpp"

namespace skeg::plans {

/// Gives the objects of the Instance's past runs their marks, which they lack after an upgrade and are outdated after
/// a restore. No plan may ever write them again, so the version's tasks are rendered to learn their names.
void mark_earlier_objects(const InstancePass& pass, const OperatorVersionSpec& version);

}  // namespace skeg::plans
