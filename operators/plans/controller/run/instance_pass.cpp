#include "plans/controller/run/instance_pass.hpp"

#include "plans/api/names.hpp"
#include "plans/controller/objects/health.hpp"
#include "tenancy/stored_size.hpp"

namespace skeg::plans {

std::size_t InstancePass::size_without_status() const {
  if (!measured_size) measured_size = tenancy::size_without_status(instance, pass.client());
  return *measured_size;
}

Run InstancePass::run_of(const OperatorVersionSpec& version, std::string uid) const {
  return {.pass = pass,
          .access = access(),
          .account = account(),
          .allowance = allowance,
          .instance = instance,
          .accepted = status().accepted.value(),
          .version = version,
          .uid = std::move(uid),
          .pipe_image = settings.pipe_image};
}

std::optional<OperatorVersionSpec> InstancePass::find_version(const Reference& reference) const {
  auto version = pass.get<OperatorVersion>(referred_key(reference, instance.metadata.namespace_));
  if (!version) return std::nullopt;
  return std::move(version->spec);
}

std::optional<OperatorVersionSpec> InstancePass::fetch_version(const Reference& reference) const {
  if (!find_version(reference)) return std::nullopt;  // This read is what has its coming cause a pass.
  auto version = pass.client().get<OperatorVersion>(referred_key(reference, instance.metadata.namespace_));
  if (!version) return std::nullopt;
  return std::move(version->spec);
}

Outcome InstancePass::patch(Json changes) const {
  changes["metadata"]["resourceVersion"] = instance.metadata.resourceVersion;
  try {
    pass.client().patch<Instance>(instance.metadata.name, Patch::merge(std::move(changes)));
  } catch (const ApiError& error) {
    if (error.code() != 409) throw;
  }
  return again();
}

Outcome InstancePass::write_request(const PlanExecution& execution) const {
  const auto or_null = [](const std::string& text) { return text.empty() ? Json() : Json(text); };
  Json changes;
  changes["spec"]["planExecution"] = {{"planName", or_null(execution.planName)},
                                      {"uid", or_null(execution.uid)},
                                      {"status", or_null(execution.status)}};
  return patch(std::move(changes));
}

void InstancePass::set_ready(const char* value, const char* reason, const std::string& message) const {
  status().conditions.set({.message = tenancy::shortened(pass.redacted(message), longest_ready_message),
                           .observedGeneration = instance.metadata.generation,
                           .reason = reason,
                           .status = value,
                           .type = "Ready"},
                          pass.now());
}

void InstancePass::warn(const std::string& reason, const std::string& message) const {
  pass.event(reason, message, {.warning = true});
}

Outcome InstancePass::wait_for_version(const Reference& reference) const {
  const std::string message =
      "waiting for OperatorVersion " + referred_key(reference, instance.metadata.namespace_).str();
  warn("InvalidOperatorVersion", message);
  set_ready("False", reason::version_missing, message);
  return waiting(reason::version_missing, message);
}

Outcome InstancePass::refuse(const std::string& problem) const {
  warn(reason::refused, problem);
  set_ready("False", reason::refused, problem);
  return failed(reason::refused, problem);
}

}  // namespace skeg::plans
