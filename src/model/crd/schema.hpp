#pragma once

#include <skeg/model/detail/descriptor.hpp>
#include <skeg/model/json.hpp>

namespace skeg::detail {

/// The structural OpenAPI schema of a user's kind. Throws `UsageError`, naming the field, for a rule that cannot work.
Json kind_schema(const Type& type);

}  // namespace skeg::detail
