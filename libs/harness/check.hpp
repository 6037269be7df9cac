#pragma once

#include <string>
#include <vector>

#include "harness/objects.hpp"

namespace skeg::harness {

/// Checks once a second until one round meets every expectation. If the time runs out first, gives the failures of
/// the last round. Throws `Cancelled`.
std::vector<std::string> await_expectations(const Expectations& expected, const Scope& scope, const Shell& shell,
                                            Duration timeout, const Log& log);

}  // namespace skeg::harness
