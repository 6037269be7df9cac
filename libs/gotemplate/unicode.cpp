#include "gotemplate/unicode.hpp"

#include <clocale>
#include <cstring>
#include <cwctype>

namespace skeg::gotemplate::detail {
namespace {

locale_t character_tables() {
  static const locale_t tables = [] {
    const locale_t unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    return unicode ? unicode : newlocale(LC_CTYPE_MASK, "C", nullptr);
  }();
  return tables;
}

bool is_character(std::int64_t code) { return code >= 0 && code <= 0x10FFFF && (code < 0xD800 || code > 0xDFFF); }

Rune first_rune(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  if (lead < 0x80) return {lead, text.substr(0, 1)};
  const Rune malformed{replacement_rune, text.substr(0, 1)};
  const std::size_t size = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2;
  if (lead < 0xC2 || lead > 0xF4 || text.size() < size) return malformed;
  char32_t code = lead & (0x7FU >> size);
  for (const char byte : text.substr(1, size - 1)) {
    if ((byte & 0xC0) != 0x80) return malformed;
    code = code << 6 | (byte & 0x3F);
  }
  const bool overlong = (size == 3 && code < 0x800) || (size == 4 && code < 0x10000);
  return overlong || !is_character(code) ? malformed : Rune{code, text.substr(0, size)};
}

}  // namespace

Rune take_rune(std::string_view& text) {
  const Rune rune = first_rune(text);
  text.remove_prefix(rune.bytes.size());
  return rune;
}

std::size_t count_runes(std::string_view text) {
  std::size_t count = 0;
  for (; !text.empty(); take_rune(text)) ++count;
  return count;
}

std::string encode_rune(std::int64_t code) {
  if (!is_character(code)) code = replacement_rune;
  if (code < 0x80) return {static_cast<char>(code)};
  const std::size_t size = code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
  std::string bytes(size, '\0');
  for (std::size_t i = size - 1; i > 0; --i, code >>= 6) bytes[i] = static_cast<char>(0x80 | (code & 0x3F));
  bytes[0] = static_cast<char>((0xF00 >> size) | code);
  return bytes;
}

bool is_letter(char32_t code) { return iswalpha_l(code, character_tables()) != 0; }

bool is_printable(char32_t code) {
  if (code < 0x80) return code >= ' ' && code < 0x7F;
  // The C library counts invisible and private characters as printable, and Go does not.
  const bool invisible = code == 0xAD || (code >= 0x200B && code <= 0x200F) || (code >= 0x202A && code <= 0x202E) ||
                         (code >= 0x2060 && code <= 0x206F) || code == 0xFEFF;
  const bool is_private = (code >= 0xE000 && code <= 0xF8FF) || code >= 0xF0000;
  return !invisible && !is_private && !is_space(code) && iswprint_l(code, character_tables()) != 0;
}

bool is_space(char32_t code) {
  if (code < 0x80) return code == ' ' || (code >= '\t' && code <= '\r');
  return code == 0x85 || code == 0xA0 || code == 0x1680 || (code >= 0x2000 && code <= 0x200A) || code == 0x2028 ||
         code == 0x2029 || code == 0x202F || code == 0x205F || code == 0x3000;
}

char32_t to_upper(char32_t code) { return towupper_l(code, character_tables()); }
char32_t to_lower(char32_t code) { return towlower_l(code, character_tables()); }

std::size_t find_text(std::string_view text, std::string_view part) {
  if (part.empty()) return 0;
  if (part.size() > text.size()) return std::string_view::npos;
  // A sanitizer's memmem checks the whole text on each call, which would make splitting quadratic.
  if (part.size() <= 4) return text.find(part);
  const void* found = memmem(text.data(), text.size(), part.data(), part.size());
  return found ? static_cast<const char*>(found) - text.data() : std::string_view::npos;
}

}  // namespace skeg::gotemplate::detail
