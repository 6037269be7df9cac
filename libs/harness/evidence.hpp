#pragma once

// What helps to understand a failure. If it cannot be had, that is logged and changes no verdict.

#include <string>

#include "harness/objects.hpp"

namespace skeg::harness {

/// Logs the Events of the client's namespace, oldest first. `about` chooses those of objects with that name.
void log_events(const Client& client, const std::string& about, const Log& log);

void run_collector(const Collector& collector, const Scope& scope, const Shell& shell, Duration timeout,
                   const Log& log);

}  // namespace skeg::harness
