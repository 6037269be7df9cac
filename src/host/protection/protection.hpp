#pragma once

#include <set>
#include <string>
#include <vector>

#include <skeg/control/declarations.hpp>
#include <skeg/model/meta.hpp>

#include "host/operator_spec.hpp"

// Deleting a namespace deletes its Roles and RoleBindings with everything else, so an operator would lose the rights
// that it needs to remove its finalizers there. It therefore protects that pair with a finalizer, as Kubernetes does a
// claim that is in use.
namespace skeg::detail {

inline const std::string protection_finalizer = "skeg.dev/role-protection";

/// A namespaced kind on which the operator may have finalizers.
struct FinalizedKind {
  Resource resource{};
  std::set<std::string> finalizers{};

  bool is_held(const std::vector<std::string>& object_finalizers) const;
};

/// Where the operator protects its Role and RoleBinding, and for which objects.
struct Protection {
  std::string role_name{};
  std::set<std::string> namespaces{};
  bool is_by_selector = false;         ///< The namespaces then come and go, and each has only a RoleBinding.
  std::vector<FinalizedKind> kinds{};  ///< Empty if there is nothing to protect.
};

/// For an operator that runs in the namespace `home`.
Protection protection_of(const OperatorSpec& spec, const std::string& home, const OperatorOptions& options);

/// For named namespaces they must be granted for the whole cluster: a right that came from the pair would go with the
/// first of the two.
std::vector<Permission> protection_permissions(const Protection& protection);

}  // namespace skeg::detail
