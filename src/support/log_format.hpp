#pragma once

#include <chrono>
#include <optional>
#include <string>

#include <skeg/client/log.hpp>

namespace skeg::detail {

std::string_view name_of(LogLevel level);
std::optional<LogLevel> log_level_named(std::string_view name);

/// One line without its newline. Control characters are escaped, so an object's text cannot forge a line.
std::string text_line(const LogRecord& record, std::chrono::system_clock::time_point time);
std::string json_line(const LogRecord& record, std::chrono::system_clock::time_point time);

}  // namespace skeg::detail
