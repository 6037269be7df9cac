#pragma once

#include <map>
#include <string>
#include <vector>

#include <skeg/host/operator.hpp>

#include "testing/explorer/ledger.hpp"

namespace skeg::detail {

/// The full names of the resources that an operator controls, and whether it also defines each.
using ControlledKinds = std::map<std::string, bool>;

ControlledKinds controlled_kinds(const Operator& op);

/// A settled run's objects by their roles, each list in the order of first writes.
struct Census {
  /// What a backup would hold: all that the run created at home, but for Namespaces and CRDs.
  std::vector<LedgerObject> all{};
  /// Made by the scenario, of a kind that the operator controls.
  std::vector<LedgerObject> owners{};
  /// Made by the operator, with an owner reference or skeg's marks.
  std::vector<LedgerObject> children{};
  /// Those children whose copies would not be objects for the operator to reconcile.
  std::vector<LedgerObject> copiable{};
  /// Whether something is being deleted. Such an object is neither an owner nor a child.
  bool has_terminating = false;

  /// The children of one resource. A fault names one by its place here.
  std::vector<LedgerObject> children_of(const std::string& resource) const;
};

Census take_census(std::vector<LedgerObject> objects, const ControlledKinds& controlled);

/// The object with the same cluster, resource and key, or null.
const LedgerObject* find_namesake(const std::vector<LedgerObject>& objects, const LedgerObject& object);

}  // namespace skeg::detail
