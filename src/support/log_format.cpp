#include "support/log_format.hpp"

#include <algorithm>
#include <array>
#include <ctime>
#include <utility>

#include "support/text/json.hpp"

namespace skeg::detail {
namespace {

std::string timestamp(std::chrono::system_clock::time_point time) {
  const auto seconds = std::chrono::floor<std::chrono::seconds>(time);
  const std::time_t epoch = seconds.time_since_epoch().count();
  // The calendar is much of a line's cost, so it is asked once a second.
  thread_local std::optional<std::time_t> known_epoch;
  thread_local std::array<char, 32> text{};
  if (std::exchange(known_epoch, epoch) != epoch) {
    std::tm parts{};
    gmtime_r(&epoch, &parts);
    std::strftime(text.data(), text.size(), "%FT%T", &parts);
  }
  return format("{}.{:03}Z", std::string_view(text.data()), (time - seconds) / std::chrono::milliseconds{1});
}

void append_printable(std::string& line, std::string_view text) {
  while (true) {
    const auto control = std::ranges::find_if(text, [](unsigned char c) { return c < 0x20 || c == 0x7f; });
    line.append(text.begin(), control);
    if (control == text.end()) return;
    line += *control == '\n' ? "\\n" : format("\\x{:02x}", static_cast<int>(*control));
    text = {control + 1, text.end()};
  }
}

}  // namespace

std::string_view name_of(LogLevel level) {
  constexpr std::array<std::string_view, 4> names{"debug", "info", "warning", "error"};
  return names.at(static_cast<std::size_t>(level));
}

std::optional<LogLevel> log_level_named(std::string_view name) {
  for (const LogLevel level : {LogLevel::debug, LogLevel::info, LogLevel::warning, LogLevel::error}) {
    if (name_of(level) == name) return level;
  }
  return std::nullopt;
}

std::string text_line(const LogRecord& record, std::chrono::system_clock::time_point time) {
  std::string line = format("{} {:7} ", timestamp(time), name_of(record.level));
  append_printable(line, record.message);
  for (const auto& [name, value] : record.fields) {
    line += ' ';
    append_printable(line, name);
    line += '=';
    if (value.empty() || std::ranges::any_of(value, [](char c) { return c == ' ' || c == '"' || c == '='; })) {
      append_printable(line, json_quoted(value));
    } else {
      append_printable(line, value);
    }
  }
  return line;
}

std::string json_line(const LogRecord& record, std::chrono::system_clock::time_point time) {
  std::string line = format(R"({{"ts":"{}","level":"{}","msg":{})", timestamp(time), name_of(record.level),
                            json_quoted(record.message));
  for (const auto& [name, value] : record.fields) line += format(",{}:{}", json_quoted(name), json_quoted(value));
  return line + '}';
}

}  // namespace skeg::detail
