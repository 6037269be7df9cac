#include "support/text/config_file.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

#include <skeg/model/error.hpp>

#include "support/text/text.hpp"

namespace skeg::detail {

std::string read_config_file(std::string_view role, const std::filesystem::path& path) {
  const auto failure = [&](const std::string& cause) {
    return ConfigError(detail::format("{} {}: {}", role, path.string(), cause));
  };
  const auto close = [](std::FILE* file) { std::fclose(file); };
  const std::unique_ptr<std::FILE, decltype(close)> file{std::fopen(path.c_str(), "rbe"), close};
  if (!file) throw failure(std::generic_category().message(errno));

  std::string text;
  std::array<char, 16384> buffer{};
  while (std::feof(file.get()) == 0) {
    text.append(buffer.data(), std::fread(buffer.data(), 1, buffer.size(), file.get()));
    if (std::ferror(file.get()) != 0) throw failure(std::generic_category().message(errno));
    if (text.size() > max_config_bytes) throw failure(detail::format("larger than {} MiB", max_config_bytes >> 20));
  }
  return text;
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
