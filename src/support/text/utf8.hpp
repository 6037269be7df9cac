#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace skeg::detail {

struct CodePoint {
  char32_t value{};
  std::size_t length{};  ///< In bytes; 0 if they are not well-formed UTF-8.
};

inline bool starts_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80; }

std::size_t count_characters(std::string_view text);

/// The first character of `text`, which must not be empty.
CodePoint first_code_point(std::string_view text);

/// At most `max_bytes` of `text`, cut between characters, with U+FFFD for each byte that is not UTF-8. For messages,
/// which must be stored whatever they quote.
std::string to_valid_utf8(std::string_view text, std::size_t max_bytes);

}  // namespace skeg::detail
