#include "harness/files/words.hpp"

#include <skeg/model/error.hpp>

namespace skeg::harness {
namespace {

constexpr auto npos = std::string_view::npos;
constexpr std::string_view name_characters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_";
constexpr std::string_view blanks = " \t\r\n";

/// Removes the first `size` characters of `text`, or all of them, and gives them.
std::string_view take(std::string_view& text, std::size_t size) {
  const std::string_view taken = text.substr(0, size);
  text.remove_prefix(taken.size());
  return taken;
}

void read_double_quoted(std::string_view& text, std::string& word) {
  while (true) {
    word += take(text, text.find_first_of("\"\\"));
    if (text.empty()) throw ParseError("a double quote is not closed");
    if (take(text, 1) == "\"") return;
    const std::string_view escaped = take(text, 1);
    if (escaped.find_first_of("\"\\$`\n") == npos) word += '\\';
    if (escaped != "\n") word += escaped;
  }
}

std::string read_word(std::string_view& text) {
  std::string word;
  while (!text.empty() && blanks.find(text.front()) == npos) {
    const std::string_view next = take(text, 1);
    if (next == "'") {
      word += take(text, text.find('\''));
      if (take(text, 1).empty()) throw ParseError("a single quote is not closed");
    } else if (next == "\"") {
      read_double_quoted(text, word);
    } else if (next == "\\") {
      if (text.empty()) throw ParseError("it ends in a backslash");
      if (const std::string_view escaped = take(text, 1); escaped != "\n") word += escaped;
    } else {
      word += next;
    }
  }
  return word;
}

}  // namespace

std::string expand_variables(std::string_view text, const detail::Environment& variables) {
  std::string result;
  while (true) {
    result += take(text, text.find('$'));
    if (take(text, 1).empty()) return result;
    if (text.starts_with('{')) {
      take(text, 1);
      const std::string name{take(text, text.find('}'))};
      if (take(text, 1).empty()) throw ParseError("a ${ is not closed; write $$ for a dollar sign");
      result += variables(name.c_str());
    } else if (const std::string name{take(text, text.find_first_not_of(name_characters))}; !name.empty()) {
      result += variables(name.c_str());
    } else {
      if (text.starts_with('$')) take(text, 1);
      result += '$';
    }
  }
}

std::vector<std::string> split_words(std::string_view text) {
  if (text.find('\0') != npos) throw ParseError("it holds a zero byte");
  std::vector<std::string> words;
  while (true) {
    take(text, text.find_first_not_of(blanks));
    if (text.empty()) return words;
    if (text.starts_with("\\\n")) {
      take(text, 2);
    } else if (text.starts_with('#')) {
      take(text, text.find('\n'));
    } else {
      words.push_back(read_word(text));
    }
  }
}

}  // namespace skeg::harness
