#pragma once

// What neither the OpenAPI documents nor the protobuf descriptors say about the built-in types.

#include <optional>
#include <string_view>

namespace skeg::generator {

/// The C++ type that skeg already has for a schema, given as "meta.v1.ObjectMeta".
std::optional<std::string_view> provided_type(std::string_view schema);

/// How protobuf carries a value of a schema. Only those that become `skeg::Json` are not plain.
std::string_view encoding_of(std::string_view schema);

/// Whether the server treats "" differently from unset in a member, given as "core.v1.PodSpec.hostname".
bool empty_string_has_meaning(std::string_view member);

/// Whether JSON leaves a member out at zero although its schema has a default, which otherwise says the opposite.
bool omits_default_zero(std::string_view member);

/// Whether a struct under this name is a plain member even where the server could tell absent from empty.
bool is_always_plain(std::string_view wire_name);

}  // namespace skeg::generator
