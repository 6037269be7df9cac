#pragma once

#include <string>

#include <skeg/model/json.hpp>

namespace skeg::detail {

struct Verdict {
  enum class Health { current, in_progress, failed, terminating };

  Health health{};
  std::string reason{};  ///< CamelCase, fit for a condition.
  std::string message{};
};

/// Says whether an object of any kind has reached the state that its spec asks for, mostly by the rules of kstatus.
/// It reads `apiVersion` and `kind` from the object, and takes a member of an unexpected type for absent.
Verdict verdict_on(const Json& object);

}  // namespace skeg::detail
