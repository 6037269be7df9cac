#include "host/observe/pass_recorder.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include <magic_enum/magic_enum.hpp>

#include "client/requests/secret_text.hpp"
#include "client/requests/wire_request.hpp"
#include "control/pass/redactor.hpp"
#include "support/text/utf8.hpp"

namespace skeg::detail {
namespace {

constexpr std::size_t longest_message = 1024;
constexpr std::size_t longest_name = 400;

struct RunningPass {
  const PassRecorder* recorder = nullptr;
  std::uint64_t strays_at_start = 0;
  bool used_secret = false;
  std::vector<std::string> live_reads{};
};

thread_local std::optional<RunningPass> running_pass;

bool may_have_read_cached_secret(const PassReport& report) {
  return is_secret(*report.resource) ||
         std::ranges::any_of(report.reads, [](const std::string& read) { return read.starts_with("secrets "); });
}

std::vector<std::string> distinct_reads(const PassReport& report, const RunningPass& pass) {
  std::vector<std::string> distinct;
  for (const auto* reads : {&report.reads, &pass.live_reads}) {
    for (const std::string& read : *reads) {
      if (distinct.size() < PassReport::most_listed && std::ranges::count(distinct, read) == 0)
        distinct.push_back(read);
    }
  }
  return distinct;
}

void bound_text(PassReport& report) {
  report.reason = to_valid_utf8(report.reason, longest_name);
  report.message = to_valid_utf8(report.message, longest_message);
  for (std::string& read : report.reads) read = to_valid_utf8(read, longest_name);
  for (PassReport::Write& write : report.writes) write.what = to_valid_utf8(write.what, longest_name);
}

}  // namespace

std::string_view name_of(PassReport::Result result) { return magic_enum::enum_name(result); }

bool is_failure(PassReport::Result result) {
  using Result = PassReport::Result;
  return result == Result::failed || result == Result::threw || result == Result::timed_out;
}

Client PassRecorder::recorded(const Client& client) {
  return intercepted(client, [self = shared_from_this()](Call& call, const std::function<Reply(Call&)>& next) {
    return self->record(call, next);
  });
}

Reply PassRecorder::record(Call& call, const std::function<Reply(Call&)>& next) {
  if (!running_pass || running_pass->recorder != this) {
    if (carries_secret(call) && call.verb != Verb::watch) ++stray_secret_requests_;
    return next(call);
  }
  running_pass->used_secret |= carries_secret(call);
  RequestReport request{.what = describe(call), .method = method_of(call.verb)};
  if (!call.is_write() && running_pass->live_reads.size() < PassReport::most_listed) {
    running_pass->live_reads.push_back(request.what + " (live)");
  }
  const auto report = [&, started = now()](int code) {
    request.code = code;
    request.took = now() - started;
    for (const auto& sink : sinks_) sink->request_ended(request);
  };
  Reply reply;
  try {
    reply = next(call);
  } catch (const ApiError& error) {
    report(error.code());
    throw;
  } catch (...) {
    report(0);
    throw;
  }
  report(reply.code);
  return reply;
}

void PassRecorder::pass_started(const PassReport& report) {
  running_pass = RunningPass{.recorder = this, .strays_at_start = stray_secret_requests_};
  for (const auto& sink : sinks_) sink->pass_started(report);
}

void PassRecorder::pass_ended(const PassReport& report) {
  const RunningPass pass = std::exchange(running_pass, std::nullopt).value();
  const bool used_secret =
      pass.used_secret || pass.strays_at_start != stray_secret_requests_ || may_have_read_cached_secret(report);
  PassReport safe = report;
  // The message of a timeout is the runtime's own.
  if (used_secret && !safe.message.empty() && safe.result != PassReport::Result::timed_out) safe.message = withheld;
  safe.reads = distinct_reads(report, pass);
  bound_text(safe);
  for (const auto& sink : sinks_) sink->pass_ended(safe);
}

void PassRecorder::object_gone(const std::string& controller, const Key& key) {
  for (const auto& sink : sinks_) sink->object_gone(controller, key);
}

void PassRecorder::close() {
  for (const auto& sink : sinks_) sink->close();
}

}  // namespace skeg::detail
