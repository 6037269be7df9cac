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

/// `text` without a byte order mark and the white space around it.
std::string_view trimmed(std::string_view text);

/// The token in `text`, fit for a header. Throws a `ConfigError` that begins with `name`.
std::string read_token(std::string_view text, const std::string& name);

std::string lower_case(std::string_view text);

/// `text` for an error: of bounded length, with one space for each run of white space and control characters.
std::string one_line(std::string_view text);

/// `text` in quotes and on one line, for a name in an error.
std::string quote_name(std::string_view text);

}  // namespace skeg::detail
