#include "client/requests/retry.hpp"

#include <algorithm>

#include "support/backoff.hpp"

namespace skeg::detail {
namespace {

constexpr Backoff backoff{.first = std::chrono::milliseconds{100}, .cap = std::chrono::seconds{2}};
constexpr int most_deferrals = 10;

}  // namespace

bool RetryPolicy::may_repeat(const Setback& setback) const {
  switch (setback.type) {
    case Setback::Type::not_sent:
      return true;
    case Setback::Type::lost:
      return repeatable_;
    case Setback::Type::lasting:
      return false;
    case Setback::Type::status:
      break;
  }
  // Only a 429 promises that nothing was done. A 5xx can follow a write that etcd has already taken.
  if (setback.code == 429) return true;
  if (!repeatable_ || setback.code < 500) return false;
  return setback.retry_after || (setback.code >= 502 && setback.code <= 504);
}

std::optional<Instant> RetryPolicy::next(const Setback& setback, Instant now, double jitter) {
  if (retries_ <= 0 || !may_repeat(setback)) return std::nullopt;
  const bool deferred = setback.retry_after.has_value();
  if (deferred ? ++deferrals_ > most_deferrals : ++failures_ > retries_) return std::nullopt;

  std::chrono::nanoseconds delay = backoff.delay(static_cast<unsigned>(failures_ + deferrals_), jitter);
  if (deferred) {
    // Clients that were turned away together should not come back together.
    const auto spread = std::chrono::duration_cast<std::chrono::nanoseconds>(backoff.first * jitter);
    delay = std::max<std::chrono::nanoseconds>(delay, *setback.retry_after + spread);
  }
  if (now + delay >= deadline_) return std::nullopt;
  return now + delay;
}

}  // namespace skeg::detail
