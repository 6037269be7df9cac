#pragma once

#include <string>
#include <string_view>

namespace skeg::web {

bool is_http_url(std::string_view text);

/// A URL without its user, password and query, to be published.
std::string public_url(std::string_view url);

/// The same for messages, which also leave out what only may be a password.
std::string shown_url(std::string_view url);

/// The URL of a file below `base`. `path` is escaped, and a query of `base` is kept.
std::string url_below(std::string_view base, std::string_view path);

/// `url` with the user and password of `lender`, if both have the same scheme, host and port.
std::string with_credentials_of(const std::string& lender, const std::string& url);

}  // namespace skeg::web
