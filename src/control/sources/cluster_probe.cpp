#include "control/sources/cluster_probe.hpp"

#include <utility>

namespace skeg::detail {
namespace {

constexpr std::chrono::seconds suspicious_silence{1};
constexpr std::chrono::seconds time_to_answer{3};

}  // namespace

ClusterProbe::ClusterProbe(Client client, std::shared_ptr<LoopThread> thread, Backoff backoff)
    : client_(std::move(client)),
      backoff_(backoff),
      thread_(std::move(thread)),
      task_(*thread_, [this] { return advance(); }) {}

void ClusterProbe::start(ReflectorSink& sink) {
  sink_ = &sink;
  check();
}

void ClusterProbe::stop() {
  task_.stop();
  request_.reset();
}

void ClusterProbe::check() {
  check_wanted_ = true;
  task_.wake();
}

Reply ClusterProbe::attend(const std::function<Reply()>& call) {
  if (calls_++ == 0) last_heard_ = now();
  const std::unique_ptr<std::atomic<int>, void (*)(std::atomic<int>*)> ended(&calls_, [](auto* calls) { --*calls; });
  if (!is_attending_.exchange(true)) task_.wake();
  try {
    Reply reply = call();
    last_heard_ = now();
    return reply;
  } catch (const TransportError&) {
    check();
    throw;
  }
}

std::stop_token ClusterProbe::outage() {
  const std::scoped_lock lock(mutex_);
  return outage_.get_token();
}

Instant ClusterProbe::advance() try {
  if (!request_) {
    if (const Instant due = next_question(); due > now()) return due;
    sink_->begin_list();
    // The first answer may have to wait for a plugin's credentials.
    asked_at_ = now();
    const auto deadline =
        is_reachable_ ? std::optional(asked_at_ + time_to_answer + 2 * last_answer_took_) : std::nullopt;
    request_.emplace(client_, Call{.retry = false, .deadline = deadline, .path = "/readyz"},
                     [this] { task_.wake_locked(); });
  }
  if (!request_->advance()) return request_->due();
  conclude(nullptr);
  return now();
} catch (...) {
  // Rights may not reach this path, and a proxy may not know it.
  const int code = status_of(std::current_exception());
  conclude(code == 403 || code == 404 ? nullptr : std::current_exception());
  return now();
}

Instant ClusterProbe::next_question() {
  if (check_wanted_.exchange(false)) return {};
  is_attending_ = false;
  if (calls_ == 0 || !is_reachable_) return retry_at_;
  is_attending_ = true;
  return last_heard_.load() + suspicious_silence;
}

void ClusterProbe::conclude(const std::exception_ptr& failure) {
  request_.reset();
  last_heard_ = now();
  is_reachable_ = !failure;
  if (!failure) last_answer_took_ = now() - asked_at_;  // A slow cluster is not a silent one.
  failures_ = failure ? failures_ + 1 : 0;
  retry_at_ = failure ? now() + backoff_.delay(failures_, jitter()) : Instant::max();
  if (!failure) sink_->end_list({}, "");
  sink_->report({.broken = failure != nullptr}, failure);
  if (!failure || status_of(failure) != 0) return;
  std::unique_lock lock(mutex_);
  const std::stop_source ended = std::exchange(outage_, {});
  lock.unlock();
  ended.request_stop();
}

}  // namespace skeg::detail
