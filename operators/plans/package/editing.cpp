#include "plans/package/editing.hpp"

#include <algorithm>
#include <sstream>
#include <vector>

#include <skeg/model/error.hpp>
#include <skeg/model/yaml.hpp>

#include "plans/package/field.hpp"
#include "support/text/text.hpp"

namespace skeg::plans {
namespace {

std::vector<std::string> lines_of(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) {
    if (line.ends_with('\r')) line.pop_back();
    lines.push_back(line);
  }
  return lines;
}

/// A guess from the layout, which the caller checks by parsing.
std::string inserted(const std::string& text, const std::string& key, bool was_empty, const Json& addition) {
  const std::string mark = text.starts_with("\xEF\xBB\xBF") ? text.substr(0, 3) : "";
  std::vector<std::string> lines = lines_of(text.substr(mark.size()));
  std::size_t head = 0;
  while (head < lines.size() && !lines[head].starts_with(key + ":")) ++head;
  if (head == lines.size()) lines.push_back(key + ":");
  if (was_empty) {  // Drops a "[]" or "null".
    const std::size_t comment = std::min(lines[head].find(" #"), lines[head].size());
    lines[head] = key + ":" + lines[head].substr(comment);
  }

  std::size_t last = head;
  std::size_t margin = 2;
  for (std::size_t next = head + 1; next < lines.size(); ++next) {
    const std::string& line = lines[next];
    const std::size_t start = line.find_first_not_of(' ');
    if (start == std::string::npos || line[start] == '#') continue;
    if (start == 0 && !line.starts_with("- ") && line != "-") break;
    if (last == head) margin = start;
    last = next;
  }
  std::vector<std::string> added = lines_of(to_yaml(addition));
  for (std::string& line : added) line.insert(0, margin, ' ');
  lines.insert(lines.begin() + static_cast<std::ptrdiff_t>(last + 1), added.begin(), added.end());

  const char* ending = text.find("\r\n") == std::string::npos ? "\n" : "\r\n";
  std::string result = mark;
  for (const std::string& line : lines) result.append(line).append(ending);
  return result;
}

}  // namespace

std::string with_addition(const std::string& text, const std::string& file, const std::string& wanted,
                          const Json& addition) {
  Json expected = parse_mapping(text, file);
  std::string key = wanted;  // As the file spells it: a second key would hide the first.
  for (const auto& entry : Field(expected, file).entries()) {
    if (!expected.contains(wanted) && detail::lower_case(entry.first) == wanted) key = entry.first;
  }
  Json& collection = expected[key];
  const bool was_empty = collection.empty();
  if (was_empty) {
    collection = addition;
  } else if (collection.is_array() && addition.is_array()) {
    collection.insert(collection.end(), addition.begin(), addition.end());
  } else if (collection.is_object() && addition.is_object()) {
    collection.update(addition);
  }
  const std::string advice = "cannot add to " + key + " in " + file + " and keep its layout; edit the file by hand";
  std::string result = inserted(text, key, was_empty, addition);
  try {
    if (parse_mapping(result, file) != expected) throw Error(advice);
  } catch (const ParseError&) {
    throw Error(advice);
  }
  return result;
}

}  // namespace skeg::plans
