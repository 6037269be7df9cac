#pragma once

#include "plans/controller/run/instance_pass.hpp"

namespace skeg::plans {

/// Keeps a copy of the version, and notes its digest.
void pin_version(const InstancePass& pass, const OperatorVersionSpec& version, Accepted& accepted);

/// Records the start of the run that the spec asks for. The next pass acts on it. Throws `Refusal`.
Outcome begin_run(const InstancePass& pass, const OperatorVersionSpec& version, Accepted accepted);

/// Takes the run that the spec asks for as far as it can go now.
Outcome advance_run(const InstancePass& pass, PlanStatus& plan);

/// Gives their final status to the runs that the spec no longer asks for.
void conclude_runs(const InstancePass& pass);

}  // namespace skeg::plans
