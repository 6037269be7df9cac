#pragma once

#include <functional>
#include <string>

#include <skeg/model/json.hpp>

// The `fieldsV1` of `managedFields`: a tree whose keys are "f:NAME" for a field, "k:{KEYS}" or "v:VALUE" for an item of
// a list, and "." for the parent itself. Null stands for no fields. No I/O.
namespace skeg::detail {

/// Whether the entry is this manager's, from an apply to the object itself.
bool is_apply_by(const Json& entry, const std::string& manager);

/// The fields of the chosen entries of an object's `managedFields` together, leaving out those of subresources.
Json fields_of(const Json& object, const std::function<bool(const Json& entry)>& chosen);

/// Whether a value is in the set with nothing below it, as a scalar or an atomic list or map is.
inline bool is_owned_whole(const Json& fields) { return fields.is_object() && fields.empty(); }

/// The key that an item has, or would have, among the fields of its list. Empty if they show no keyed list.
std::string item_key(const Json& fields, const Json& item);

/// The part of `fields` that `value` sets.
Json fields_set_by(const Json& value, const Json& fields);

}  // namespace skeg::detail
