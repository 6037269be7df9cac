#include "generator/compatibility.hpp"

#include <sstream>

#include "support/text/text.hpp"

namespace skeg::generator {
namespace {

/// The type of each "header: Struct::member", and an empty one for each "header: Struct". Reads what `emit` writes.
std::map<std::string, std::string> declarations_in(const Files& files) {
  std::map<std::string, std::string> declarations;
  for (const auto& [path, text] : files) {
    if (!path.ends_with(".hpp")) continue;
    std::istringstream lines{text};
    std::string owner;
    for (std::string word, rest; lines >> word && std::getline(lines, rest);) {
      if (word == "struct") {
        owner = path + ":" + rest.substr(0, rest.find(" {"));
        declarations[owner];
      } else if (word == "};") {
        owner.clear();
      } else if (!owner.empty() && word != "static" && !word.starts_with("SKEG_")) {
        const std::string declarator = word + rest.substr(0, std::min(rest.find(" = "), rest.find('{')));
        const std::size_t space = declarator.rfind(' ');
        declarations[owner + "::" + declarator.substr(space + 1)] = declarator.substr(0, space);
      }
    }
  }
  return declarations;
}

}  // namespace

std::vector<std::string> breaking_changes(const Files& before, const Files& after) {
  const auto kept = declarations_in(after);
  std::vector<std::string> changes;
  for (const auto& [name, type] : declarations_in(before)) {
    const auto found = kept.find(name);
    if (found == kept.end()) {
      changes.push_back(name + " would be dropped");
    } else if (found->second != type) {
      changes.push_back(detail::format("{} would change from {} to {}", name, type, found->second));
    }
  }
  return changes;
}

}  // namespace skeg::generator
