#include "net/http/pool.hpp"

#include <algorithm>
#include <mutex>
#include <utility>

namespace skeg::detail {
namespace {

constexpr std::size_t most_idle = 64;

}  // namespace

Pool::Pool(PoolSettings settings)
    : settings_(std::move(settings)), multiplexed_(settings_.http2 && settings_.route.tls) {}

Pool::~Pool() {
  const std::lock_guard held{*loop_};
  carriers_.clear();
}

void Pool::set_credentials(TlsContext tls, HttpHeaders health_headers) {
  const std::lock_guard held{*loop_};
  settings_.health_headers = std::move(health_headers);
  if (tls == settings_.tls) return;
  settings_.tls = std::move(tls);
  settle_each(&Carrier::retire);
  dispatch();
}

void Pool::start(Transfer& transfer) {
  loop_->catch_up();
  transfer.since = now();
  waiting_.push_back(&transfer);
  dispatch();
}

void Pool::resume(Transfer& transfer) {
  Carrier* carrier = transfer.carrier;
  if (carrier == nullptr) return;
  carrier->resume(transfer);
  settle(*carrier);
  dispatch();
}

void Pool::withdraw(Transfer& transfer, bool timed_out) {
  if (Carrier* carrier = transfer.carrier) {
    carrier->cancel(transfer);
    settle(*carrier);
    if (timed_out) {
      settle_each([&](Carrier& one) {
        if (one.is_open() && std::max(one.began(), one.last_served()) <= transfer.since) one.retire();
      });
    }
  } else if (std::erase(waiting_, &transfer) > 0 && openings() > openings_wanted()) {
    // The next caller should not wait for a connection that has already kept one waiting in vain.
    carriers_.erase(std::ranges::find(carriers_, false, &Carrier::is_open));
  }
  dispatch();
}

void Pool::settle(Carrier& carrier) {
  const Carrier::News news = carrier.settle();
  alarmed_ = alarmed_ || news.alarm;
  for (Transfer* transfer : news.returned) transfer->since = now();
  waiting_.insert(waiting_.begin(), news.returned.begin(), news.returned.end());
  if (carrier.is_open()) {
    multiplexed_ = carrier.is_multiplexed();
    const auto is_spare = [](const Carrier& one) { return one.is_open() && one.is_idle(); };
    if (carrier.is_idle() && carriers_.size() > most_idle &&
        std::cmp_greater(std::ranges::count_if(carriers_, is_spare), most_idle)) {
      carrier.retire();
    }
  } else if (carrier.failure()) {
    fail_waiting(carrier.began(), *carrier.failure(), multiplexed_);
  }
  if (carrier.is_spent()) carriers_.remove_if([&](const Carrier& one) { return &one == &carrier; });
}

void Pool::settle_each(const std::function<void(Carrier&)>& change) {
  for (auto next = carriers_.begin(); next != carriers_.end();) {
    Carrier& carrier = *next++;
    change(carrier);
    settle(carrier);
  }
}

void Pool::distrust_all() {
  settle_each([](Carrier& carrier) {
    if (!carrier.is_open()) return;
    carrier.retire();
    carrier.doubt();
  });
}

// One that came later gets a try of its own.
void Pool::fail_waiting(Instant since, const NetFailure& cause, bool all) {
  for (auto next = waiting_.begin(); next != waiting_.end();) {
    if ((*next)->since > since) {
      ++next;
      continue;
    }
    (*next)->end(cause);
    next = waiting_.erase(next);
    if (!all) return;
  }
}

void Pool::dispatch() {
  if (std::exchange(alarmed_, false)) {
    distrust_all();
    if (warned_ != nullptr) {
      loop_->after_unlock([other = warned_] {
        const std::lock_guard held{*other->loop_};
        other->distrust_all();
        other->dispatch();
      });
    }
  }
  while (!waiting_.empty()) {
    const auto carrier = std::ranges::find_if(carriers_, &Carrier::has_room);
    if (carrier == carriers_.end()) break;
    Transfer& transfer = *waiting_.front();
    waiting_.pop_front();
    carrier->start(transfer);
    settle(*carrier);
  }
  try {
    while (!waiting_.empty() && openings() < openings_wanted()) carriers_.emplace_back(loop_, settings_, on_event_);
  } catch (const NetFailure& failure) {
    fail_waiting(Instant::max(), failure, true);
  }
}

std::size_t Pool::openings_wanted() const { return std::min(waiting_.size(), multiplexed_ ? 1 : SIZE_MAX); }

std::size_t Pool::openings() const {
  return static_cast<std::size_t>(std::ranges::count(carriers_, false, &Carrier::is_open));
}

}  // namespace skeg::detail
