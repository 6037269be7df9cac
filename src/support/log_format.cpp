#include "support/log_format.hpp"

#include <array>
#include <cstdio>
#include <ctime>

#include "support/text/json.hpp"

namespace skeg::detail {
namespace {

std::string timestamp(std::chrono::system_clock::time_point time) {
  const auto seconds = std::chrono::floor<std::chrono::seconds>(time);
  const std::time_t epoch = seconds.time_since_epoch().count();
  std::tm parts{};
  gmtime_r(&epoch, &parts);
  std::array<char, 32> text{};
  const std::size_t size = std::strftime(text.data(), text.size(), "%FT%T", &parts);
  return format("{}.{:03}Z", std::string_view(text.data(), size), (time - seconds) / std::chrono::milliseconds{1});
}

void append_printable(std::string& line, std::string_view text) {
  for (const char c : text) {
    if (c == '\n') {
      line += "\\n";
    } else if (static_cast<unsigned char>(c) < 0x20 || c == 0x7f) {
      line += format("\\x{:02x}", static_cast<int>(c));
    } else {
      line += c;
    }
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
    append_printable(line,
                     value.empty() || value.find_first_of(" \"=") != std::string::npos ? json_quoted(value) : value);
  }
  return line;
}

std::string json_line(const LogRecord& record, std::chrono::system_clock::time_point time) {
  std::string line = format(R"({{"ts":"{}","level":"{}","msg":{})", timestamp(time), name_of(record.level),
                            json_quoted(record.message));
  for (const auto& [name, value] : record.fields) line += format(",{}:{}", json_quoted(name), json_quoted(value));
  return line + '}';
}

void print_line(std::string line) {
  line += '\n';
  std::fwrite(line.data(), 1, line.size(), stderr);
}

}  // namespace skeg::detail
