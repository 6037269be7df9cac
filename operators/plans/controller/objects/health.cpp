#include "plans/controller/objects/health.hpp"

#include <skeg/control/readiness.hpp>

#include "plans/controller/objects/fields.hpp"

namespace skeg::plans {
namespace {

std::int64_t count_at(const Json& object, const char* path) { return integer_at(object, path).value_or(0); }

Json condition_of(const Json& object, const char* type) {
  for (const Json& condition : items_at(object, "status.conditions")) {
    if (value_at(condition, "type") == type) return condition;
  }
  return nullptr;
}

bool holds(const Json& object, const char* type) { return text_at(condition_of(object, type), "status") == "True"; }

/// Nothing if `problem` is empty.
std::optional<Complaint> complaint_of(const Json& object, const std::string& problem) {
  return problem.empty() ? std::nullopt : std::optional(Complaint{kind_and_name(object) + " " + problem});
}

// None is final: a rollout that missed its deadline, or a Pod that crashes, may yet recover.
std::optional<Complaint> unreadiness_of(const Json& object) {
  const Outcome outcome = readiness(object);
  if (outcome.is_done()) return std::nullopt;
  return outcome.reason() == "PodNotReady" ? complaint_of(object, "is not ready") : Complaint{outcome.message()};
}

// A Job is ready once it runs, but the next step needs its work done.
std::optional<Complaint> job_complaint(const Json& job) {
  const std::int64_t completions = integer_at(job, "spec.completions").value_or(1);
  if (holds(job, "Complete") || count_at(job, "status.succeeded") >= completions) return std::nullopt;
  if (!holds(job, "Failed")) return complaint_of(job, "has not completed");
  return Complaint{kind_and_name(job) + " has failed: " + text_at(condition_of(job, "Failed"), "message"), true};
}

bool lacks_outside_address(const Json& service) {
  return text_at(service, "spec.type") == "LoadBalancer" && items_at(service, "spec.externalIPs").empty() &&
         items_at(service, "status.loadBalancer.ingress").empty();
}

std::string instance_problem(const Json& object) {
  const std::string plan = text_at(object, "spec.planExecution.planName");
  if (!plan.empty()) return "is running plan " + plan;
  if (count_at(object, "status.observedGeneration") < integer_at(object, "metadata.generation").value_or(1)) {
    return "has a change that its controller has yet to see";
  }
  const Json ready = condition_of(object, "Ready");
  const std::string why = text_at(ready, "reason");
  return why == reason::ready || why == reason::not_ready ? "" : "is not ready: " + text_at(ready, "message");
}

}  // namespace

std::optional<Complaint> complaint_about(const Json& object) {
  const std::string kind = qualified_kind(object);
  if (kind == "Job.batch") return job_complaint(object);
  if (kind == "Instance.kudo.dev") return complaint_of(object, instance_problem(object));
  if (kind == "Namespace" && text_at(object, "status.phase") != "Active") return complaint_of(object, "is not active");
  if (kind == "Service" && lacks_outside_address(object)) return complaint_of(object, "has no load balancer");
  // Packages are written for KUDO, which waits for no other kind. One may well be ready only after a later step.
  const bool is_awaited = kind == "Deployment.apps" || kind == "StatefulSet.apps" || kind == "Pod" ||
                          kind == "Service" || kind == "CustomResourceDefinition.apiextensions.k8s.io";
  return is_awaited ? unreadiness_of(object) : std::nullopt;
}

}  // namespace skeg::plans
