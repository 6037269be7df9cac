#include "model/crd/cel.hpp"

#include <algorithm>

#include <skeg/model/detail/format.hpp>

namespace skeg::detail {

std::optional<std::string> cel_name(std::string_view wire_name) {
  constexpr std::string_view reserved[] = {"as",       "break",   "const",  "continue", "else", "false", "for",
                                           "function", "if",      "import", "in",       "let",  "loop",  "namespace",
                                           "null",     "package", "return", "true",     "var",  "void",  "while"};
  if (std::ranges::find(reserved, wire_name) != std::end(reserved)) return format("__{}__", wire_name);

  std::string name;
  for (std::size_t i = 0; i < wire_name.size(); ++i) {
    const char c = wire_name[i];
    if (wire_name.substr(i).starts_with("__")) {
      name += "__underscores__";
      ++i;
    } else if (c == '.' || c == '-' || c == '/') {
      name += c == '.' ? "__dot__" : c == '-' ? "__dash__" : "__slash__";
    } else if (c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (i > 0 && c >= '0' && c <= '9')) {
      name += c;
    } else {
      return std::nullopt;
    }
  }
  return name;
}

std::string presence_rule(const std::vector<std::string>& path) {
  const auto is_present = [&](std::string reference) {
    std::string test;
    for (const std::string& name : path) {
      reference += "." + name;
      test += format("{}has({})", test.empty() ? "" : " && ", reference);
    }
    return path.size() == 1 ? test : "(" + test + ")";
  };
  return is_present("self") + " == " + is_present("oldSelf");
}

}  // namespace skeg::detail
