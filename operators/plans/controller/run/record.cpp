#include "plans/controller/run/record.hpp"

#include <algorithm>

#include <skeg/control/sha256.hpp>

#include "plans/controller/admission/rules.hpp"
#include "plans/controller/run/progress.hpp"

namespace skeg::plans {
namespace {

struct RecordedRun {
  std::string status{};
  std::string uid{};
};

struct RunRecord {
  std::string name{};
  std::string namespace_{};
  std::string uid{};
  Reference version{};
  std::string parameters{};  ///< Their digest.
  std::string latestPlan{};
  std::map<std::string, RecordedRun> plans{};
};

std::string digest_of_values(const Values& parameters) { return Sha256(Json(parameters).dump()).hex(); }

RunRecord record_on(const Instance& instance) try {
  const auto text = instance.metadata.annotations.find(record_annotation);
  return text == instance.metadata.annotations.end() ? RunRecord{} : decode<RunRecord>(parse_json(text->second));
} catch (const ParseError&) {
  return {};
}

// From the server: a cache that lagged behind the restore would have the plan run again.
bool has_its_objects(const InstancePass& pass, const RunRecord& record) {
  const std::string mark = "Instance.kudo.dev/" + record.namespace_ + "/" + record.name + "/";
  const auto is_other_owner = [&](const OwnerReference& owner) { return owner.uid != pass.instance.metadata.uid; };
  for (const Resource& kind : pass.pass.child_kinds()) {
    if (!kind.namespaced) continue;  // Those outlive any Instance.
    for (ObjectMeta& object : pass.pass.client().of(kind).list_metadata()) {
      const bool stays =
          object.deletionTimestamp.empty() && std::ranges::none_of(object.ownerReferences, is_other_owner);
      if (stays && object.annotations["skeg.dev/owner"].starts_with(mark)) return true;
    }
  }
  return false;
}

}  // namespace

void keep_record(const InstancePass& pass) {
  const InstanceStatus& status = pass.status();
  RunRecord record{.name = pass.instance.metadata.name,
                   .namespace_ = pass.instance.metadata.namespace_,
                   .uid = pass.instance.metadata.uid,
                   .version = status.accepted->operatorVersion,
                   .parameters = digest_of_values(status.accepted->parameters),
                   .latestPlan = status.latestPlan};
  for (const auto& [name, plan] : status.planStatus) {
    if (is_terminal(plan.status)) record.plans[name] = {plan.status, plan.uid};
  }
  pass.pass.annotate(record_annotation, encode(record).dump());
}

bool has_own_record(const Instance& instance) { return record_on(instance).uid == instance.metadata.uid; }

Outcome resume_from_record(const InstancePass& pass) {
  RunRecord record = record_on(pass.instance);
  if (record.name != pass.instance.metadata.name || !has_its_objects(pass, record)) {
    Json changes;
    changes["metadata"]["annotations"][record_annotation] = nullptr;
    changes["spec"]["planExecution"] = nullptr;
    return pass.patch(std::move(changes));
  }
  const InstanceSpec& spec = pass.instance.spec;
  const auto version = pass.find_version(spec.operatorVersion);
  if (!version) return pass.wait_for_version(spec.operatorVersion);
  const bool has_changed =
      record.version == spec.operatorVersion && record.parameters != digest_of_values(spec.parameters);
  if (has_changed && pass.request().planName.empty()) {
    return pass.write_request(new_run(version->plans.contains(update_plan) ? update_plan : deploy_plan));
  }

  // The annotation is its author's to write, and only the spec's reference has been checked against their rights.
  if (record.version != spec.operatorVersion) record.version.namespace_.clear();
  InstanceStatus& status = pass.status();
  status.accepted = Accepted{.operatorVersion = record.version, .parameters = spec.parameters};
  status.latestPlan = record.latestPlan;
  for (const auto& [name, plan] : version->plans) {
    const RecordedRun& run = record.plans[name];
    PlanStatus& entry = status.planStatus[name];
    entry = {.name = name, .status = is_terminal(run.status) ? run.status : state::never_run, .uid = run.uid};
    align(entry, plan, run.status == state::complete ? state::complete : state::never_run);
  }
  pass.pass.event("Resumed", "its status was rebuilt from " + std::string(record_annotation));
  return again();
}

}  // namespace skeg::plans
