#pragma once

#include <string>
#include <string_view>

#include <skeg/model/detail/descriptor.hpp>
#include <skeg/model/meta.hpp>

// What a cache does with the bytes of an object without knowing its type. Both throw `ParseError`.

namespace skeg::detail {

/// The object's metadata without `managedFields`, whatever the rest of the object holds.
ObjectMeta read_metadata(Format format, std::string_view bytes);

/// The same object without `metadata.managedFields`.
std::string strip_managed_fields(Format format, std::string_view bytes);

}  // namespace skeg::detail
