#pragma once

#include <functional>

#include "control/pass/pass_state.hpp"

// All the children of the object being reconciled, whether the pass names them or not.
namespace skeg::detail {

/// The kinds of which the object has had children as `Object`, and that the server still serves.
std::vector<Resource> untyped_child_kinds(const AccessState& gateway);

/// Its children of one kind as cached, in key order. It has none while it is orphaning them.
std::vector<RecordPtr> children_in(AccessState& gateway, const Binding& binding);

/// Deletes the children that this controller made for the object and that the pass did not keep.
void prune_children(AccessState& gateway);

/// Deletes the children that are tied by label, and returns how many still exist.
std::size_t remove_labelled_children(AccessState& gateway);

/// Updates the ties and marks of the children that the pass has not written. Those of kinds that are not declared go
/// through the gateway that `writer` gives. After a pass that `is_whole`, the Jobs among them may expire.
void mend_marks(AccessState& reader, const std::function<AccessState&()>& writer, bool is_whole);

}  // namespace skeg::detail
