#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace skeg::detail {

/// The standard alphabet, with padding.
std::string base64_encode(std::string_view bytes);

/// Accepts what the API server does: padding is required and line breaks are skipped. Empty if malformed, so that
/// the caller can name the field.
std::optional<std::string> base64_decode(std::string_view text);

}  // namespace skeg::detail
