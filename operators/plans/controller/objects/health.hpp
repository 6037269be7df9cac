#pragma once

#include <optional>
#include <string>

#include <skeg/model/json.hpp>

namespace skeg::plans {

/// The reasons of an Instance's Ready condition.
namespace reason {
inline constexpr const char* ready = "ResourcesReady";
inline constexpr const char* not_ready = "ResourceNotReady";
inline constexpr const char* in_progress = "PlanInProgress";
inline constexpr const char* fatal_error = "PlanInFatalError";
inline constexpr const char* version_missing = "OperatorVersionMissing";
inline constexpr const char* no_account = "NoServiceAccount";
inline constexpr const char* refused = "SpecRefused";
inline constexpr const char* retrying = "ReconcileError";
}  // namespace reason

/// Why an object is not healthy.
struct Complaint {
  std::string text{};  ///< Begins with the object's kind and name.
  bool final = false;  ///< It never will be.
};

/// Nothing if the object is healthy, as every kind without a rule is.
std::optional<Complaint> complaint_about(const Json& object);

}  // namespace skeg::plans
