#include "client/requests/reply_headers.hpp"

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <ctime>
#include <iomanip>
#include <sstream>

namespace skeg::detail {

std::optional<std::string> parse_warning(std::string_view value) {
  const std::size_t quote = value.find('"');
  if (!value.starts_with("299 ") || quote == std::string_view::npos) return std::nullopt;
  std::string text;
  for (std::size_t i = quote + 1; i < value.size(); ++i) {
    if (value[i] == '"') return text;
    if (value[i] == '\\') ++i;
    text += value.substr(i, 1);
  }
  return std::nullopt;
}

std::optional<std::chrono::seconds> parse_retry_after(const std::string& value) {
  constexpr std::int64_t longest = std::int64_t{24} * 3600;
  if (value.empty()) return std::nullopt;
  std::int64_t seconds{};
  const auto read = std::from_chars(value.data(), value.data() + value.size(), seconds);
  if (read.ec != std::errc{} || read.ptr != value.data() + value.size()) {
    std::istringstream text{value};
    text.imbue(std::locale::classic());
    std::tm date{};
    if (!(text >> std::get_time(&date, "%a, %d %b %Y %H:%M:%S GMT"))) return std::nullopt;
    seconds = timegm(&date) - std::time(nullptr);
  }
  return std::chrono::seconds{std::clamp<std::int64_t>(seconds, 0, longest)};
}

}  // namespace skeg::detail
