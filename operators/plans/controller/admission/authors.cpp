#include "plans/controller/admission/authors.hpp"

#include <map>
#include <set>

#include "plans/api/names.hpp"
#include "plans/api/tasks.hpp"
#include "plans/controller/admission/rules.hpp"
#include "tenancy/review.hpp"

namespace skeg::plans {
namespace {

/// The version, and those of the client's namespace that depend on it at any depth.
std::set<std::string> dependants_of(const Client& client, const std::string& name) {
  std::multimap<std::string, std::string> parents;
  for (const OperatorVersion& version : client.list<OperatorVersion>()) {
    for (const Task& task : version.spec.tasks) {
      if (task_kind(task.kind) == TaskKind::child)
        parents.emplace(child_version_name(task.spec), version.metadata.name);
    }
  }
  std::set<std::string> found{name};
  for (std::vector<std::string> pending{name}; !pending.empty();) {
    const auto [first, last] = parents.equal_range(pending.back());
    pending.pop_back();
    for (auto parent = first; parent != last; ++parent) {
      if (found.insert(parent->second).second) pending.push_back(parent->second);
    }
  }
  return found;
}

}  // namespace

void check_author(const Client& client, const Key& version, const UserInfo& author, const tenancy::Accounts& accounts) {
  const std::string& home = version.namespace_;
  const std::set<std::string> affected = dependants_of(client.in(home), version.name);
  const auto is_affected = [&](const Reference& reference) {
    return referred_key(reference, home).namespace_ == home && affected.contains(reference.name);
  };
  std::set<std::string> allowed;
  for (const Instance& instance : client.in(home).list<Instance>()) {
    const std::optional<Accepted>& accepted = instance.status.accepted;
    if (!is_affected(instance.spec.operatorVersion) && !(accepted && is_affected(accepted->operatorVersion))) continue;
    const std::string& account = instance.spec.serviceAccountName;
    if (!accounts.has_rights(account) || !allowed.insert(account).second) continue;
    if (author.username == "system:serviceaccount:" + home + ":" + accounts.name_for(account)) continue;
    if (account.empty() || account == accounts.default_service_account) {
      if (tenancy::may(client, author,
                       {.verb = "create", .group = "kudo.dev", .resource = "instances", .namespace_ = home}))
        continue;
      throw Refusal("the Instance " + instance.metadata.name + " runs it, and you may not create Instances");
    }
    if (tenancy::may(client, author, tenancy::impersonating({home, account}))) continue;
    throw Refusal("the Instance " + instance.metadata.name + " runs it as the ServiceAccount " + account +
                  ", which you may not impersonate");
  }
}

}  // namespace skeg::plans
