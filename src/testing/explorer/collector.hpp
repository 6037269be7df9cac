#pragma once

#include <set>
#include <string>
#include <vector>

#include "testing/explorer/ledger.hpp"

namespace skeg::detail {

/// One step of what the garbage collector would do to these objects: in the background, in the foreground or by
/// orphaning. `gone` has the UIDs of owners that no longer exist. False if there was nothing to do.
bool run_collector(const Client& admin, const std::vector<LedgerObject>& objects, const std::set<std::string>& gone);

}  // namespace skeg::detail
