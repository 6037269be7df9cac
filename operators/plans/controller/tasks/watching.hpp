#pragma once

// What the operator caches whole. Of the other kinds that packages use it keeps only metadata.

#include <string>
#include <vector>

#include <skeg/control/controller.hpp>

#include "plans/controller/tasks/task.hpp"

namespace skeg::plans {

/// Caches the workloads and CRDs that plans made.
void declare_watched_kinds(Controller<Instance>& controller);

/// Whether some plan has made a CRD for the object's kind and version, which the server may be about to serve.
bool is_defined_by_a_plan(PassBase& pass, const Json& object);

/// The complaints about an Instance's workloads and Pods.
std::vector<std::string> workload_complaints(PassBase& pass, const std::string& instance);

bool is_in_dying_namespace(PassBase& pass, const Instance& instance);

}  // namespace skeg::plans
