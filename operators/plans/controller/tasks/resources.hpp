#pragma once

#include <vector>

#include "plans/controller/tasks/task.hpp"

namespace skeg::plans {

/// Whether an object that the task has already written in this run is written again.
enum class Rewrite { no, yes };

/// Brings a rendered object to an API version that exists, and gives its kind if the server serves that.
std::optional<Resource> resolve_kind(const Run& run, Json& object);

/// Decorates and writes the objects, in order. Done when all are healthy.
Waiting apply_objects(const TaskRun& task, std::vector<Json> objects, Rewrite rewrite = Rewrite::no);

/// Deletes those of the objects that are the Instance's, and first whatever they own. Done when all those are gone.
Waiting delete_objects(const TaskRun& task, std::vector<Json> objects);

}  // namespace skeg::plans
