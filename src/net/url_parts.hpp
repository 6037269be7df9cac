#pragma once

#include <cstdint>
#include <map>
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
std::optional<UrlParts> split_url(std::string_view url);

/// A URL's host as a resolver or a certificate has it: an IPv6 address has no brackets, and its zone is unescaped.
std::string bare_host(std::string_view host);

/// Undoes percent escapes. A malformed one stays as it is.
std::string percent_decoded(std::string_view text);

/// The names and values of a URL's query, unescaped. Repeats keep their order.
std::multimap<std::string, std::string> split_query(std::string_view query);

}  // namespace skeg::detail
