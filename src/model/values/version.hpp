#pragma once

#include <algorithm>
#include <string_view>

namespace skeg::detail {

/// Resource versions of one resource are decimals of any width. An extension server may use other text, which can
/// only be compared for equality.
inline bool is_ordered(std::string_view version) {
  return !version.empty() && std::ranges::all_of(version, [](char c) { return c >= '0' && c <= '9'; });
}

/// Whether `a` is known to be older than `b`.
inline bool precedes(std::string_view a, std::string_view b) {
  return is_ordered(a) && is_ordered(b) && (a.size() != b.size() ? a.size() < b.size() : a < b);
}

/// Whether `cursor` is known to be at or past `version`.
inline bool has_reached(std::string_view cursor, std::string_view version) {
  return cursor == version || precedes(version, cursor);
}

}  // namespace skeg::detail
