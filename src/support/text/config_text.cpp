#include "support/text/config_text.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

#include <skeg/client/config.hpp>
#include <skeg/model/detail/format.hpp>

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

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  constexpr std::string_view space = " \t\r\n";
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  const auto first = text.find_first_not_of(space);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(space) - first + 1);
}

std::string read_token(std::string_view text, const std::string& name) {
  const auto token = trimmed(text);
  if (token.empty()) throw ConfigError(name + " is empty");
  if (std::ranges::any_of(token, [](unsigned char c) { return c < ' ' || c == 0x7f; })) {
    throw ConfigError(name + " holds a line break or a control character");
  }
  return std::string{token};
}

std::string lower_case(std::string_view text) {
  std::string result{text};
  std::ranges::transform(result, result.begin(),
                         [](char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; });
  return result;
}

std::string one_line(std::string_view text) {
  constexpr std::size_t longest = 2000;
  std::string line;
  for (const char c : trimmed(text)) {
    const auto byte = static_cast<unsigned char>(c);
    if (line.size() >= longest && ((byte & 0xc0U) != 0x80 || line.size() > longest + 3)) return line + "...";
    if (byte > 0x20 && byte != 0x7f) {
      line += c;
    } else if (!line.ends_with(' ')) {
      line += ' ';
    }
  }
  return line;
}

std::string quote_name(std::string_view text) {
  return Json(text).dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace skeg::detail
