#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace skeg::detail {

/// An absolute URL, taken apart. Its query and fragment are dropped.
struct UrlParts {
  /// Scheme and host are in lower case, and an IPv6 address is in brackets.
  std::string scheme{};
  std::string host{};
  std::optional<std::uint16_t> port{};
  /// "user" or "user:password", still escaped, or empty.
  std::string user_info{};
  std::string path{};
};

/// Nothing if `url` is malformed or has no scheme.
std::optional<UrlParts> split_url(const std::string& url);

}  // namespace skeg::detail
