#pragma once

#include <string>

#include <skeg/model/key.hpp>

#include "plans/api/types.hpp"

namespace skeg::plans {

/// Also the operator's name.
inline constexpr const char* field_manager = "skeg-plans";

inline constexpr const char* heritage_label = "heritage";
inline constexpr const char* operator_label = "kudo.dev/operator";
inline constexpr const char* instance_label = "kudo.dev/instance";
inline constexpr const char* cleanup_finalizer = "kudo.dev.instance.cleanup";
/// On an Instance: how far its plans have come, for a restore that loses its status.
inline constexpr const char* record_annotation = "skeg.dev/plans-record";

/// The plans that are run without being asked for by name.
inline constexpr const char* deploy_plan = "deploy";
inline constexpr const char* update_plan = "update";
inline constexpr const char* upgrade_plan = "upgrade";
inline constexpr const char* cleanup_plan = "cleanup";

/// "kafka-2.5.0-1.3.1", or "kafka-1.3.1" without an app version.
std::string operator_version_name(const std::string& name, const std::string& app_version,
                                  const std::string& operator_version);

/// What a reference made in `home_namespace` names.
Key referred_key(const Reference& reference, const std::string& home_namespace);

/// The Instance that a KudoOperator task manages.
std::string child_instance_name(const std::string& parent, const TaskSpec& task);

/// Where in an Instance's plans a task runs.
struct Place {
  std::string plan{};
  std::string phase{};
  std::string step{};
  std::string task{};

  /// "plan.phase.step.task"
  std::string str() const { return plan + "." + phase + "." + step + "." + task; }
};

/// The name of a Pipe's Pod, whose suffix is "pipepod", or of an artifact, whose suffix is its key.
std::string pipe_object_name(const std::string& instance, const Place& place, const std::string& suffix);

/// A random UUID, for `PlanExecution::uid`.
std::string new_run_uid();

}  // namespace skeg::plans
