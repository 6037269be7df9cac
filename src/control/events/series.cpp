#include "control/events/series.hpp"

#include <algorithm>

namespace skeg::detail {

bool EventSeries::add(const Occurrence& occurrence, std::function<bool()> allowed, Instant now, WallTime time) {
  while (!by_age_.empty()) {
    const auto oldest = entries_.find(*by_age_.front());
    const bool must_go = now - oldest->second.last_seen > closes_after || entries_.size() >= capacity;
    if (oldest->second.pending || !must_go) break;
    by_age_.pop_front();
    entries_.erase(oldest);
  }
  if (entries_.size() >= capacity && !entries_.contains(occurrence)) return false;

  const auto [found, is_new] = entries_.try_emplace(occurrence);
  Entry& entry = found->second;
  if (is_new) {
    entry.state = {.occurrence = occurrence, .first = time};
  } else {
    by_age_.erase(entry.place);
  }
  entry.place = by_age_.insert(by_age_.end(), &found->first);
  entry.last_seen = now;
  entry.state.last = time;
  entry.state.allowed = std::move(allowed);
  ++entry.state.count;
  if (!entry.pending) due_.emplace(std::max(now, entry.quiet_until), &entry);
  entry.pending = true;
  return true;
}

std::optional<Instant> EventSeries::next_due() const {
  return due_.empty() ? std::nullopt : std::optional(due_.begin()->first);
}

EventSeries::Write EventSeries::take() { return due_.extract(due_.begin()).mapped()->state; }

void EventSeries::finish(const Write& write, Result result, Instant now) {
  Entry& entry = entries_.at(write.occurrence);
  if (result == Result::stored) {
    entry.state.exists = true;
    entry.attempts = 0;
    // The first repeat shows at once; after that a busy series costs one write in each interval.
    entry.quiet_until = write.count > 1 ? now + refresh_interval : now;
    entry.pending = entry.state.count != write.count;
  } else {
    if (result == Result::vanished) entry.state.exists = false;
    entry.pending = result != Result::abandoned && ++entry.attempts < most_attempts;
    entry.quiet_until = result == Result::vanished ? now : now + std::chrono::seconds{1 << entry.attempts};
    if (!entry.pending) entry.attempts = 0;
  }
  if (entry.pending) due_.emplace(entry.quiet_until, &entry);
}

}  // namespace skeg::detail
