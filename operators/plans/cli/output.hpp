#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <skeg/model/json.hpp>

// Packages, indexes and clusters choose much of what is printed, so none of it may reach a terminal as a control code.
namespace skeg::plans::cli {

/// The text on one line, with a space for each control character.
std::string printable(std::string_view text);

/// A line on standard output.
void say(const std::string& line);

/// A line on standard error.
void warn(const std::string& line);

using Row = std::vector<std::string>;

/// Aligned columns. The first row has the headings.
void print_table(std::vector<Row> rows);

/// `format` is "json" or "yaml".
void print_as(const std::string& format, const Json& value);

struct Tree {
  std::string label{};
  std::vector<Tree> children{};

  /// The new child, until the next is added.
  Tree& add(std::string child) { return children.emplace_back(Tree{.label = std::move(child)}); }

  /// Ends with a newline.
  std::string str() const;
};

void print_tree(const Tree& tree);

/// " (serial strategy)" or " (parallel strategy)", as a plan or phase with this `strategy` runs.
std::string strategy_note(const std::string& strategy);

}  // namespace skeg::plans::cli
