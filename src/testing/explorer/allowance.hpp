#pragma once

#include <set>
#include <string>
#include <vector>

#include "testing/explorer/comparison.hpp"

namespace skeg::detail {

/// How a correct operator's state may differ from the clean run's after a fault by hand.
struct Allowance {
  /// The UID of a child that was deleted. What was generated in it is lost, and other values may follow from that.
  std::string deleted{};
  /// Resources of owners that were made anew. Their status has lost its history, and their cleanup has run.
  std::set<std::string> recreated{};
  /// The UIDs of the children whose generated values must outlive such an owner.
  std::vector<std::string> lasting{};
};

/// Lets `comparison` accept new values in place of those that may be generated anew. It has seen `before`.
void allow_new_values(const Allowance& allowance, const EndState& before, Comparison& comparison);

/// The part of a state that must still match.
EndState without_allowed(const Allowance& allowance, EndState state);

}  // namespace skeg::detail
