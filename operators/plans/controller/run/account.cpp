#include "plans/controller/run/account.hpp"

#include <algorithm>

#include "plans/api/names.hpp"
#include "plans/controller/admission/rules.hpp"
#include "plans/controller/objects/health.hpp"
#include "plans/controller/run/cleanup.hpp"
#include "plans/controller/tasks/watching.hpp"

namespace skeg::plans {
namespace {

/// Empty if the Instance has rights.
std::string lack_of_account(const InstancePass& pass) {
  if (!pass.instance.spec.serviceAccountName.empty()) return "";
  if (!pass.settings.accounts.has_rights("")) {
    return std::string(tenancy::no_account) + "; `kubectl kudo grant` makes an account";
  }
  // Its parent's next plan would give it that account. A reference can be forged, so it grants nothing.
  for (const OwnerReference& owner : pass.instance.metadata.ownerReferences) {
    const auto parent = owner.kind == "Instance" ? pass.pass.get<Instance>(owner.name) : std::nullopt;
    if (!parent || parent->metadata.uid != owner.uid) continue;
    const std::string& account = parent->spec.serviceAccountName;
    if (!account.empty() && account != pass.account()) {
      return "set spec.serviceAccountName, since its owner " + owner.name + " is confined to " + account;
    }
  }
  return "";
}

std::vector<Instance> descendants_with_account(const InstancePass& pass) {
  std::vector<Instance> found = pass.pass.list<Instance>();
  std::erase_if(found, [&](const Instance& other) {
    return other.metadata.uid == pass.instance.metadata.uid || other.spec.serviceAccountName != pass.account() ||
           std::ranges::count(other.metadata.ownerReferences, "Instance", &OwnerReference::kind) == 0;
  });
  return found;
}

/// The account may have no such object, or have lost its rights already.
void remove_if_allowed(const Client& account, const char* api_version, const char* kind, const Key& key,
                       const RemoveOptions& options = {}) try {
  account.of(account.resolve(api_version, kind)).remove(key, options);
} catch (const ApiError& error) {
  if (error.refusal() != ApiError::Refusal::denied) throw;
}

}  // namespace

std::optional<Outcome> wait_for_account(const InstancePass& pass) {
  const std::string lack = lack_of_account(pass);
  if (lack.empty()) return std::nullopt;
  if (pass.is_deleting()) {
    if (pass.pass.orphaning() || !has_started(pass.instance)) return done();
    if (is_in_dying_namespace(pass.pass, pass.instance)) return abandon_cleanup(pass, "it has no ServiceAccount");
  }
  const std::string message = "no plan can run: " + lack;
  pass.warn(reason::no_account, message);
  pass.set_ready("False", reason::no_account, message);
  return failed(reason::no_account, message);
}

Outcome release_account(const InstancePass& pass) {
  const ObjectMeta& instance = pass.instance.metadata;
  const std::string& name = pass.instance.spec.serviceAccountName;
  if (name.empty()) return done();
  const Client& own = pass.pass.client();
  std::optional<ObjectMeta> stored = own.of(own.resolve("v1", "ServiceAccount")).get_metadata(name);
  // Somebody may have given the Instance another account since.
  if (stored && stored->annotations[account_annotation] != instance.name) return done();

  const Client account = pass.access().client();
  if (const std::vector<Instance> descendants = descendants_with_account(pass); !descendants.empty()) {
    if (pass.pass.orphaning()) return done();
    for (const Instance& other : descendants) {
      const std::vector<OwnerReference>& owners = other.metadata.ownerReferences;
      if (owners.size() != 1 || owners[0].uid != instance.uid || !other.metadata.deletionTimestamp.empty()) continue;
      remove_if_allowed(account, "kudo.dev/v1beta1", "Instance", other.metadata.name,
                        {.resource_version = other.metadata.resourceVersion});
    }
    const std::string message =
        "the Instance " + descendants[0].metadata.name + " must go first, as it has the same account";
    pass.set_ready("Unknown", reason::in_progress, message);
    return waiting(reason::in_progress, message).retry_after(std::chrono::seconds{30});
  }
  constexpr const char* rbac = "rbac.authorization.k8s.io/v1";
  remove_if_allowed(account, rbac, "ClusterRole", cluster_role_name({instance.namespace_, name}));
  if (!stored) return done();
  remove_if_allowed(account, "v1", "ServiceAccount", name, {.uid = stored->uid});
  // The collector takes this and the Role too, unless a restore has dropped their references.
  remove_if_allowed(account, rbac, "RoleBinding", name);
  return done();
}

}  // namespace skeg::plans
