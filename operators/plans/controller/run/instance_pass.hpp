#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include <skeg/control/outcome.hpp>
#include <skeg/control/pass.hpp>

#include "plans/api/types.hpp"
#include "plans/controller/operator.hpp"
#include "plans/controller/tasks/task.hpp"

namespace skeg::plans {

inline constexpr std::size_t longest_ready_message = 4096;

/// One pass over an Instance, and the reads and writes that all its parts need.
struct InstancePass {
  const Instance& instance;
  Pass<Instance>& pass;
  const Settings& settings;
  tenancy::Allowance& allowance;
  mutable std::optional<std::size_t> measured_size{};

  InstanceStatus& status() const { return pass.status(); }
  const PlanExecution& request() const { return instance.spec.planExecution; }
  bool is_deleting() const { return !instance.metadata.deletionTimestamp.empty(); }

  /// Whose rights the Instance's plans have; empty for the operator's own.
  std::string account() const { return settings.accounts.name_for(instance.spec.serviceAccountName); }
  Access access() const { return settings.accounts.access_for(instance.spec.serviceAccountName, pass, pass.live()); }

  /// Of the Instance as it is stored.
  std::size_t size_without_status() const;

  /// What a run works from in this pass.
  Run run_of(const OperatorVersionSpec& version, std::string uid) const;

  /// From the cache.
  std::optional<OperatorVersionSpec> find_version(const Reference& reference) const;
  /// From the server, to begin a run with: the webhook may have seen an edit that the cache has not.
  std::optional<OperatorVersionSpec> fetch_version(const Reference& reference) const;

  /// Patches the Instance, unless it has changed since the pass began. Another pass follows either way.
  Outcome patch(Json changes) const;
  Outcome write_request(const PlanExecution& execution) const;

  void set_ready(const char* value, const char* reason, const std::string& message) const;
  void warn(const std::string& reason, const std::string& message) const;

  /// These say in the Ready condition why no plan can begin.
  Outcome wait_for_version(const Reference& reference) const;
  Outcome refuse(const std::string& problem) const;
};

}  // namespace skeg::plans
