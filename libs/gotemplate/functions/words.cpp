// Sprig's functions on letter case and words.

#include <algorithm>

#include "gotemplate/functions/functions.hpp"
#include "gotemplate/unicode.hpp"

namespace skeg::gotemplate::detail {
namespace {

constexpr char32_t no_rune = 0xFFFFFFFF;

bool is_capital(char32_t code) { return to_lower(code) != code; }
bool is_small(char32_t code) { return to_upper(code) != code; }
bool is_connector(char32_t code) { return code == '-' || code == '_' || is_space(code); }

/// Replaces each character, given the one before it, which at the start is a space. `no_rune` drops it.
Value map_runes(const Call& call, char32_t (*change)(char32_t previous, char32_t code)) {
  Text out(call.heap);
  char32_t previous = ' ';
  for (std::string_view text = call.string(0); !text.empty();) {
    const char32_t code = take_rune(text).code;
    if (const char32_t changed = change(previous, code); changed != no_rune) out << encode_rune(changed);
    previous = code;
  }
  return out.keep();
}

char32_t upper_rune(char32_t, char32_t code) { return to_upper(code); }
char32_t lower_rune(char32_t, char32_t code) { return to_lower(code); }
char32_t swapped_rune(char32_t, char32_t code) { return is_capital(code) ? to_lower(code) : to_upper(code); }
char32_t untitled_rune(char32_t previous, char32_t code) { return is_space(previous) ? to_lower(code) : code; }
char32_t unspaced_rune(char32_t, char32_t code) { return is_space(code) ? no_rune : code; }
char32_t initial_rune(char32_t previous, char32_t code) {
  return is_space(previous) && !is_space(code) ? code : no_rune;
}

char32_t titled_rune(char32_t previous, char32_t code) {
  const bool in_word =
      previous < 0x80 ? previous == '_' || is_digit_rune(previous) || is_letter(previous) : !is_space(previous);
  return in_word ? code : to_upper(code);
}

char32_t peek_rune(std::string_view text) { return text.empty() ? 0 : take_rune(text).code; }

Value camel_case(const Call& call) {
  Text out(call.heap);
  char32_t previous = ' ';
  bool begun = false;
  for (std::string_view text = call.string(0); !text.empty();) {
    const char32_t code = take_rune(text).code;
    const bool joins_words = is_connector(code) && begun && !text.empty() && !is_connector(peek_rune(text));
    if (!joins_words) out << encode_rune(is_connector(previous) ? to_upper(code) : code);
    begun = begun || !is_connector(code);
    previous = code;
  }
  return out.keep();
}

/// "HTTPServer2" has the words "http" and "server2", but "http2xx" has "http" and "2xx".
Value lower_words(const Call& call, char connector) {
  Text out(call.heap);
  char32_t previous = ' ';
  bool in_number_word = false;
  for (std::string_view text = call.string(0); !text.empty();) {
    const char32_t code = take_rune(text).code;
    bool starts_word = false;
    if (is_capital(code)) {
      starts_word =
          is_small(previous) || is_digit_rune(previous) || (is_capital(previous) && is_small(peek_rune(text)));
    } else if (is_digit_rune(code) && is_letter(previous) && !in_number_word) {
      starts_word = is_small(peek_rune(text.substr(std::min(text.find_first_not_of("0123456789"), text.size()))));
    }
    in_number_word = is_digit_rune(code) || (in_number_word && is_small(code));
    if (starts_word || is_connector(code)) out << connector;
    if (!is_connector(code)) out << encode_rune(to_lower(code));
    previous = code;
  }
  return out.keep();
}

Value wrapped(const Call& call, std::string_view line_break, bool breaks_words) {
  const std::size_t width = std::max<std::int64_t>(call.integer(0), 1);
  std::string_view text = call.string(call.size() - 1);
  Text out(call.heap);
  while (text.size() > width) {
    if (text.front() == ' ') {
      text.remove_prefix(1);
      continue;
    }
    std::size_t end = text.rfind(' ', width);
    if (end == std::string_view::npos) end = breaks_words ? width : text.find(' ', width);
    if (end == std::string_view::npos) break;
    out << text.substr(0, end) << (line_break.empty() ? "\n" : line_break);
    text.remove_prefix(text[end] == ' ' ? end + 1 : end);
  }
  return (out << text).keep();
}

}  // namespace

std::span<const Function> word_functions() {
  static constexpr Function functions[] = {
      {"upper", 1, 1, [](const Call& c) { return map_runes(c, upper_rune); }},
      {"lower", 1, 1, [](const Call& c) { return map_runes(c, lower_rune); }},
      {"title", 1, 1, [](const Call& c) { return map_runes(c, titled_rune); }},
      {"untitle", 1, 1, [](const Call& c) { return map_runes(c, untitled_rune); }},
      {"swapcase", 1, 1, [](const Call& c) { return map_runes(c, swapped_rune); }},
      {"nospace", 1, 1, [](const Call& c) { return map_runes(c, unspaced_rune); }},
      {"initials", 1, 1, [](const Call& c) { return map_runes(c, initial_rune); }},
      {"camelcase", 1, 1, camel_case},
      {"snakecase", 1, 1, [](const Call& c) { return lower_words(c, '_'); }},
      {"kebabcase", 1, 1, [](const Call& c) { return lower_words(c, '-'); }},
      {"wrap", 2, 2, [](const Call& c) { return wrapped(c, "\n", false); }},
      {"wrapWith", 3, 3, [](const Call& c) { return wrapped(c, c.string(1), true); }},
  };
  return functions;
}

}  // namespace skeg::gotemplate::detail
