#include "gotemplate/unicode.hpp"

#include <array>
#include <cstring>

#include <utf8proc.h>

#include "support/text/utf8.hpp"

namespace skeg::gotemplate::detail {
namespace {

utf8proc_category_t category_of(char32_t code) { return utf8proc_category(static_cast<utf8proc_int32_t>(code)); }

}  // namespace

Rune take_rune(std::string_view& text) {
  const auto [code, length] = skeg::detail::first_code_point(text);
  const Rune rune = length == 0 ? Rune{replacement_rune, text.substr(0, 1)} : Rune{code, text.substr(0, length)};
  text.remove_prefix(rune.bytes.size());
  return rune;
}

std::size_t count_runes(std::string_view text) {
  std::size_t count = 0;
  for (; !text.empty(); take_rune(text)) ++count;
  return count;
}

std::string encode_rune(std::int64_t code) {
  auto point = static_cast<utf8proc_int32_t>(code);
  if (point != code || !utf8proc_codepoint_valid(point)) point = replacement_rune;
  std::array<utf8proc_uint8_t, 4> bytes{};
  return {bytes.data(), bytes.data() + utf8proc_encode_char(point, bytes.data())};
}

bool is_letter(char32_t code) {
  return category_of(code) >= UTF8PROC_CATEGORY_LU && category_of(code) <= UTF8PROC_CATEGORY_LO;
}

// The categories of letters, marks, numbers, punctuation and symbols follow one another.
bool is_printable(char32_t code) {
  return code == ' ' || (category_of(code) >= UTF8PROC_CATEGORY_LU && category_of(code) <= UTF8PROC_CATEGORY_SO);
}

bool is_space(char32_t code) {
  return (code >= '\t' && code <= '\r') || code == 0x85 ||
         (category_of(code) >= UTF8PROC_CATEGORY_ZS && category_of(code) <= UTF8PROC_CATEGORY_ZP);
}

// Unicode gives a sharp s no capital of one character, and neither does Go, but utf8proc does.
char32_t to_upper(char32_t code) {
  return code == U'\u00DF' ? code : static_cast<char32_t>(utf8proc_toupper(static_cast<utf8proc_int32_t>(code)));
}
char32_t to_lower(char32_t code) {
  return static_cast<char32_t>(utf8proc_tolower(static_cast<utf8proc_int32_t>(code)));
}

std::size_t find_text(std::string_view text, std::string_view part) {
  if (part.empty()) return 0;
  if (part.size() > text.size()) return std::string_view::npos;
  // A sanitizer's memmem checks the whole text on each call, which would make splitting quadratic.
  if (part.size() <= 4) return text.find(part);
  const void* found = memmem(text.data(), text.size(), part.data(), part.size());
  return found ? static_cast<const char*>(found) - text.data() : std::string_view::npos;
}

}  // namespace skeg::gotemplate::detail
