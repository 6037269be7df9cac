#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include <skeg/client/client.hpp>

#include "plans/package/package.hpp"

namespace skeg::plans::cli {

inline constexpr const char* rbac_group = "rbac.authorization.k8s.io";
inline constexpr const char* rbac_api = "rbac.authorization.k8s.io/v1";

/// RBAC rules, each with what makes it reach beyond the namespace, or "" if it does not.
using Rules = std::map<Json, std::string>;

/// What an Instance's plans need.
struct Needs {
  Rules in_namespace{};
  Rules in_cluster{};
  std::vector<std::pair<std::string, Key>>
      children{};        ///< The Instances that share them, with their versions. Parents come first.
  std::string digest{};  ///< Of all the versions that they were worked out from.
};

Json rule_for(const std::string& group, const std::string& resource, const std::vector<std::string>& verbs,
              const std::string& name = {});

/// Of what a version says about the objects that it writes.
std::string digest_of(const OperatorVersionSpec& version);

/// Renders every plan of the Instance and of its children. Their versions come from `packages`, or else from the
/// cluster. A task that cannot be rendered or names an unknown kind adds nothing, as it could not run either.
Needs needs_of(const Client& client, const Instance& instance, const std::vector<Package>& packages);

}  // namespace skeg::plans::cli
