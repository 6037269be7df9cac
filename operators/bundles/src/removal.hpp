#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include <skeg/control/pass.hpp>

#include "bundles/src/failure.hpp"
#include "bundles/src/graph.hpp"
#include "bundles/src/kinds.hpp"
#include "bundles/src/takeover/smith_kinds.hpp"

namespace skeg::bundles {

/// An object of the Bundle.
struct Child {
  Resource resource{};
  ObjectMeta metadata{};
};

/// What came of deleting some children. One failure does not stop the rest.
struct Removal {
  std::optional<Failure> failure{};  ///< The first, unless that was a denial and a later one is not.
  bool complete = true;              ///< Each is gone or terminating.
};

/// Those that the account may read, ordered by group, version, kind and name.
std::vector<Child> children_of(const Bundle& bundle, PassBase& pass, const Access& account, SmithKinds& smith_kinds);

/// Those that no entry stands for.
std::vector<Child> unlisted(std::vector<Child> children, const Graph& graph);

/// Deletes each child once those among them that depend on it have gone. Their going wakes the pass. Those whose UIDs
/// are `spared` stay, and so do their dependencies.
Removal remove_in_order(const std::vector<Child>& children, const PassBase& pass, const Client& account,
                        const std::set<std::string>& spared = {});

/// The same for those whose deletion delay has run out. The others get their stamp and a timer.
Removal prune(const std::vector<Child>& children, PassBase& pass, const Client& account);

/// For a Bundle that is being deleted with `--cascade=orphan`. The garbage collector takes away only the references to
/// the Bundle, so each object would then go with its dependencies. This removes the references among them.
void untangle_orphans(const Bundle& bundle, PassBase& pass, const Access& account);

/// For an object that is listed again, so that its delay starts afresh next time. `objects` is a view of its kind.
void withdraw_deletion_stamp(const Client& objects, const ObjectMeta& metadata);

}  // namespace skeg::bundles
