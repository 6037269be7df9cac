#pragma once

#include <vector>

#include "testing/explorer/census.hpp"
#include "testing/explorer/end_state.hpp"
#include "testing/explorer/faults/fault.hpp"

namespace skeg::detail {

/// The faults by hand that would show something in this settled state. It makes only dry runs.
std::vector<Opening> find_openings(const Ledger& ledger, const Census& census, const EndState& state);

}  // namespace skeg::detail
