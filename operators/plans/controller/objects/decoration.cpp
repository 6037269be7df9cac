#include "plans/controller/objects/decoration.hpp"

#include "plans/controller/objects/fields.hpp"

namespace skeg::plans {
namespace {

constexpr const char* version_annotation = "kudo.dev/operator-version";

void add_labels(Json& object, const Origin& origin) {
  Json& labels = object["metadata"]["labels"];
  labels[heritage_label] = "kudo";
  labels[operator_label] = origin.version.operator_.name;
  labels[instance_label] = origin.instance.name;
}

}  // namespace

const char* pod_template_path(const Json& object) {
  const std::string kind = qualified_kind(object);
  for (const char* workload : {"Deployment.apps", "StatefulSet.apps", "ReplicaSet.apps", "DaemonSet.apps", "Job.batch",
                               "ReplicationController"}) {
    if (kind == workload) return "spec.template";
  }
  return kind == "CronJob.batch" ? "spec.jobTemplate.spec.template" : nullptr;
}

void decorate(Json& object, bool namespaced, const Origin& origin) {
  add_labels(object, origin);
  Json& metadata = object["metadata"];
  Json& annotations = metadata["annotations"];
  annotations["kudo.dev/plan"] = origin.place.plan;
  annotations["kudo.dev/phase"] = origin.place.phase;
  annotations["kudo.dev/step"] = origin.place.step;
  annotations[task_annotation] = origin.place.str();
  annotations[run_annotation] = origin.run_uid;
  // A template that was exported from a cluster may still have these.
  annotations.erase(last_applied_annotation);
  for (const char* name : {"creationTimestamp", "generation", "managedFields", "namespace", "resourceVersion", "uid"}) {
    metadata.erase(name);
  }

  if (namespaced) metadata["namespace"] = origin.instance.namespace_;

  const char* path = pod_template_path(object);
  if (Json* pod = path != nullptr ? find_field(object, path) : nullptr) {
    add_labels(*pod, origin);
    (*pod)["metadata"]["annotations"][version_annotation] = origin.version.version;
  }
  Json* claims = find_field(object, "spec.volumeClaimTemplates");
  if (claims != nullptr && qualified_kind(object) == "StatefulSet.apps") {
    for (Json& claim : *claims) add_labels(claim, origin);
  }
}

std::vector<std::string> fixed_decorations(const Json& object) {
  std::vector<std::string> pointers;
  const auto add_label_pointers = [&](const Json::json_pointer& holder) {
    for (const char* name : {heritage_label, operator_label, instance_label}) {
      pointers.push_back((holder / "metadata" / "labels" / name).to_string());
    }
  };
  const std::string kind = qualified_kind(object);
  if (kind == "Job.batch") {
    const Json::json_pointer pod("/spec/template");
    add_label_pointers(pod);
    for (const char* name : {version_annotation, hash_annotation}) {
      pointers.push_back((pod / "metadata" / "annotations" / name).to_string());
    }
  } else if (kind == "StatefulSet.apps") {
    for (std::size_t i = 0; i < items_at(object, "spec.volumeClaimTemplates").size(); ++i) {
      add_label_pointers(Json::json_pointer("/spec/volumeClaimTemplates") / i);
    }
  }
  return pointers;
}

}  // namespace skeg::plans
