#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

// The encodings of RFC 4648, with their standard alphabets and padding.
namespace skeg::detail {

enum class Radix { base32, base64 };

std::string radix_encode(Radix radix, std::string_view bytes);

struct RadixDecoding {
  std::string bytes{};
  std::optional<std::size_t> illegal_at{};  ///< The offset that Go would report, if the text is malformed.
};

/// Accepts what Go, and so the API server, does: padding is required and line breaks are skipped.
RadixDecoding radix_decode(Radix radix, std::string_view text);

inline std::string base64_encode(std::string_view bytes) { return radix_encode(Radix::base64, bytes); }

/// Empty if malformed, so that the caller can name the field.
std::optional<std::string> base64_decode(std::string_view text);

}  // namespace skeg::detail
