#pragma once

#include <string>
#include <vector>

#include <skeg/model/json.hpp>

#include "plans/api/names.hpp"
#include "plans/api/types.hpp"

namespace skeg::plans {

inline constexpr const char* run_annotation = "kudo.dev/last-plan-execution-uid";
inline constexpr const char* task_annotation = "skeg.dev/task";
inline constexpr const char* hash_annotation = "kudo.dev/dependencies-hash";
/// KUDO's copy of what it applied. It is read when an object is taken over, and never written.
inline constexpr const char* last_applied_annotation = "kudo.dev/last-applied-configuration";

/// Whom an object is made for, and by which step of which run.
struct Origin {
  const ObjectMeta& instance;
  const OperatorVersionSpec& version;
  const Place& place;
  const std::string& run_uid;
};

/// Where a workload keeps its Pod template, as in "spec.template"; null for other kinds.
const char* pod_template_path(const Json& object);

/// Adds the labels, annotations and namespace. Throws `Json::exception` for a field of the wrong type.
void decorate(Json& object, bool namespaced, const Origin& origin);

/// JSON pointers to what decorating and hashing add in places that cannot be changed once the object exists.
std::vector<std::string> fixed_decorations(const Json& object);

}  // namespace skeg::plans
