#pragma once

#include <skeg/model/json.hpp>

namespace skeg::detail {

/// The merge patch (RFC 7386) that turns the object `from` into `to`; `{}` if they are equal. A merge patch cannot
/// set a member to null, so a member that becomes null is removed.
Json merge_diff(const Json& from, const Json& to);

/// The JSON patch (RFC 6902) that turns `from` into `to`, touching only what differs; `[]` if they are equal.
Json json_patch_diff(const Json& from, const Json& to);

}  // namespace skeg::detail
