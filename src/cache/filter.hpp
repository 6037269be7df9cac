#pragma once

#include <optional>
#include <string>

#include <skeg/model/selector.hpp>

#include "cache/record.hpp"

namespace skeg::detail {

/// Picks records out of a store.
struct Filter {
  std::string namespace_{};          ///< Empty for all.
  std::optional<IndexEntry> term{};  ///< What an index narrows the search by.
  Selector labels{};

  /// A label selector, narrowed by its equalities.
  static Filter by_labels(std::string namespace_, Selector labels);
  /// By the owner's UID, or by its name as a child's mark has it.
  static Filter by_owner(std::string owner);
  static Filter by_index(std::string index, std::string value);

  /// For people: "in shop with labels app=web".
  std::string str() const;
};

}  // namespace skeg::detail
