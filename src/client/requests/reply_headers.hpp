#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace skeg::detail {

/// The text in the value of a Warning header, or nothing if it is not one of the API server's.
std::optional<std::string> parse_warning(std::string_view value);

/// The wait that a Retry-After header asks for, in seconds or by a date, up to a day. Nothing if it is malformed.
std::optional<std::chrono::seconds> parse_retry_after(const std::string& value);

}  // namespace skeg::detail
