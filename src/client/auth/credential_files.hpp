#pragma once

#include <string>
#include <vector>

#include <skeg/client/config.hpp>

#include "client/auth/credentials.hpp"

namespace skeg::detail {

/// Throws `ConfigError` if settings contradict each other.
void check_credentials(const Config& config);

/// Sets the parts of `identity` that `config` gives inline or in files. The token, the key pair and the CA each keep
/// their old value if they cannot be read, as happens halfway through a rotation. Returns a line for each that could
/// not.
std::vector<std::string> read_credential_files(const Config& config, Identity& identity);

}  // namespace skeg::detail
