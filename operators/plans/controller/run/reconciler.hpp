#pragma once

#include <skeg/control/outcome.hpp>

#include "plans/controller/run/instance_pass.hpp"

namespace skeg::plans {

/// One pass over an Instance, also over one that is being deleted.
///
/// `spec.planExecution` says which run is wanted, and the status how far it has come and what it works from. A spec
/// that differs from the latter while no run is wanted was not judged by the webhook, so it is judged here.
Outcome reconcile_instance(const InstancePass& pass);

}  // namespace skeg::plans
