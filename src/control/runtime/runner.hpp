#pragma once

#include <exception>

#include "control/runtime/pass_state.hpp"

namespace skeg::detail {

struct PassResult {
  Ending ending{};
  std::exception_ptr failure{};  ///< The first exception.
};

/// Runs one pass, from the finalizers through the reconciler to the status, and completes its report.
PassResult run_pass(const ControllerContext& controller, const Job& job, const Clock& clock, PassReport& report);

}  // namespace skeg::detail
