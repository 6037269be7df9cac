#pragma once

#include <algorithm>
#include <cctype>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace skeg::detail {

/// Names and values, in the order in which they were sent.
using HttpHeaders = std::vector<std::pair<std::string, std::string>>;

/// Header names ignore case.
inline bool same_header(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, [](unsigned char x, unsigned char y) { return std::tolower(x) == std::tolower(y); });
}

/// The first value of a header, or empty.
inline std::string header_value(const HttpHeaders& headers, std::string_view name) {
  const auto found = std::ranges::find_if(headers, [&](const auto& header) { return same_header(header.first, name); });
  return found == headers.end() ? "" : found->second;
}

}  // namespace skeg::detail
