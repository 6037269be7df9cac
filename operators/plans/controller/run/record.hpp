#pragma once

// A backup tool restores an Instance without its status, and a plan that ran again might undo what the restore brought
// back. So an idle Instance has a record of its runs in an annotation. Anyone who may edit the Instance can write that,
// so it never says what a plan does.

#include "plans/controller/run/instance_pass.hpp"

namespace skeg::plans {

void keep_record(const InstancePass& pass);

/// Whether the Instance has a record, and not one from before a restore.
bool has_own_record(const Instance& instance);

/// For an Instance with a record and no status. If its objects are there it goes on from the record. Otherwise it was
/// made from an exported manifest, and the record is removed so that it is installed.
Outcome resume_from_record(const InstancePass& pass);

}  // namespace skeg::plans
