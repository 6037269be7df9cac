#pragma once

#include <string>
#include <string_view>

#include <skeg/model/json.hpp>

// One step by an exact name, which may hold dots as a label's does. <skeg/model/json_fields.hpp> reads paths.
namespace skeg::detail {

/// A member of what may not be an object, or null.
inline const Json& member(const Json& parent, std::string_view name) {
  static const Json& absent = *new Json();  // Threads may outlive the destructors of statics.
  const auto found = parent.find(name);
  return found == parent.end() ? absent : *found;
}

/// A string member, or empty.
inline std::string text_member(const Json& parent, std::string_view name) {
  const Json& value = member(parent, name);
  return value.is_string() ? value.get<std::string>() : std::string();
}

}  // namespace skeg::detail
