#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include <skeg/control/declarations.hpp>
#include <skeg/host/options.hpp>
#include <skeg/model/json.hpp>

#include "host/operator_spec.hpp"

namespace skeg::detail {

/// Stands for each namespace that `--watch-namespace-selector` chooses.
inline const std::string selected_namespaces = "*";

/// Throws `UsageError` for a choice of namespaces that cannot work.
void check_watched_namespaces(const OperatorOptions& options);

/// What a ServiceAccount may do, and where. The empty namespace stands for the whole cluster.
class Rights {
 public:
  /// In each of `namespaces`; in the whole cluster if there are none, or if the permission says so.
  void grant(const std::vector<std::string>& namespaces, const Permission& permission);

  /// The RBAC rules of each namespace that needs any, in a fixed order, without what a wider rule already gives.
  std::map<std::string, Json> rules() const;

 private:
  struct Right {
    std::string namespace_{};
    std::string group{};
    std::string resource{};
    std::string name{};  ///< Empty for all objects.
    std::string verb{};

    friend auto operator<=>(const Right&, const Right&) = default;
  };

  bool is_implied(const Right& right) const;

  std::set<Right> rights_;
};

/// The name of an installation's roles and bindings. Those of two namespaces must not replace each other.
inline std::string role_name_of(const std::string& operator_name, const std::string& home) {
  return operator_name + "." + home;
}

/// That of the ClusterRole for the selected namespaces, and of its RoleBinding in each.
inline std::string selected_role_name_of(const std::string& operator_name, const std::string& home) {
  return role_name_of(operator_name, home) + ".selected";
}

/// Whether the rights of the controller let it put finalizers on its objects.
bool may_add_finalizers(const ControllerSpec& controller);

/// The rights that the runtime uses for these declarations and options, apart from those for webhooks and for the
/// protection of its roles.
Rights rights_of(const OperatorSpec& spec, const OperatorOptions& options);

}  // namespace skeg::detail
