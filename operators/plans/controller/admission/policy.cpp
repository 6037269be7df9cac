#include "plans/controller/admission/policy.hpp"

#include "plans/api/names.hpp"
#include "tenancy/policy.hpp"

namespace skeg::plans {
namespace {

Json readable_version(const std::string& path) {
  const std::string home = "object." + path + ".?namespace.orValue('')";
  const std::string name = "object." + path + ".?name.orValue('')";
  return {
      {"expression", home + " in ['', request.namespace] || (oldObject != null && object." + path + " == oldObject." +
                         path + ") || authorizer.group('kudo.dev').resource('operatorversions').namespace(" + home +
                         ").name(" + name + ").check('get').allowed()"},
      {"messageExpression", "'you may not get the OperatorVersion ' + " + home + " + '/' + " + name},
      {"reason", "Forbidden"}};
}

}  // namespace

// A run works from `status.accepted`, and the record stands in for that after a restore.
std::vector<Json> instance_policy(const tenancy::Accounts& accounts, const OperatorOptions& options) {
  return tenancy::admission_policy(
      {.operator_name = field_manager,
       .group = resource_of<Instance>().group,
       .resources = {"instances", "instances/status"},
       .decisive_fields = {"?spec.?serviceAccountName", "?spec.?operatorVersion", "?spec.?parameters",
                           "?status.?accepted", std::string("metadata.?annotations[?'") + record_annotation + "']"},
       .more_validations = {readable_version("?spec.?operatorVersion"),
                            readable_version("?status.?accepted.?operatorVersion")}},
      accounts, options);
}

}  // namespace skeg::plans
