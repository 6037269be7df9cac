#pragma once

#include <string>
#include <string_view>

namespace skeg::detail {

/// One CamelCase word, as the server demands of a condition's reason: "no such theme" becomes "NoSuchTheme".
std::string as_reason(std::string_view text);

}  // namespace skeg::detail
