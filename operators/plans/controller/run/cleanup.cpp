#include "plans/controller/run/cleanup.hpp"

#include <set>

#include "plans/api/tasks.hpp"
#include "plans/controller/objects/fields.hpp"
#include "plans/controller/takeover/earlier_objects.hpp"
#include "support/text/text.hpp"

namespace skeg::plans {
namespace {

/// The garbage collector takes care of the others.
std::vector<std::string> cluster_scoped_objects(const InstancePass& pass) {
  const ObjectMeta& instance = pass.instance.metadata;
  const std::string mark = "Instance.kudo.dev/" + instance.namespace_ + "/" + instance.name;
  const Client& client = pass.pass.client();
  std::vector<std::string> found;
  std::set<std::string> searched;
  for (const Resource& kind : client.discover()) {
    if (kind.namespaced || !searched.insert(kind.full_name()).second) continue;
    try {
      for (ObjectMeta& object : client.of(kind).list_metadata({.labels = {{heritage_label, "kudo"}}})) {
        // Without either, it may be that of a namesake in another tenant's namespace.
        const bool is_its = object.annotations["skeg.dev/owner"] == mark || is_of_own_run(pass.instance, object);
        if (is_its && object.labels[instance_label] == instance.name) found.push_back(kind.kind + " " + object.name);
      }
    } catch (const ApiError& error) {
      pass.pass.log().debug("{}", error.what());  // Some kinds cannot be listed.
    }
  }
  return found;
}

}  // namespace

std::string cleanup_text(const OperatorVersionSpec& version) {
  constexpr std::size_t longest = 256 << 10;
  const auto plan = version.plans.find(cleanup_plan);
  if (plan == version.plans.end()) return "";
  OperatorVersionSpec part{
      .operator_ = version.operator_, .version = version.version, .appVersion = version.appVersion, .plans = {*plan}};
  for (const Parameter& parameter : version.parameters) {
    part.parameters.push_back({.name = parameter.name, .default_ = parameter.default_, .type = parameter.type});
  }
  std::set<std::string> names;
  for (const Phase& phase : plan->second.phases) {
    for (const Step& step : phase.steps) names.insert(step.tasks.begin(), step.tasks.end());
  }
  for (const Task& task : version.tasks) {
    if (!names.contains(task.name)) continue;
    part.tasks.push_back(task);
    for (const std::string& file : task_templates(task)) {
      if (const auto text = version.templates.find(file); text != version.templates.end()) part.templates.insert(*text);
    }
  }
  std::string text = encode(part).dump();
  return text.size() <= longest ? text : "";
}

std::optional<OperatorVersionSpec> cleanup_copy(const Accepted& accepted) try {
  return decode<OperatorVersionSpec>(parse_json(accepted.cleanup));
} catch (const ParseError&) {
  return std::nullopt;
}

Outcome abandon_cleanup(const InstancePass& pass, const std::string& cause) {
  const std::string left = detail::joined(cluster_scoped_objects(pass));
  const std::string message = "the cleanup plan is given up: " + cause + (left.empty() ? "" : "; left behind: " + left);
  pass.pass.log().warning("{}", message);
  pass.warn("CleanupAbandoned", message);
  return done();
}

}  // namespace skeg::plans
