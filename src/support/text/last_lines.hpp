#pragma once

#include <string>
#include <string_view>

namespace skeg::detail {

/// The end of a program's log, short enough for an error message and on one line.
inline std::string last_lines(std::string_view log) {
  constexpr std::size_t limit = 1000;
  log = log.substr(0, log.find_last_not_of("\r\n ") + 1);
  if (log.empty()) return "(nothing)";
  std::string line = log.size() > limit ? "..." : "";
  for (const char c : log.substr(log.size() > limit ? log.size() - limit : 0)) {
    line += c == '\n' ? std::string_view(" | ") : std::string_view(&c, 1);
  }
  return line;
}

}  // namespace skeg::detail
