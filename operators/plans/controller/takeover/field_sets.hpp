#pragma once

// The `fieldsV1` of `managedFields`: a tree whose keys are "f:NAME" for a field, "k:{KEYS}" or "v:VALUE" for an item of
// a list, and "." for the parent itself.

#include <skeg/model/json.hpp>

namespace skeg::plans {

bool owns_annotation(const Json& fields, const char* name);

/// The part of `fields` that `value` sets.
Json fields_present_in(const Json& fields, const Json& value);

/// A merge patch for `live` that sets `value`, and removes those of `fields` that it lacks.
Json with_removals(Json value, const Json& fields, const Json& live);

}  // namespace skeg::plans
