#include "client/requests/session.hpp"

#include <skeg/client/log.hpp>

#include "support/sleep.hpp"

namespace skeg::detail {
namespace {

ClientOptions checked(ClientOptions options) {
  for (const Duration time : {options.timeout, options.connect_timeout, options.ping_after, options.ping_timeout}) {
    if (time <= Duration{}) throw UsageError("ClientOptions: every timeout, and ping_after, must be above zero");
  }
  if (options.field_manager.empty()) throw UsageError("ClientOptions: field_manager is empty");
  if (options.user_agent.empty()) {
    options.user_agent = options.field_manager == "skeg" ? "skeg" : options.field_manager + " (skeg)";
  }
  check_header("User-Agent", options.user_agent);
  return options;
}

}  // namespace

Session::Session(Config config, ClientOptions options, std::shared_ptr<Credentials> credentials)
    : config_(std::move(config)),
      options_(checked(std::move(options))),
      transport_(config_, options_),
      credentials_(credentials ? std::move(credentials) : std::make_shared<Credentials>(config_)) {
  if (options_.rate_limit > 0) rate_limit_.emplace(options_.rate_limit, options_.burst);
}

std::optional<Instant> Session::reserve_turn(Instant deadline) {
  if (!rate_limit_) return Instant{};
  const std::lock_guard lock{mutex_};
  return rate_limit_->reserve(now(), deadline);
}

std::shared_ptr<LoopThread> Session::watch_thread() {
  const std::lock_guard lock{mutex_};
  std::shared_ptr<LoopThread> thread = watch_thread_.lock();
  if (!thread) watch_thread_ = thread = std::make_shared<LoopThread>(transport_.streams().loop());
  return thread;
}

void Session::warn(const std::string& text) {
  if (options_.on_warning) {
    options_.on_warning(text);
    return;
  }
  {
    const std::lock_guard lock{mutex_};
    if (constexpr std::size_t remembered = 1000; warned_.size() >= remembered) warned_.clear();
    if (!warned_.insert(text).second) return;
  }
  Log{}.warning("the API server warns: {}", text);
}

void View::complete(Call& call) const {
  call.cluster = cluster;
  if (!call.path.empty()) return;
  if (!call.resource.namespaced) {
    call.key.namespace_.clear();
  } else if (call.key.namespace_.empty() && call.verb != Verb::list && call.verb != Verb::watch) {
    call.key.namespace_ = namespace_;
  }
  if (call.is_write() && call.field_manager.empty()) call.field_manager = field_manager;
  call.protobuf = call.protobuf && session->options().protobuf;
}

HttpHeaders View::headers_for(const Identity& identity) const {
  HttpHeaders headers = session->transport().headers_for(identity);
  headers.insert(headers.end(), impersonation.begin(), impersonation.end());
  return headers;
}

void sleep_until(Instant time, const std::stop_token& stop, const Call& call) {
  if (time > now()) sleep_until(time, stop);
  if (stop.stop_requested()) throw Cancelled(describe(call) + ": cancelled");
}

}  // namespace skeg::detail
