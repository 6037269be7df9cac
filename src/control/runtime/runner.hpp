#pragma once

#include <stop_token>

#include "control/pass/pass_state.hpp"

namespace skeg::detail {

/// Runs one pass from start to end: finalizers, the reconciler or the cleanup, pruning and the status. Fills in the
/// report, and never throws. When `expired` fires, the reconciler's requests fail but its status is still stored.
Ending run_pass(PassState& pass, const std::stop_token& expired);

}  // namespace skeg::detail
