#include "cache/list_watch.hpp"

#include <utility>

#include "model/values/version.hpp"

namespace skeg::detail {
namespace {

using namespace std::chrono_literals;

// Nothing tells a client that a resumed watch has caught up on an idle resource, so it also counts as current after a
// time.
constexpr auto stale_after_failure = 30s;
constexpr auto stale_after_clean_close = 2s;

constexpr auto shortest_healthy_watch = 1s;

// Some proxies end every watch early, which must not cost a list each time.
constexpr auto pause_between_audits = 5min;

constexpr auto time_to_report_deletions = 5s;

// A proxy's wild Retry-After must not leave a cache broken for days.
constexpr std::chrono::nanoseconds longest_retry_after = 5min;

}  // namespace

bool Freshness::may_be_stale(Instant now, const std::string& cursor) const {
  return now < stale_until && (caught_up_at.empty() || !has_reached(cursor, caught_up_at));
}

ListWatch::ListWatch(Options options) : options_(options) { relist(); }

ListWatch::Step ListWatch::next(Instant now) {
  if (now >= relist_due()) relist();
  if (action_ == Action::list && options_.streaming && now >= pages_until_) action_ = Action::stream;
  return {.action = action_, .version = version_, .not_before = not_before_};
}

void ListWatch::relist() {
  action_ = Action::list;
  relist_at_ = Instant::max();
  unlisted_.clear();
  freshness_.stale_until = Instant::max();
  freshness_.caught_up_at.clear();
}

void ListWatch::listed(std::string version, Instant now) {
  // A server that allows lists but refuses watches must not look healthy after each list.
  freshness_ = {.broken = freshness_.broken && action_ == Action::list};
  just_listed_ = action_ == Action::list;
  owes_audit_ = false;
  action_ = Action::watch;
  version_ = std::move(version);
  relist_at_ = now + options_.relist_every;
}

void ListWatch::verified(std::string server_version) {
  // A restored server accepts a watch from a version that it has not reached, and then says nothing.
  if (precedes(server_version, version_)) return relist();
  action_ = Action::watch;
  freshness_.caught_up_at = std::move(server_version);
}

void ListWatch::audited(Audit::Result result, std::string list_version, Instant now) {
  no_audit_before_ = now + pause_between_audits;
  if (result.verdict == Audit::Verdict::wrong) return relist();
  owes_audit_ = false;
  unlisted_ = std::move(result.unlisted);
  deletions_due_ = now + time_to_report_deletions;
  // A server that has restarted can no longer watch from the old version.
  if (result.verdict == Audit::Verdict::same) version_ = list_version;
  verified(std::move(list_version));
}

void ListWatch::watch_opened(Instant now) {
  opened_at_ = now;
  delivered_ = stream_unopened_ = false;
  if (action_ != Action::watch) return;
  if (!just_listed_) {
    freshness_.stale_until = now + (freshness_.broken ? stale_after_failure : stale_after_clean_close);
  }
  freshness_.broken = false;
  just_listed_ = false;
}

void ListWatch::advanced(std::string version) {
  version_ = std::move(version);
  delivered_ = true;
}

void ListWatch::watch_closed(Instant now, double jitter, bool on_time) {
  if (action_ == Action::stream) return failed(Failure::refused, {}, now, jitter);
  if (!delivered_ && now - opened_at_ < shortest_healthy_watch) return failed(Failure::other, {}, now, jitter);
  // A server that shuts down closes its watches cleanly too, and may come back from a backup.
  owes_audit_ |= !on_time;
  action_ = owes_audit_ && now >= no_audit_before_ ? Action::audit : Action::verify;
  freshness_.stale_until = Instant::max();
  freshness_.caught_up_at.clear();
  not_before_ = opened_at_ + shortest_healthy_watch;
}

void ListWatch::failed(Failure failure, std::chrono::nanoseconds retry_after, Instant now, double jitter) {
  // One request that fails may mean any outage. With two, something on the way may have trouble with this kind.
  if (action_ == Action::stream && (failure == Failure::refused || std::exchange(stream_unopened_, true))) {
    pages_until_ = now + options_.pages_for;
    relist();
    if (failure == Failure::refused) return;
  }
  freshness_ = {};
  just_listed_ = false;
  if (failure == Failure::history_lost) {
    relist();
  } else if (action_ == Action::watch || action_ == Action::verify) {
    action_ = Action::audit;
  }
  back_off(retry_after, now, jitter);
}

void ListWatch::back_off(std::chrono::nanoseconds at_least, Instant now, double jitter) {
  if (now - last_failure_ > options_.healthy_after) failures_ = 0;
  last_failure_ = now;
  // One failure after a spell of health is routine, such as an expired version, and is mended at once.
  const auto delay = failures_ == 0 ? 0ns : options_.backoff.delay(failures_, jitter);
  ++failures_;
  not_before_ = now + std::max(delay, std::min(at_least, longest_retry_after));
}

}  // namespace skeg::detail
