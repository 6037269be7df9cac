#include "plans/cli/account.hpp"

#include <algorithm>
#include <set>

#include <skeg/model/json_fields.hpp>

#include "plans/api/names.hpp"
#include "plans/cli/output.hpp"
#include "support/text/text.hpp"
#include "tenancy/review.hpp"

namespace skeg::plans::cli {
namespace {

/// On the Role: `Needs::digest` when somebody last chose to grant them.
constexpr const char* granted_for_annotation = "skeg.dev/plans-granted-for";

Client objects_of(const Client& client, const std::string& kind) {
  return client.of(client.resolve(kind == "ServiceAccount" ? "v1" : rbac_api, kind));
}

std::string summary_of(const Rules& rules) {
  std::set<std::string> names;
  for (const auto& [rule, cause] : rules) {
    for (const char* list : {"resources", "nonResourceURLs"}) {
      for (const Json& name : items_at(rule, list)) names.insert(name.is_string() ? name.get<std::string>() : "");
    }
  }
  return names.empty() ? "nothing" : detail::joined({names.begin(), names.end()}, ", ");
}

/// A ServiceAccount with a Role and perhaps a ClusterRole. The Role belongs to it, and each binding to its role.
class Account {
 public:
  Account(const Client& client, std::string name, std::string instance)
      : client_(client), key_(client.default_namespace(), std::move(name)), instance_(std::move(instance)) {}

  /// The part of `needs` that its roles lack.
  Needs lacking(Needs needs) const {
    for (const auto& [kind, rules] : {std::pair{"Role", &needs.in_namespace}, {"ClusterRole", &needs.in_cluster}}) {
      const Object role = rules->empty() ? Object{} : objects_of(client_, kind).get(name_of(kind)).value_or(Object{});
      for (const Json& held : items_at(role.fields, "rules")) rules->erase(held);
    }
    return needs;
  }

  std::string granted_for() const {
    return objects_of(client_, "Role")
        .get_metadata(key_.name)
        .value_or(ObjectMeta{})
        .annotations[granted_for_annotation];
  }

  void extend_roles(const Needs& needs) const {
    if (!needs.in_cluster.empty()) extend("ClusterRole", needs.in_cluster, needs.digest);
    extend("Role", needs.in_namespace, needs.digest);
  }

  void bind(const std::string& kind) const {
    if (objects_of(client_, kind + "Binding").get_metadata(name_of(kind))) return;
    const Json subject{{"kind", "ServiceAccount"}, {"name", key_.name}, {"namespace", key_.namespace_}};
    Object binding = blank(kind + "Binding", name_of(kind), objects_of(client_, kind).get(name_of(kind)));
    binding.fields = {{"roleRef", {{"kind", kind}, {"name", name_of(kind)}}}, {"subjects", Json::array({subject})}};
    client_.create(binding);
  }

  void withdraw(bool has_cluster_role) const try {
    objects_of(client_, "ServiceAccount").remove(key_.name);
    say("ServiceAccount " + key_.name + " deleted again");
    if (has_cluster_role) objects_of(client_, "ClusterRole").remove(name_of("ClusterRole"));
  } catch (const ApiError& error) {
    warn(error.what());
  }

 private:
  std::string name_of(const std::string& kind) const { return kind == "Role" ? key_.name : cluster_role_name(key_); }

  Object blank(const std::string& kind, const std::string& name, const std::optional<Object>& owner) const {
    Object object{.apiVersion = rbac_api,
                  .kind = kind,
                  .metadata = {.name = name, .annotations = {{account_annotation, instance_}}}};
    if (owner) {
      object.metadata.ownerReferences = {{.name = owner->metadata.name,
                                          .apiVersion = owner->apiVersion,
                                          .kind = owner->kind,
                                          .uid = owner->metadata.uid}};
    }
    return object;
  }

  /// So that the controller can take the account away, as the account.
  Json rules_to_leave(const std::string& kind) const {
    if (kind != "Role") return Json::array({rule_for(rbac_group, "clusterroles", {"delete"}, name_of(kind))});
    Json rules = Json::array({rule_for("", "serviceaccounts", {"delete"}, key_.name)});
    if (tenancy::may(client_, {"delete", rbac_group, "rolebindings", "", key_.namespace_, key_.name})) {
      rules.push_back(rule_for(rbac_group, "rolebindings", {"delete"}, key_.name));
    }
    return rules;
  }

  void extend(const std::string& kind, const Rules& rules, const std::string& digest) const {
    const Client roles = objects_of(client_, kind);
    const std::optional<Object> stored = roles.get(name_of(kind));
    Object role = stored ? *stored
                         : blank(kind, name_of(kind),
                                 kind == "Role" ? objects_of(client_, "ServiceAccount").get(key_.name) : std::nullopt);
    if (!stored) role.fields["rules"] = rules_to_leave(kind);
    for (const auto& [rule, cause] : rules) role.fields["rules"].push_back(rule);
    role.metadata.annotations[granted_for_annotation] = digest;
    stored ? roles.update(role) : roles.create(role);
    if (!stored || !rules.empty())
      say(kind + " " + name_of(kind) + (stored ? " extended to " : " created, for ") + summary_of(rules));
  }

  const Client& client_;
  Key key_;
  std::string instance_;
};

}  // namespace

bool manager_has_fallback(const Session& session, const Instance& instance, bool namespace_exists) {
  bool has_fallback = false;
  const Client listening =
      session.connect([&](std::string_view text) { has_fallback |= text.starts_with(fallback_notice); });
  // No version has this name, so the webhook has no parameters to object to.
  const Instance probe{.metadata = {.name = instance.metadata.name}, .spec = {.operatorVersion = {.name = "-"}}};
  try {
    (namespace_exists ? listening : listening.in("default")).create(probe, {.dry_run = true});
  } catch (const ApiError& error) {
    if (error.code() >= 500 ||
        (error.code() == 403 && error.refusal() == ApiError::Refusal::denied && namespace_exists))
      throw;
  }
  return has_fallback;
}

void check_scope(const Needs& needs, bool allowed) {
  std::set<std::string> causes;
  for (const Rules* rules : {&needs.in_namespace, &needs.in_cluster}) {
    for (const auto& [rule, cause] : *rules) causes.insert(cause);
  }
  causes.erase("");
  if (allowed || causes.empty()) return;
  throw Error("the package reaches beyond its namespace, with " + detail::joined({causes.begin(), causes.end()}, ", ") +
              "; read it, and give --cluster-rights to allow that");
}

Instance with_new_account(const Client& client, const std::string& instance, const Needs& needs,
                          const std::function<Instance(const std::string& account)>& store) {
  // With a new name, it cannot be one that somebody has prepared tokens or bindings for.
  const Object wanted{
      .apiVersion = "v1",
      .kind = "ServiceAccount",
      .metadata = {.annotations = {{account_annotation, instance}}, .generateName = "kudo-" + instance + "-"},
      .fields = {{"automountServiceAccountToken", false}}};
  std::optional<Account> account;
  bool has_roles = false;
  try {
    const std::string name = client.create(wanted).metadata.name;
    say("ServiceAccount " + name + " created");
    account.emplace(client, name, instance).extend_roles(needs);
    has_roles = true;
    Instance stored = store(name);
    // Only from now on does the webhook guard its versions, so the rights come last.
    if (needs_of(client, stored, {}).digest != needs.digest) {
      throw Error("an OperatorVersion of the instance has just been changed; read it, and then run `grant`");
    }
    if (!needs.in_cluster.empty()) account->bind("ClusterRole");
    account->bind("Role");
    return stored;
  } catch (const Error& error) {
    if (account) account->withdraw(!needs.in_cluster.empty());
    const auto* refusal = dynamic_cast<const ApiError*>(&error);
    if (has_roles || refusal == nullptr || refusal->code() != 403) throw;
    throw Error(std::string("cannot make the plans an account with your rights: ") + error.what() +
                "; to use an account that exists, give --service-account");
  }
}

bool has_made_account(const Client& client, const Instance& instance) try {
  if (instance.spec.serviceAccountName.empty()) return false;
  std::optional<ObjectMeta> role = objects_of(client, "Role").get_metadata(instance.spec.serviceAccountName);
  return role && role->annotations[account_annotation] == instance.metadata.name;
} catch (const ApiError& error) {
  if (error.code() != 403) throw;
  return false;
}

bool account_exists(const Client& client, const Instance& instance) {
  const std::string& name = instance.spec.serviceAccountName;
  return !name.empty() && objects_of(client, "ServiceAccount").get_metadata(name);
}

void widen_account(const Client& client, const Instance& instance, const Needs& needs, Source source,
                   bool cluster_rights) {
  const Account account(client, instance.spec.serviceAccountName, instance.metadata.name);
  const Needs lacking = account.lacking(needs);
  if (source == Source::as_last_granted) {
    if (lacking.in_namespace.empty() && lacking.in_cluster.empty()) return;
    if (account.granted_for() != needs.digest) {
      throw Error(
          "that needs more rights, but an OperatorVersion has been changed since they were granted; read it, and run "
          "`grant` first");
    }
  }
  check_scope(lacking, cluster_rights);
  account.extend_roles(lacking);
  if (!needs.in_cluster.empty() && cluster_rights) account.bind("ClusterRole");
  account.bind("Role");
}

}  // namespace skeg::plans::cli
