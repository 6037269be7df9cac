#pragma once

#include <cstdint>
#include <string>

#include <skeg/client/log.hpp>

// The log's way to standard error. No call here waits long for a reader, or fails for the lack of one.
namespace skeg::detail {

enum class LogFormat { text, json };

void print_logs_as(LogFormat format);

/// Prints the line, or counts it as a repeat.
void print_record(const LogRecord& record);

/// Prints `text` as it is, with its own line breaks.
void print_text(std::string text);

/// Prints the counts of repeats that are due, which otherwise wait for the next line.
void print_due_repeats();

/// Prints what is still held, and gives a slow reader time to take it. `exit` does this by itself.
void finish_printing();

std::uint64_t dropped_log_lines();

}  // namespace skeg::detail
