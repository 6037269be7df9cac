#include "client/election/lease_machine.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include <skeg/model/error.hpp>

namespace skeg::detail {
namespace {

/// client-go's: a standby waits up to this many retry periods extra.
constexpr double jitter_factor = 1.2;
constexpr auto max_int32 = std::numeric_limits<std::int32_t>::max();

}  // namespace

LeaseMachine::LeaseMachine(ElectionOptions options) : options_(std::move(options)) {
  const auto retry = options_.retry_period.value();
  if (retry <= retry.zero() || options_.renew_deadline.value() <= retry * jitter_factor ||
      options_.lease_duration <= options_.renew_deadline || options_.lease_duration > std::chrono::seconds{max_int32}) {
    throw UsageError("election timings must keep 68 years > lease_duration > renew_deadline > 1.2 x retry_period > 0");
  }
}

void LeaseMachine::observed(const std::optional<LeaseRecord>& record, Instant now) {
  const bool first = free_at_ == Instant::max();
  if (record == record_ && !first) return;

  if (record) {
    const bool ours = record->holder == options_.identity;
    free_at_ = ours || record->holder.empty() ? now : now + duration_of(*record);
    if (!ours) held_until_ = Instant::min();
  } else if (first || now < held_until_) {
    free_at_ = now;
  } else {
    // Deleting a Lease does not tell its holder, who may have renewed it a moment before.
    free_at_ = now + std::max(duration_of(*record_), options_.lease_duration.value());
  }
  record_ = record;
}

std::optional<LeaseRecord> LeaseMachine::claim(Instant now, MicroTime time_of_day) const {
  if (now < free_at_) return std::nullopt;
  const auto seconds = std::chrono::ceil<std::chrono::seconds>(options_.lease_duration.value());
  LeaseRecord next{.holder = options_.identity,
                   .duration_seconds = static_cast<std::int32_t>(seconds.count()),
                   .acquired = time_of_day,
                   .renewed = time_of_day};
  if (names_us()) {
    next.acquired = record_->acquired;
    next.transitions = record_->transitions;
    // The others see a renewal only as a change, so it must be one, whatever the time of day does.
    if (next.renewed == record_->renewed) next.renewed = time_of_day.point() + std::chrono::microseconds{1};
  } else if (record_) {
    next.transitions = std::min(record_->transitions, max_int32 - 1) + 1;
  }
  return next;
}

void LeaseMachine::claimed(const LeaseRecord& record, Instant sent) {
  record_ = record;
  free_at_ = sent;
  held_until_ = sent + options_.renew_deadline.value();
}

std::optional<LeaseRecord> LeaseMachine::release(MicroTime time_of_day) {
  held_until_ = Instant::min();
  if (!names_us()) return std::nullopt;
  return LeaseRecord{
      .duration_seconds = 1, .acquired = time_of_day, .renewed = time_of_day, .transitions = record_->transitions};
}

Instant LeaseMachine::next_attempt(Instant began, double jitter) const {
  const auto retry = options_.retry_period.value();
  if (began < held_until_) return began + retry;
  const auto next = began + std::chrono::duration_cast<std::chrono::nanoseconds>(retry * (1 + jitter_factor * jitter));
  return free_at_ > began ? std::min(next, free_at_) : next;
}

std::chrono::nanoseconds LeaseMachine::duration_of(const LeaseRecord& record) const {
  return record.duration_seconds > 0 ? std::chrono::seconds{record.duration_seconds} : options_.lease_duration.value();
}

}  // namespace skeg::detail
