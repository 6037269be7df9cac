#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace skeg::gotemplate::detail {

constexpr char32_t replacement_rune = 0xFFFD;

/// One character of a text. A byte that is not UTF-8 is read as U+FFFD, as in Go.
struct Rune {
  char32_t code = 0;
  std::string_view bytes{};

  bool is_malformed() const { return code == replacement_rune && bytes.size() == 1; }
};

/// Removes the first character of a text that is not empty.
Rune take_rune(std::string_view& text);
std::size_t count_runes(std::string_view text);
/// U+FFFD for what is no character.
std::string encode_rune(std::int64_t code);

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
inline bool is_ascii_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
inline bool is_digit_rune(char32_t code) { return code >= '0' && code <= '9'; }

// As Go's functions of these names. No locale has a say.
bool is_letter(char32_t code);
bool is_printable(char32_t code);
bool is_space(char32_t code);
char32_t to_upper(char32_t code);
char32_t to_lower(char32_t code);

/// Like `text.find`, but in linear time whatever the texts are.
std::size_t find_text(std::string_view text, std::string_view part);

}  // namespace skeg::gotemplate::detail
