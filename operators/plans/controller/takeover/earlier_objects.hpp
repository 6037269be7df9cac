#pragma once

// Objects that KUDO made, or a restore, or a release of skeg-plans that did not mark them.

#include <string>

#include <skeg/client/client.hpp>

#include "plans/controller/tasks/task.hpp"

namespace skeg::plans {

/// The labels of a cluster-scoped object do not say which namespace's Instance made it, but the UID of its run may.
bool is_of_own_run(const Instance& instance, const ObjectMeta& object);

/// Whether an object that has no marks and no controller was made for the run's Instance, by a plan or from a claim
/// template.
bool is_earlier_object(const Run& run, const ObjectMeta& object);

/// An apply removes only what the same manager applied, so the fields that plans wrote in other ways become ours.
/// `objects` is a client for the kind of an object that is ours.
void take_over_fields(const Client& objects, const std::string& name);

/// A restore that drops `managedFields` owns every field, so one that the next run drops would stay. This makes ours
/// again those that the last run's template gives.
void reclaim_restored_fields(const Client& objects, Json rendered);

}  // namespace skeg::plans
