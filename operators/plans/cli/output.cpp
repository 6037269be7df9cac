#include "plans/cli/output.hpp"

#include <algorithm>
#include <iostream>

#include <skeg/model/yaml.hpp>

#include "support/text/utf8.hpp"

namespace skeg::plans::cli {
namespace {

void draw_children(const Tree& tree, const std::string& margin, std::string& text) {
  for (const Tree& child : tree.children) {
    const bool last = &child == &tree.children.back();
    text += margin + (last ? "└── " : "├── ") + printable(child.label) + '\n';
    draw_children(child, margin + (last ? "    " : "│   "), text);
  }
}

}  // namespace

std::string printable(std::string_view text) {
  std::string line;
  for (const char letter : text) {
    const auto byte = static_cast<unsigned char>(letter);
    if (byte >= 0x80 && byte < 0xA0 && line.ends_with('\xC2')) {
      line.back() = ' ';  // U+0080 to U+009F are controls too.
    } else {
      line += byte < 0x20 || byte == 0x7F ? ' ' : letter;
    }
  }
  line.erase(line.find_last_not_of(' ') + 1);
  return line;
}

void say(const std::string& line) { std::cout << printable(line) << '\n' << std::flush; }

void warn(const std::string& line) { std::cerr << "Warning: " << printable(line) << '\n'; }

void print_table(std::vector<Row> rows) {
  constexpr std::size_t widest = 60;  // One long cell should not push every row off the screen.
  std::vector<std::size_t> widths(rows.front().size());
  for (Row& row : rows) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      row[column] = printable(row[column]);
      if (detail::count_characters(row[column]) <= widest)
        widths[column] = std::max(widths[column], detail::count_characters(row[column]));
    }
  }
  for (const Row& row : rows) {
    std::string line;
    for (std::size_t column = 0; column < row.size(); ++column) {
      line.append(row[column])
          .append(widths[column] - std::min(widths[column], detail::count_characters(row[column])) + 3, ' ');
    }
    say(line);
  }
}

void print_as(const std::string& format, const Json& value) {
  std::cout << (format == "yaml" ? to_yaml(value) : value.dump(2, ' ', true, Json::error_handler_t::replace) + '\n');
}

std::string Tree::str() const {
  std::string text = printable(label) + '\n';
  draw_children(*this, "", text);
  return text;
}

void print_tree(const Tree& tree) { std::cout << tree.str() << std::flush; }

std::string strategy_note(const std::string& strategy) {
  return strategy == "serial" ? " (serial strategy)" : " (parallel strategy)";
}

}  // namespace skeg::plans::cli
