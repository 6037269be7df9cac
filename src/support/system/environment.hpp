#pragma once

#include <cstdlib>
#include <functional>
#include <string>

namespace skeg::detail {

/// Looks up an environment variable; an unset one is empty. Tests pass their own, since `setenv` races with threads.
using Environment = std::function<std::string(const char* name)>;

inline std::string process_environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

}  // namespace skeg::detail
