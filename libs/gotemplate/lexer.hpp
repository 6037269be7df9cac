#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace skeg::gotemplate::detail {

struct Token {
  enum class Type { end_of_file, text, open, close, word, field, variable, dot, number, string, character, symbol };

  Type type = Type::end_of_file;
  /// As written, except that text is trimmed and a field lacks its dot.
  std::string_view text{};
  int line = 1;
  bool after_space = false;

  bool is_symbol(std::string_view symbol) const { return type == Type::symbol && text == symbol; }
  bool is_word(std::string_view word) const { return type == Type::word && text == word; }
};

/// Splits a template into tokens, drops its comments and obeys its trim markers. A copy can look ahead.
class Lexer {
 public:
  Lexer(std::string_view name, std::string_view text) : name_(name), rest_(text) {}

  /// Throws TemplateError.
  Token next();

 private:
  Token next_outside_action();
  Token next_inside_action();
  std::string_view take(std::size_t size);
  bool skip_space();
  bool take_close();
  void skip_comment();
  std::size_t name_end(std::size_t start) const;
  std::size_t number_end() const;
  std::size_t quoted_end() const;

  std::string_view name_;
  std::string_view rest_;
  int line_ = 1;
  /// Where the action that is being read began, or 0.
  int action_line_ = 0;
};

/// What a quoted token stands for. Nothing if an escape is malformed.
std::optional<std::string> unquote(std::string_view token);

/// A part of the template for an error: on one line, and cut if it is long.
std::string excerpt(std::string_view source);

[[noreturn]] void fail_at(std::string_view name, int line, const std::string& cause);

}  // namespace skeg::gotemplate::detail
