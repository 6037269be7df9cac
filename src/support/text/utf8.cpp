#include "support/text/utf8.hpp"

#include <algorithm>
#include <bit>

namespace skeg::detail {

std::size_t count_characters(std::string_view text) {
  return static_cast<std::size_t>(std::ranges::count_if(text, starts_character));
}

CodePoint first_code_point(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  if (lead < 0x80) return {lead, 1};
  const auto length = static_cast<std::size_t>(std::countl_one(lead));
  if (length < 2 || length > 4 || length > text.size()) return {};
  char32_t value = lead & (0x7FU >> length);
  for (const char byte : text.substr(1, length - 1)) {
    if (starts_character(byte)) return {};
    value = value << 6U | (static_cast<unsigned char>(byte) & 0x3FU);
  }
  constexpr char32_t smallest[] = {0x80, 0x800, 0x10000};
  if (value < smallest[length - 2] || value > 0x10FFFF || (value >= 0xD800 && value <= 0xDFFF)) return {};
  return {value, length};
}

std::string to_valid_utf8(std::string_view text, std::size_t max_bytes) {
  const std::string_view allowed = text.substr(0, max_bytes);
  const auto ascii_end = std::ranges::find_if(allowed, [](unsigned char byte) { return byte >= 0x80; });
  std::string valid(allowed.begin(), ascii_end);
  text.remove_prefix(valid.size());
  while (!text.empty()) {
    const std::size_t length = first_code_point(text).length;
    const std::string_view character = length == 0 ? "\xEF\xBF\xBD" : text.substr(0, length);
    if (valid.size() + character.size() > max_bytes) break;
    valid += character;
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return valid;
}

}  // namespace skeg::detail
