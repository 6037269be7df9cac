#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace skeg::detail {

/// The way from the root to the value at hand. Each step lives on the stack of a recursive walk, and becomes text only
/// for an error.
struct FieldPath {
  const FieldPath* parent{};
  std::string_view name{};
  std::size_t index = no_index;
  std::size_t depth{};

  static constexpr std::size_t no_index = static_cast<std::size_t>(-1);

  FieldPath member(std::string_view member_name) const { return {this, member_name, no_index, depth + 1}; }
  FieldPath item(std::size_t item_index) const { return {this, {}, item_index, depth + 1}; }

  /// "spec.ports[2].name: problem", on one line of bounded length; just the problem at the root.
  std::string message(std::string_view problem) const;
};

}  // namespace skeg::detail
