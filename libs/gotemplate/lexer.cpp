#include "gotemplate/lexer.hpp"

#include <algorithm>
#include <charconv>
#include <cstdint>

#include "gotemplate/template.hpp"
#include "gotemplate/unicode.hpp"

namespace skeg::gotemplate::detail {
namespace {

constexpr std::string_view blanks = " \t\r\n";

bool is_blank_at(std::string_view text, std::size_t at) {
  return at < text.size() && blanks.find(text[at]) != std::string_view::npos;
}

/// Reads what follows a backslash.
bool take_escape(std::string_view& text, char quote, std::string& out) {
  constexpr std::string_view letters = "abfnrtv\\";
  constexpr std::string_view meanings = "\a\b\f\n\r\t\v\\";
  const char letter = text.front();
  if (const std::size_t at = letters.find(letter); at != std::string_view::npos || letter == quote) {
    out += letter == quote ? quote : meanings[at];
    text.remove_prefix(1);
    return true;
  }
  const bool octal = is_digit(letter);
  const std::size_t size = octal ? 3 : letter == 'x' ? 2 : letter == 'u' ? 4 : letter == 'U' ? 8 : 0;
  if (!octal) text.remove_prefix(1);
  if (size == 0 || text.size() < size) return false;
  std::uint32_t code = 0;
  const std::string digits(text.substr(0, size));
  const char* end = digits.data() + digits.size();
  if (std::from_chars(digits.data(), end, code, octal ? 8 : 16).ptr != end) return false;
  text.remove_prefix(size);
  const bool is_byte = size < 4;
  if (code > (is_byte ? 0xFFU : 0x10FFFFU) || (code >= 0xD800 && code <= 0xDFFF)) return false;
  if (is_byte && quote == '"') {
    out += static_cast<char>(code);
  } else {
    out += encode_rune(code);
  }
  return true;
}

}  // namespace

Token Lexer::next() { return action_line_ == 0 ? next_outside_action() : next_inside_action(); }

Token Lexer::next_outside_action() {
  while (!rest_.empty()) {
    const int line = line_;
    std::string_view text = take(rest_.find("{{"));
    const bool trims = rest_.starts_with("{{-") && is_blank_at(rest_, 3);
    if (trims) text = text.substr(0, text.find_last_not_of(blanks) + 1);
    if (!text.empty()) return {Token::Type::text, text, line};

    const int open_line = line_;
    const std::string_view open = take(trims ? 4 : 2);
    if (!rest_.starts_with("/*")) {
      action_line_ = open_line;
      return {Token::Type::open, open, open_line};
    }
    skip_comment();
  }
  return {Token::Type::end_of_file, rest_, line_};
}

Token Lexer::next_inside_action() {
  const bool after_space = skip_space();
  const int line = line_;
  const auto token = [&](Token::Type type, std::size_t size) { return Token{type, take(size), line, after_space}; };
  if (const std::string_view before = rest_; take_close()) {
    action_line_ = 0;
    return {Token::Type::close, before.substr(0, 0), line, after_space};
  }
  if (rest_.empty()) fail_at(name_, action_line_, "the action has no closing }}");

  const char first = rest_.front();
  if (first == '"' || first == '`') return token(Token::Type::string, quoted_end());
  if (first == '\'') return token(Token::Type::character, quoted_end());
  if (first == '$') return token(Token::Type::variable, name_end(1));
  if (is_digit(first) || first == '+' || first == '-' || (first == '.' && rest_.size() > 1 && is_digit(rest_[1]))) {
    return token(Token::Type::number, number_end());
  }
  if (first == '.') {
    if (name_end(1) == 1) return token(Token::Type::dot, 1);
    take(1);
    return token(Token::Type::field, name_end(0));
  }
  if (const std::size_t size = name_end(0); size > 0) return token(Token::Type::word, size);
  if (rest_.starts_with(":=")) return token(Token::Type::symbol, 2);
  // The parser refuses those that mean nothing.
  std::string_view ahead = rest_;
  return token(Token::Type::symbol, take_rune(ahead).bytes.size());
}

std::string_view Lexer::take(std::size_t size) {
  const std::string_view taken = rest_.substr(0, size);
  rest_.remove_prefix(taken.size());
  line_ += static_cast<int>(std::ranges::count(taken, '\n'));
  return taken;
}

/// Leaves the blank that belongs to a trim marker.
bool Lexer::skip_space() {
  const std::size_t size = std::min(rest_.find_first_not_of(blanks), rest_.size());
  take(size > 0 && rest_.substr(size).starts_with("-}}") ? size - 1 : size);
  return size > 0;
}

bool Lexer::take_close() {
  const bool trims = is_blank_at(rest_, 0) && rest_.substr(1).starts_with("-}}");
  if (!trims && !rest_.starts_with("}}")) return false;
  take(trims ? rest_.find_first_not_of(blanks, 4) : 2);
  return true;
}

void Lexer::skip_comment() {
  const std::size_t end = rest_.find("*/", 2);
  if (end == std::string_view::npos) fail_at(name_, line_, "the comment has no closing */");
  take(end + 2);
  if (!take_close()) fail_at(name_, line_, "}} must follow the end of a comment at once");
}

std::size_t Lexer::name_end(std::size_t start) const {
  for (std::string_view ahead = rest_.substr(start); !ahead.empty(); start = rest_.size() - ahead.size()) {
    const char32_t code = take_rune(ahead).code;
    if (code != '_' && !is_digit_rune(code) && !is_letter(code)) break;
  }
  return start;
}

/// Takes too much rather than too little, so that "12abc" is one malformed number.
std::size_t Lexer::number_end() const {
  std::size_t end = 1;
  for (; end < rest_.size(); ++end) {
    const char c = rest_[end];
    const int previous = rest_[end - 1] | 0x20;
    const bool signs_exponent = (c == '+' || c == '-') && (previous == 'e' || previous == 'p');
    if (!is_digit(c) && !is_ascii_letter(c) && c != '_' && c != '.' && !signs_exponent) break;
  }
  return end;
}

std::size_t Lexer::quoted_end() const {
  const char quote = rest_.front();
  for (std::size_t at = 1; at < rest_.size(); ++at) {
    if (rest_[at] == quote) return at + 1;
    if (quote == '`') continue;
    if (rest_[at] == '\n') break;
    if (rest_[at] == '\\') ++at;
  }
  fail_at(name_, line_, std::string("the quoted text has no closing ") + quote);
}

std::optional<std::string> unquote(std::string_view token) {
  const char quote = token.front();
  std::string_view text = token.substr(1, token.size() - 2);
  std::string out;
  while (!text.empty()) {
    const char c = text.front();
    text.remove_prefix(1);
    if (c == '\\' && quote != '`') {
      if (text.empty() || !take_escape(text, quote, out)) return {};
    } else if (c != '\r' || quote != '`') {
      out += c;
    }
  }
  return out;
}

std::string excerpt(std::string_view source) {
  constexpr std::size_t longest = 300;
  std::string out;
  while (!source.empty() && out.size() < longest) {
    const char32_t code = take_rune(source).code;
    out += is_space(code) ? " " : encode_rune(is_printable(code) ? code : replacement_rune);
  }
  return source.empty() ? out : out + "...";
}

void fail_at(std::string_view name, int line, const std::string& cause) {
  throw TemplateError(std::string(name) + ":" + std::to_string(line) + ": " + cause);
}

}  // namespace skeg::gotemplate::detail
