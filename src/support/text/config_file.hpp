#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

namespace skeg::detail {

/// The most that a kubeconfig or a file of credentials may hold.
inline constexpr std::size_t max_config_bytes = std::size_t{16} << 20;

/// The whole file. `role`, such as "token file", begins the message of the `ConfigError`.
std::string read_config_file(std::string_view role, const std::filesystem::path& path);

/// The token in `text`, fit for a header. Throws a `ConfigError` that begins with `name`.
std::string read_token(std::string_view text, const std::string& name);

}  // namespace skeg::detail
