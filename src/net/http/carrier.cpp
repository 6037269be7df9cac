#include "net/http/carrier.hpp"

#include <algorithm>
#include <utility>

namespace skeg::detail {
namespace {

using Delivery = OutgoingRequest::Delivery;

/// As in Go. Balancers and NATs forget a connection that stays idle for much longer.
constexpr std::chrono::nanoseconds longest_idle = std::chrono::seconds{90};
constexpr int most_carriers_tried = 6;
/// A later timer means that nobody was waiting on the loop, and the answer to a ping or a question may lie unread.
constexpr std::chrono::seconds tolerated_lateness{1};

/// A plain stream, such as a log, may flow from a server that can do nothing else, and could not be taken up again.
bool needs_healthy_server(const Transfer& transfer) { return transfer.request.delivery != Delivery::stream; }

bool can_move(const Transfer& transfer) {
  return transfer.request.delivery == Delivery::resumable_stream && transfer.is_streaming();
}

}  // namespace

Carrier::Carrier(const std::shared_ptr<Loop>& loop, const PoolSettings& settings, const OnEvent& on_event)
    : settings_(settings),
      on_event_(on_event),
      timer_(*loop, [this] { on_timer(); }),
      link_(loop, *this, settings.route.first_hop(),
            settings.route.layers(settings.tls, settings.http2 ? Route::Use::any_http : Route::Use::http1)) {
  timer_.ring_by(next_due());
}

bool Carrier::has_room() const {
  if (!open_ || retired_ || failure_ || (is_idle() && now() >= expiry())) return false;
  // A question about the server's health must find room.
  return transfers_.size() + (is_idle() || !settings_.health ? 0 : 1) < protocol_->capacity();
}

void Carrier::start(Transfer& transfer) {
  transfer.carrier = this;
  last_started_ = transfer.since = now();
  ++transfer.carriers_tried;
  transfers_.push_back(&transfer);
  protocol_->start(transfer);
}

void Carrier::cancel(Transfer& transfer) {
  std::erase(transfers_, &transfer);
  transfer.carrier = nullptr;
  protocol_->cancel(transfer);
}

void Carrier::resume(Transfer& transfer) { protocol_->resume(transfer); }

Carrier::News Carrier::settle() {
  if (protocol_ && !failure_) {
    const bool takes_more = protocol_->capacity() > 0;
    open_ = open_ || (takes_more && protocol_->is_ready());
    if (!takes_more) retired_ = true;
    if (!takes_more && !open_) on_broken({NetFailure::Kind::broken, "the server takes no requests on it"});
  }
  if (!failure_ && health_request_ && health_request_->done) {
    judge_health(health_request_->body.find(settings_.health->symptom) == std::string::npos,
                 settings_.health->diagnosis);
  }
  failure_ ? end_all(*failure_) : timer_.ring_by(next_due());
  return std::exchange(news_, {});
}

void Carrier::on_open() {
  multiplexed_ = link_.peer().speaks_http2;
  protocol_ = (multiplexed_ ? speak_http2 : speak_http1)(link_, *this, settings_.route);
  liveness_.heard(now());
  on_event_(*this);
}

void Carrier::on_bytes(std::string_view bytes) {
  liveness_.heard(now());
  protocol_->receive(bytes);
  on_event_(*this);
}

void Carrier::on_drained() {
  if (protocol_) protocol_->drained();
  on_event_(*this);
}

void Carrier::on_end(const NetFailure& cause) {
  if (protocol_ && cause.kind() == NetFailure::Kind::closed) protocol_->closed_by_peer();
  hung_up_ = true;
  on_broken(cause);
  on_event_(*this);
}

void Carrier::on_finished(Transfer& transfer, const std::optional<NetFailure>& failure) {
  if (std::erase(transfers_, &transfer) > 0 && !failure) {
    last_served_ = now();
    if (!first_served_) first_served_ = last_served_;
    if (transfer.head.status >= 500) doubt();
  }
  transfer.end(failure);
}

void Carrier::on_refused(Transfer& transfer) {
  transfer.sent = false;
  const NetFailure refusal{NetFailure::Kind::broken, "the server refused the request"};
  std::erase(transfers_, &transfer) > 0 ? give_back(transfer, refusal) : transfer.end(refusal);
}

void Carrier::on_broken(const NetFailure& cause) {
  if (!failure_) failure_ = cause;
}

void Carrier::give_back(Transfer& transfer, const NetFailure& cause) {
  if (transfer.carriers_tried >= most_carriers_tried) return transfer.end(cause);
  transfer.carrier = nullptr;
  news_.returned.push_back(&transfer);
}

void Carrier::end_all(const NetFailure& cause) {
  for (Transfer* transfer : std::exchange(transfers_, {})) {
    // A server may close a connection that has been used just as we use it again.
    const bool crossed = hung_up_ && first_served_ && *first_served_ <= transfer->since && transfer->head.status == 0;
    !transfer->sent || (crossed && transfer->request.repeatable) ? give_back(*transfer, cause) : transfer->end(cause);
  }
}

void Carrier::end_each(const std::function<bool(const Transfer&)>& chosen, const std::optional<NetFailure>& cause) {
  // To cancel one may send what was held back, and end others.
  while (true) {
    const auto found = std::ranges::find_if(transfers_, [&](const Transfer* transfer) { return chosen(*transfer); });
    if (found == transfers_.end()) return;
    Transfer& transfer = **found;
    cancel(transfer);
    transfer.end(cause);
  }
}

void Carrier::on_timer() {
  const Instant time = now();
  if (!open_) {
    if (time >= next_due()) {
      on_broken({NetFailure::Kind::unreachable, "no connection within " + settings_.connect_timeout.str()});
    }
  } else if (is_idle() && time >= expiry()) {
    retire();
  } else if (multiplexed_) {
    check_liveness(time);
    if (!failure_ && time >= health_due()) check_health(time);
  }
  on_event_(*this);
}

void Carrier::check_liveness(Instant time) {
  if (time - liveness_.due() > tolerated_lateness) liveness_.unwatched();
  const Liveness::Verdict verdict = liveness_.check(time);
  if (verdict == Liveness::Verdict::ping) protocol_->ping();
  if (verdict != Liveness::Verdict::dead) return;
  on_broken({NetFailure::Kind::broken, "it has stopped answering pings"});
  news_.alarm = true;
}

void Carrier::check_health(Instant time) {
  if (health_request_) {
    if (time - health_due() > tolerated_lateness) return checkup_.asked(time);
    protocol_->cancel(*health_request_);
    return judge_health(false, "the server does not answer " + settings_.health->target);
  }
  if (transfers_.size() >= protocol_->capacity()) {
    // As after a GOAWAY. What can move at no cost does; the rest may well be fine.
    retire();
    checkup_.answered(true, time);
    return end_each(can_move, std::nullopt);
  }
  checkup_.asked(time);
  protocol_->start(health_request_.emplace(
      OutgoingRequest{
          .target = settings_.health->target, .headers = settings_.health_headers, .max_reply_bytes = 65536},
      [] {}));
}

void Carrier::judge_health(bool well, const std::string& diagnosis) {
  health_request_.reset();
  if (!checkup_.answered(well, now())) return;
  retire();
  news_.alarm = true;
  end_each(needs_healthy_server, NetFailure{NetFailure::Kind::broken, diagnosis});
}

Instant Carrier::health_due() const {
  if (!settings_.health) return Instant::max();
  const auto oldest = std::ranges::find_if(transfers_, [](const Transfer* one) { return needs_healthy_server(*one); });
  return checkup_.due(oldest == transfers_.end() ? std::nullopt : std::optional((*oldest)->since));
}

// Nothing checks on a connection of HTTP/1.1, so it is used again only if it has just proved itself.
Instant Carrier::expiry() const {
  if (!last_started_) return began_ + settings_.connect_timeout.value() + longest_idle;
  if (multiplexed_) return std::max(*last_started_, last_served_) + longest_idle;
  return *last_started_ + std::min(settings_.ping.after.value(), longest_idle);
}

Instant Carrier::next_due() const {
  if (!open_) return began_ + settings_.connect_timeout.value();
  const Instant end = is_idle() ? expiry() : Instant::max();
  return multiplexed_ ? std::min({end, liveness_.due(), health_due()}) : end;
}

}  // namespace skeg::detail
