#pragma once

#include <optional>
#include <vector>

#include <skeg/control/access.hpp>

#include "bundles/src/bundle.hpp"
#include "bundles/src/rollout/config_hash.hpp"

namespace skeg::bundles {

/// What to apply for an entry, and how.
struct Wish {
  Object object{};
  ChildOptions options{.inherit_fields = true, .reset_status = true};
};

/// Completes a manifest whose placeholders are filled in: owners, namespace, and the rules for Deployments and
/// Services. `dependencies` are live objects. Throws `Failure` for one that a Bundle may not have.
Wish make_wish(Json manifest, const Bundle& bundle, const std::vector<const Json*>& dependencies,
               const std::optional<Object>& live, ConfigHasher& hasher);

}  // namespace skeg::bundles
