#include "support/log_output.hpp"

#include <atomic>
#include <chrono>
#include <mutex>
#include <utility>
#include <vector>

#include <unistd.h>

#include "support/log_format.hpp"
#include "support/log_repeats.hpp"
#include "support/system/line_writer.hpp"

namespace skeg::detail {
namespace {

constexpr std::chrono::milliseconds longest_wait_for_room{500};
constexpr std::chrono::seconds patience_at_exit{1};

std::atomic<LogFormat> log_format = LogFormat::text;
std::atomic<pid_t> printing_process = 0;

std::string line_for(const LogRecord& record) {
  const auto time = std::chrono::system_clock::now();
  return (log_format == LogFormat::json ? json_line(record, time) : text_line(record, time)) + '\n';
}

std::string line_for_loss(std::uint64_t lines) {
  const std::string message =
      format("dropped {} {} that standard error did not take", lines, lines == 1 ? "line" : "lines");
  return line_for({.level = LogLevel::warning, .message = message, .fields = {}});
}

struct Printer {
  Printer() { printing_process = ::getpid(); }

  void print(const std::vector<LogRepeats::Summary>& summaries, Instant deadline) {
    for (const auto& [level, message, fields] : summaries) writer.write(line_for({level, message, fields}), deadline);
  }

  LineWriter& writer = *new LineWriter(STDERR_FILENO, line_for_loss);
  std::mutex mutex;  ///< For `repeats`. Never held while waiting for the reader.
  LogRepeats repeats;
};

// Never destroyed: a client held in a static may still log while the process exits.
Printer& printer() {
  static auto* const instance = new Printer;
  return *instance;
}

// Unlike `atexit`, this runs after the destructors of statics. A forked child holds only copies of its parent's lines.
[[gnu::destructor]] void finish_printing_at_exit() {
  if (printing_process == ::getpid()) finish_printing();
}

}  // namespace

void print_logs_as(LogFormat format) { log_format = format; }

void print_record(const LogRecord& record) {
  const Instant time = now();
  std::vector<LogRepeats::Summary> due;
  std::unique_lock lock(printer().mutex);
  if (printer().repeats.is_period_over(time)) due = printer().repeats.end_period();
  const bool is_shown = printer().repeats.admit(record, time);
  lock.unlock();
  printer().print(due, time + longest_wait_for_room);
  if (is_shown) printer().writer.write(line_for(record), time + longest_wait_for_room);
}

void print_text(std::string text) { printer().writer.write(std::move(text), now() + longest_wait_for_room); }

void print_due_repeats() {
  std::unique_lock lock(printer().mutex);
  if (!printer().repeats.is_period_over(now())) return;
  const auto due = printer().repeats.end_period();
  lock.unlock();
  printer().print(due, now() + longest_wait_for_room);
}

void finish_printing() {
  std::unique_lock lock(printer().mutex);
  const auto due = printer().repeats.end_period();
  lock.unlock();
  printer().print(due, now() + patience_at_exit);
  printer().writer.flush(patience_at_exit);
}

std::uint64_t dropped_log_lines() { return printer().writer.dropped_lines(); }

}  // namespace skeg::detail
