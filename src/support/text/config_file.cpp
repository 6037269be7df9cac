#include "support/text/config_file.hpp"

#include <algorithm>
#include <utility>

#include <skeg/model/error.hpp>

#include "support/system/files.hpp"
#include "support/text/text.hpp"

namespace skeg::detail {

std::string read_config_file(std::string_view role, const std::filesystem::path& path) {
  FileContent content = try_to_read(path, max_config_bytes >> 20U);
  if (!content.problem.empty()) throw ConfigError(detail::format("{} {}: {}", role, path.string(), content.problem));
  return std::move(content.bytes);
}

std::string read_token(std::string_view text, const std::string& name) {
  const auto token = trimmed(text);
  if (token.empty()) throw ConfigError(name + " is empty");
  if (std::ranges::any_of(token, [](unsigned char c) { return c < ' ' || c == 0x7f; })) {
    throw ConfigError(name + " holds a line break or a control character");
  }
  return std::string{token};
}

}  // namespace skeg::detail
