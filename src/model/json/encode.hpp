#pragma once

#include <skeg/model/detail/descriptor.hpp>

namespace skeg::detail {

/// Whether a value says nothing: it is unset, has no items, or is a struct with no member to send. Numbers and
/// booleans always say something.
bool is_empty_value(const Type& type, const void* value);

}  // namespace skeg::detail
