#pragma once

#include <optional>

#include "control/pass/pass_state.hpp"
#include "control/status/merge.hpp"

namespace skeg::detail {

/// Stores what the pass changed in the status, with the fields and conditions that the runtime fills in. Sends nothing
/// if that is what is stored. `original` is the status that the pass began with, or null if it could not be decoded.
void store_status(PassState& pass, const Client& client, const void* original, const StatusEdit::Progress& progress);

}  // namespace skeg::detail
