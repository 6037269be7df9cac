#pragma once

#include <string>

#include <skeg/client/config.hpp>

#include "support/system/environment.hpp"

namespace skeg::detail {

/// The URL of the proxy that leads to `config.server`, or "" for a direct connection, by the rules of Go's net/http.
/// It has a port. It may hold a password, so it must stay out of errors and logs. Throws `ConfigError`.
std::string choose_proxy(const Config& config, const Environment& environment = process_environment);

}  // namespace skeg::detail
