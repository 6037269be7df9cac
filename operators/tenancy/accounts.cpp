#include "tenancy/accounts.hpp"

#include <skeg/model/json_fields.hpp>

#include "tenancy/review.hpp"

namespace skeg::tenancy {

Access Accounts::access_for(const std::string& named, PassBase& pass, const Access& own) const {
  const Key account = key_for(named);
  return account.name.empty() ? own : pass.as(account);
}

Key Accounts::key_for(const std::string& named) const {
  if (!has_rights(named)) throw UsageError(no_account);
  return name_for(named);
}

void add_flags(Operator& op, const std::shared_ptr<Accounts>& accounts, const std::string& kind) {
  op.flag("--default-service-account", accounts->default_service_account,
          "The ServiceAccount, in its own namespace, of " + kind + " that names none");
  op.flag("--use-own-identity", accounts->use_own_identity,
          "Gives such an object, and so its author, the operator's own rights instead");
  op.on_start([accounts](const Client&) { accounts->check(); });
}

void Accounts::check() const {
  if (use_own_identity && !default_service_account.empty()) {
    throw UsageError("give either --default-service-account or --use-own-identity");
  }
}

void confine(Json& body, const Resource& resource, const std::string& account, const Client& client) {
  const std::string kind = resource.full_name();
  if (account.empty() || (kind != "instances.kudo.dev" && kind != "bundles.smith.atlassian.com")) return;
  Json& spec = body["spec"];
  if (!spec.is_object() && !spec.is_null()) return;  // The server refuses that.
  const std::string named = text_at(spec, "serviceAccountName");
  if (named.empty()) spec["serviceAccountName"] = account;
  if (named.empty() || named == account || may(client, impersonating({client.default_namespace(), named}))) return;
  const std::string message = "the " + resource.kind + " names the ServiceAccount " + named + ", which " + account +
                              " may not impersonate: leave spec.serviceAccountName out, or grant that";
  throw ApiError(message, {.code = 403, .message = message, .reason = "Forbidden"}, false, ApiError::Refusal::denied);
}

}  // namespace skeg::tenancy
