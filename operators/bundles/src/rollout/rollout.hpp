#pragma once

#include <string>
#include <vector>

#include <skeg/control/pass.hpp>

#include "bundles/src/failure.hpp"
#include "bundles/src/graph.hpp"
#include "tenancy/memory.hpp"

namespace skeg::bundles {

/// Where a pass left one entry.
struct EntryState {
  enum class Phase { unknown, blocked, in_progress, ready, failed };

  Phase phase = Phase::unknown;
  std::string message{};  ///< Free of the values of Secrets.
  Failure::Class failure{};
};

struct Rollout {
  std::vector<EntryState> entries{};  ///< In the order of the spec.
  bool outdated = false;              ///< The pass overtook one of its own reads, so this is nothing to report.
};

/// Applies each entry whose dependencies are ready. The objects are read and written through `account` alone,
/// whose name is empty if it is the operator's. Throws `Postponed`.
Rollout roll_out(const Bundle& bundle, const Graph& graph, PassBase& pass, const Access& account,
                 const std::string& account_name, tenancy::Allowance& allowance);

}  // namespace skeg::bundles
