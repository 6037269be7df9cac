#pragma once

#include <functional>

#include <skeg/control/access.hpp>

#include "control/children/writing.hpp"

// The one way in which children are written. Each call claims the live object (claim.hpp); an apply then makes the body
// fit (normalise.hpp), compares (applier.hpp), and sends and recovers (sender.hpp).
namespace skeg::detail {

/// These two return the child as it is afterwards.
RecordPtr apply_child(const Writing& writing, const KindInfo& kind, Json child, const ChildOptions& options);

RecordPtr create_child_once(const Writing& writing, const KindInfo& kind, const Key& name,
                            const std::function<Json()>& make, const ChildOptions& options);

/// Whether it is gone.
bool remove_child(const Writing& writing, const KindInfo& kind, const Key& name, const ChildOptions& options,
                  Propagation propagation);

}  // namespace skeg::detail
