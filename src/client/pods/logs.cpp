#include <skeg/client/pod.hpp>
#include <skeg/model/detail/format.hpp>

#include "client/pods/upgrade.hpp"
#include "client/requests/reply_stream.hpp"

namespace skeg {
namespace {

using detail::Instant;

detail::Call log_call(const Client& client, const Key& pod, const PodLogOptions& options) {
  detail::Call call = detail::pod_call(client, pod, "log");
  if (!options.container.empty()) call.query.emplace_back("container", options.container);
  if (options.tail) call.query.emplace_back("tailLines", std::to_string(*options.tail));
  if (!options.since.empty()) call.query.emplace_back("sinceTime", options.since.str());
  if (options.previous) call.query.emplace_back("previous", "true");
  if (options.timestamps) call.query.emplace_back("timestamps", "true");
  if (options.follow) call.query.emplace_back("follow", "true");
  return call;
}

class LogReader {
 public:
  LogReader(const Client& client, const detail::Call& call)
      : name_(describe(call)), stream_(detail::open_stream(client, call)) {}

  /// Appends to `text`; false at the end.
  bool read(std::string& text, Instant deadline) {
    using Read = detail::ReplyStream::Read;
    const Read result = detail::now() < deadline ? stream_->read(text, deadline) : Read::timeout;
    if (result == Read::timeout) throw TransportError(name_ + ": timed out");
    return result == Read::data;
  }

  Error over_limit(std::string_view what, std::size_t limit) const {
    return Error(detail::format("{}: {} is over the limit of {} bytes; raise max_bytes", name_, what, limit));
  }

 private:
  std::string name_;
  std::shared_ptr<detail::ReplyStream> stream_;
};

}  // namespace

std::string read_logs(const Client& client, const Key& pod, const PodLogOptions& options) {
  const Instant deadline = detail::deadline_of(client);
  LogReader reader{client, log_call(client, pod, options)};
  std::string text;
  while (reader.read(text, deadline)) {
    if (text.size() > options.max_bytes) throw reader.over_limit("the log", options.max_bytes);
  }
  return text;
}

struct LogStream::State {
  LogReader reader;
  PodLogOptions options;
  std::string text{};
  std::size_t taken = 0;
  bool ended = false;
};

LogStream::LogStream(const Client& client, const Key& pod, const PodLogOptions& options)
    : state_(new State{.reader = {client, log_call(client, pod, options)}, .options = options}) {}

LogStream::~LogStream() = default;
LogStream::LogStream(LogStream&&) noexcept = default;
LogStream& LogStream::operator=(LogStream&&) noexcept = default;

std::optional<std::string> LogStream::next() {
  auto& [reader, options, text, taken, ended] = *state_;
  std::size_t end = text.find('\n', taken);
  while (end == std::string::npos && !ended && text.size() - taken <= options.max_bytes) {
    text.erase(0, std::exchange(taken, 0));
    const std::size_t searched = text.size();
    ended = !reader.read(text, detail::now() + options.idle_timeout.value());
    end = text.find('\n', searched);
  }
  if (taken == text.size()) return std::nullopt;

  const std::string_view line = std::string_view{text}.substr(0, end).substr(taken);
  if (line.size() > options.max_bytes) throw reader.over_limit("a line", options.max_bytes);
  taken = end == std::string::npos ? text.size() : end + 1;
  return std::string{line};
}

}  // namespace skeg
