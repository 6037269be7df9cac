#pragma once

#include "control/pass_state.hpp"

namespace skeg::detail {

/// The kinds of which the object has had children as `Object`, and that the server still serves.
std::vector<Resource> untyped_child_kinds(const Gateway& gateway);

/// Deletes the children that this controller made for the object and that the pass did not keep.
void prune_children(Gateway& gateway);

/// Deletes the children that are tied by label, and returns how many still exist.
std::size_t remove_labelled_children(Gateway& gateway);

}  // namespace skeg::detail
