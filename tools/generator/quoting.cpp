#include "generator/quoting.hpp"

#include <algorithm>

#include "support/text/text.hpp"
#include "support/text/utf8.hpp"

namespace skeg::generator {
namespace {

using detail::format;

constexpr std::size_t columns = 120;
constexpr std::size_t longest_paragraph = 600;

/// Controls, line separators, and the marks that make text display in another order than it is compiled in.
bool is_blank(char32_t c) {
  return c <= ' ' || (c >= 0x7f && c <= 0xa0) || c == 0x61c || (c >= 0x2000 && c <= 0x200f) ||
         (c >= 0x2028 && c <= 0x202f) || (c >= 0x2066 && c <= 0x2069) || c == 0xfeff;
}

std::string paragraph(std::string_view original, std::string_view indent) {
  const std::string text =
      detail::to_valid_utf8(original, longest_paragraph) + (original.size() > longest_paragraph ? "... " : " ");
  std::string lines;
  std::string line;
  std::string word;
  const auto end_line = [&] {
    // A backslash, or its trigraph, would join the next line to the comment.
    if (line.ends_with('\\') || line.ends_with("?\?/")) line += " //";
    if (!line.empty()) lines += format("{}///{}\n", indent, line);
    line.clear();
  };
  for (std::string_view rest = text; !rest.empty();) {
    const detail::CodePoint character = detail::first_code_point(rest);
    if (!is_blank(character.value)) {
      word += rest.substr(0, character.length);
    } else if (!word.empty()) {
      if (indent.size() + line.size() + word.size() + 4 > columns) end_line();
      line += " " + word;
      word.clear();
    }
    rest.remove_prefix(character.length);
  }
  end_line();
  return lines;
}

}  // namespace

std::string literal(std::string_view text) {
  std::string quoted = "\"";
  for (const unsigned char c : text) {
    if (c < ' ' || c >= 0x7f) {
      quoted += format("\\{:03o}", static_cast<unsigned>(c));
      continue;
    }
    if (c == '"' || c == '\\' || (c == '?' && quoted.ends_with('?'))) quoted += '\\';
    quoted += static_cast<char>(c);
  }
  quoted += '"';
  return text.find('\0') == text.npos ? quoted : format("std::string_view({}, {})", quoted, text.size());
}

std::string comment(std::string_view text, std::string_view indent) {
  std::string lines;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find('\n'), text.size());
    lines += paragraph(text.substr(0, end), indent);
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return lines;
}

}  // namespace skeg::generator
