#include "plans/controller/tasks/watching.hpp"

#include <algorithm>

#include <skeg/k8s/apiextensions/v1.hpp>
#include <skeg/k8s/apps/v1.hpp>
#include <skeg/k8s/core/v1.hpp>

#include "plans/controller/objects/fields.hpp"
#include "plans/controller/objects/health.hpp"

namespace skeg::plans {
namespace {

using k8s::apiextensions::v1::CustomResourceDefinition;
using k8s::apps::v1::Deployment;
using k8s::apps::v1::StatefulSet;
using k8s::core::v1::Pod;

// These linger by design, and whatever made them answers for them.
bool is_spent(const Pod& pod) {
  const bool ended = pod.status.phase == "Succeeded" || pod.status.phase == "Failed";
  const auto is_other_controller = [](const OwnerReference& owner) {
    return owner.controller == true && owner.kind != "Instance";
  };
  return ended && std::ranges::any_of(pod.metadata.ownerReferences, is_other_controller);
}

}  // namespace

void declare_watched_kinds(Controller<Instance>& controller) {
  const CacheOptions of_plans{.labels = {{heritage_label, "kudo"}}};
  controller.reads<Deployment>(of_plans).reads<StatefulSet>(of_plans).reads<Pod>(of_plans);
  controller.reads<CustomResourceDefinition>(of_plans);
}

bool is_defined_by_a_plan(PassBase& pass, const Json& object) {
  for (const CustomResourceDefinition& crd : pass.list<CustomResourceDefinition>()) {
    if (crd.spec.names.kind != text_at(object, "kind")) continue;
    for (const auto& version : crd.spec.versions) {
      if (version.served == true && crd.spec.group + "/" + version.name == text_at(object, "apiVersion")) return true;
    }
  }
  return false;
}

bool is_in_dying_namespace(PassBase& pass, const Instance& instance) {
  const std::optional<ObjectMeta> home = pass.get_metadata<k8s::core::v1::Namespace>(instance.metadata.namespace_);
  return !home || !home->deletionTimestamp.empty();
}

std::vector<std::string> workload_complaints(PassBase& pass, const std::string& instance) {
  constexpr std::size_t longest_label = 63;
  if (instance.size() > longest_label) return {};  // Nothing can carry such a label.
  const Search search{.labels = {{instance_label, instance}}};
  std::vector<std::string> complaints;
  const auto judge = [&](const auto& object) {
    if (!object.metadata.deletionTimestamp.empty()) return;
    if (auto complaint = complaint_about(encode(object))) complaints.push_back(std::move(complaint->text));
  };
  for (const Deployment& deployment : pass.list<Deployment>(search)) judge(deployment);
  for (const StatefulSet& set : pass.list<StatefulSet>(search)) judge(set);
  for (const Pod& pod : pass.list<Pod>(search)) {
    if (!is_spent(pod)) judge(pod);
  }
  return complaints;
}

}  // namespace skeg::plans
