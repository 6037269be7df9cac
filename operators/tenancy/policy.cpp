#include "tenancy/policy.hpp"

#include "support/text/json.hpp"

namespace skeg::tenancy {
namespace {

std::string may_impersonate(const std::string& namespace_, const std::string& name) {
  return "authorizer.group('').resource('serviceaccounts').namespace(" + namespace_ + ").name(" + name +
         ").check('impersonate').allowed()";
}

Json variables_of(const GuardedKind& kind) {
  std::string unchanged = "oldObject != null";
  for (const std::string& path : kind.decisive_fields) {
    unchanged.append(" && object.").append(path).append(" == oldObject.").append(path);
  }
  const auto variable = [](const char* name, const std::string& value) {
    return Json{{"name", name}, {"expression", value}};
  };
  return Json::array({variable("account", "object.?spec.?serviceAccountName.orValue('')"),
                      variable("unchanged", unchanged),
                      variable("accountsHere", "'system:serviceaccount:' + request.namespace + ':'")});
}

// Naming the default account, or the author's own, gains nothing.
Json account_validation(const Accounts& accounts) {
  return {
      {"expression", "variables.account in ['', " + detail::json_quoted(accounts.default_service_account) +
                         "] || request.userInfo.username == variables.accountsHere + variables.account || "
                         "variables.unchanged || " +
                         may_impersonate("request.namespace", "variables.account")},
      {"messageExpression", "'it acts as the ServiceAccount ' + variables.account + ', which you may not impersonate'"},
      {"reason", "Forbidden"}};
}

// Otherwise a confined package could run a Pod that makes an unconfined object.
Json own_identity_validation(const Key& operator_account) {
  return {{"expression",
           "variables.account != '' || !request.userInfo.username.startsWith(variables.accountsHere) || "
           "variables.unchanged || " +
               may_impersonate(detail::json_quoted(operator_account.namespace_),
                               detail::json_quoted(operator_account.name))},
          {"message", "a ServiceAccount of this namespace must set spec.serviceAccountName"},
          {"reason", "Forbidden"}};
}

}  // namespace

std::vector<Json> admission_policy(const GuardedKind& kind, const Accounts& accounts, const OperatorOptions& options) {
  accounts.check();
  const std::string name = kind.operator_name + "." + options.namespace_;
  Json policy{{"apiVersion", "admissionregistration.k8s.io/v1"},
              {"kind", "ValidatingAdmissionPolicy"},
              {"metadata", {{"name", name}, {"labels", {{"app.kubernetes.io/name", kind.operator_name}}}}}};
  Json binding = policy;
  binding["kind"] = "ValidatingAdmissionPolicyBinding";
  binding["spec"] = {{"policyName", name}, {"validationActions", Json::array({"Deny"})}};

  Json& spec = policy["spec"];
  spec["failurePolicy"] = "Fail";
  spec["matchConstraints"]["resourceRules"].push_back({{"apiGroups", Json::array({kind.group})},
                                                       {"apiVersions", Json::array({"*"})},
                                                       {"operations", Json::array({"CREATE", "UPDATE"})},
                                                       {"resources", kind.resources}});
  if (!options.watch_namespaces.empty()) {
    spec["matchConstraints"]["namespaceSelector"]["matchExpressions"].push_back(
        {{"key", "kubernetes.io/metadata.name"}, {"operator", "In"}, {"values", options.watch_namespaces}});
  }
  spec["variables"] = variables_of(kind);
  Json& validations = spec["validations"] = Json::array({account_validation(accounts)});
  if (accounts.use_own_identity)
    validations.push_back(own_identity_validation({options.namespace_, kind.operator_name}));
  for (const Json& validation : kind.more_validations) validations.push_back(validation);
  return {std::move(policy), std::move(binding)};
}

}  // namespace skeg::tenancy
