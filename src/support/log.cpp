#include <atomic>
#include <mutex>
#include <utility>

#include <skeg/client/log.hpp>

#include "support/log_output.hpp"
#include "support/masked_logs.hpp"
#include "support/text/abridged.hpp"

namespace skeg {
namespace {

constexpr std::size_t longest_log_message = 8192;
constexpr std::size_t longest_log_field = 1024;

struct Output {
  std::atomic<LogLevel> level = LogLevel::info;
  std::mutex mutex;
  std::function<void(const LogRecord&)> sink;
};

// Never destroyed: a client held in a static may still log while the process exits.
Output& output() {
  static auto* const instance = new Output;
  return *instance;
}

thread_local bool is_inside_sink = false;

/// Whether the sink took the line.
bool send_to_sink(const LogRecord& record) {
  if (is_inside_sink) return false;
  const std::scoped_lock lock(output().mutex);
  if (!output().sink) return false;
  is_inside_sink = true;
  try {
    output().sink(record);
  } catch (...) {
    is_inside_sink = false;
  }
  return std::exchange(is_inside_sink, false);
}

}  // namespace

void set_log_sink(std::function<void(const LogRecord&)> sink) {
  const std::scoped_lock lock(output().mutex);
  output().sink.swap(sink);  // The old one may log as it goes, so it goes after the lock.
  detail::print_logs_as(detail::LogFormat::text);
}

void set_log_level(LogLevel level) { output().level = level; }

LogLevel log_level() { return output().level; }

Log Log::with(std::string name, std::string value) const {
  Log extended = *this;
  extended.fields_.emplace_back(detail::abridged(std::move(name), longest_log_field),
                                detail::abridged(std::move(value), longest_log_field));
  return extended;
}

void Log::write(LogLevel level, std::string_view pattern, std::format_args arguments) const {
  if (level < log_level()) return;
  const std::string message =
      detail::abridged(detail::MaskedLogs::masked(detail::vformat(pattern, arguments)), longest_log_message);
  const LogRecord record{.level = level, .message = message, .fields = fields_};
  if (!send_to_sink(record)) detail::print_record(record);
}

}  // namespace skeg
