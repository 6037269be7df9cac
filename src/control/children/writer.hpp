#pragma once

#include <functional>

#include <skeg/control/access.hpp>

#include "control/pass_state.hpp"

// The writes of `Access`. Each returns the object as it is afterwards.
namespace skeg::detail {

RecordPtr apply_child(Gateway& gateway, const KindInfo& kind, Json child, const ChildOptions& options);

RecordPtr create_child_once(Gateway& gateway, const KindInfo& kind, const Key& name, const std::function<Json()>& make,
                            const ChildOptions& options);

/// Null if the object does not exist.
RecordPtr contribute_fields(Gateway& gateway, const KindInfo& kind, Json partial);

}  // namespace skeg::detail
