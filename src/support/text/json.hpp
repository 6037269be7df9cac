#pragma once

#include <string>
#include <string_view>

#include <skeg/model/json.hpp>

namespace skeg::detail {

/// A member of what may not be an object, or null. The name may hold dots, as a label's does.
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

/// Compact JSON in which bytes that are not UTF-8 become U+FFFD, for what must be sent or shown whatever it holds.
std::string json_text(const Json& value);

/// `text` in quotes and on one line, as JSON has it.
std::string json_quoted(std::string_view text);

}  // namespace skeg::detail
