#include "client/requests/call_driver.hpp"

#include <algorithm>
#include <utility>

#include <skeg/model/detail/format.hpp>

#include "client/requests/refusal.hpp"
#include "client/requests/reply_headers.hpp"
#include "client/requests/reply_stream.hpp"
#include "client/requests/session.hpp"
#include "model/protobuf/envelope.hpp"
#include "net/http/exchange.hpp"
#include "support/backoff.hpp"

namespace skeg::detail {
namespace {

/// How often a driver that must not wait looks whether the exec plugin is done.
constexpr std::chrono::milliseconds plugin_poll_period{20};

OutgoingRequest::Delivery delivery_of(const Call& call) {
  using Delivery = OutgoingRequest::Delivery;
  if (!call.stream) return Delivery::whole;
  return call.verb == Verb::watch ? Delivery::resumable_stream : Delivery::stream;
}

Call completed(const Client& client, Call call) {
  View::of(client).complete(call);
  return call;
}

}  // namespace

CallDriver::CallDriver(const Client& client, const Call& call, std::function<void()> on_progress)
    : client_(client),
      view_(View::of(client)),
      call_(call),
      on_progress_(std::move(on_progress)),
      target_(view_.session->transport().path_prefix() + request_target(call)),
      deadline_(std::min(started_ + view_.timeout.value(), call.deadline.value_or(Instant::max()))),
      policy_(retries(), is_repeatable(call), deadline_) {}

CallDriver::~CallDriver() = default;

Reply CallDriver::run() {
  while (true) {
    if (std::optional<Reply> reply = advance()) return *std::move(reply);
    exchange_ ? void(exchange_->wait_for_reply(due_, view_.stop)) : sleep_until(due_, view_.stop, call_);
  }
}

std::optional<Reply> CallDriver::advance() {
  if (exchange_) {
    const bool answered = exchange_->wait_for_reply(Instant{});
    if (!answered && !view_.stop.stop_requested() && !has_run_out()) return std::nullopt;
    Reply reply;
    const std::optional<Miss> miss = end_attempt(answered, reply);
    exchange_.reset();
    if (!miss) return reply;
    plan_retry(*miss);
  }
  if (has_turn() && has_identity()) begin_attempt();
  return std::nullopt;
}

bool CallDriver::has_turn() {
  if (view_.stop.stop_requested()) throw Cancelled(describe(call_) + ": cancelled");
  if (now() >= due_ && !std::exchange(turn_reserved_, true)) {
    if (now() >= deadline_) throw TransportError(describe(call_) + ": the deadline passed before it was sent");
    const std::optional<Instant> turn = call_.stream ? Instant{} : view_.session->reserve_turn(deadline_);
    if (!turn)
      throw TransportError(describe(call_) + ": the client's rate limit allows no request before the deadline");
    due_ = *turn;
  }
  return turn_reserved_ && now() >= due_;
}

bool CallDriver::has_identity() {
  Credentials& credentials = *view_.session->credentials();
  identity_ = on_progress_ && now() < deadline_ ? credentials.poll(ticket_) : credentials.get(deadline_, view_.stop);
  if (!identity_) due_ = now() + plugin_poll_period;
  return identity_ != nullptr;
}

void CallDriver::begin_attempt() {
  Session& session = *view_.session;
  OutgoingRequest request{.method = method_of(call_.verb),
                          .target = target_,
                          .headers = view_.headers_for(*identity_),
                          .body = call_.is_write() ? call_.body : "",
                          .delivery = delivery_of(call_),
                          .repeatable = is_repeatable(call_),
                          .gunzip = true,
                          .max_reply_bytes = session.options().max_reply_bytes};
  const auto add_header = [&](std::string_view name, std::string_view value) {
    check_header(name, value);
    request.headers.emplace_back(name, value);
  };
  add_header("Accept", accept_of(call_));
  if (!session.config().disable_compression) add_header("Accept-Encoding", "gzip");
  if (call_.is_write()) add_header("Content-Type", content_type_of(call_));

  session.transport().present(identity_);
  sent_at_ = now();
  exchange_ = std::make_unique<Exchange>(pool(), std::move(request), on_progress_);
  // HTTP/1.1 has no pings. The first try may be on an idle connection that has died, so a read gets less patience.
  const bool hasty = first_ && retries() > 0 && is_repeatable(call_) && !pool().is_multiplexed();
  due_ = hasty ? std::min(deadline_, sent_at_ + session.ping_times().total()) : deadline_;
}

bool CallDriver::has_run_out() {
  if (now() < due_) return false;
  if (due_ == deadline_ || !exchange_->has_head()) return true;
  due_ = deadline_;
  return false;
}

std::optional<CallDriver::Miss> CallDriver::end_attempt(bool answered, Reply& reply) {
  const bool stopped = !answered && view_.stop.stop_requested();
  if (!answered) exchange_->abandon(!stopped);
  report();
  if (stopped) {
    const bool sent = exchange_->was_sent();
    throw Cancelled(describe(call_) + ": cancelled" + doubt(sent), may_have_landed(sent));
  }
  if (!answered) return timed_out();

  const ReplyHead& head = exchange_->head();
  const bool protobuf = header_value(head.headers, "Content-Type").starts_with(protobuf::media_type);
  reply.code = head.status;
  reply.format = protobuf ? Format::protobuf : Format::json;
  if (exchange_->is_streaming()) {
    reply.stream = std::make_shared<ReplyStream>(client_, identity_, std::move(exchange_), describe(call_));
    return std::nullopt;
  }
  try {
    reply.body = exchange_->whole_body();
  } catch (const NetFailure& failure) {
    return broken(failure);
  }
  if (head.status / 100 != 2) return refused(reply.body);
  if (protobuf && call_.path.empty()) keep_bare_message(reply.body);
  return std::nullopt;
}

void CallDriver::plan_retry(const Miss& miss) {
  first_ = turn_reserved_ = false;
  due_ = {};
  if (miss.blames_credentials && !std::exchange(refreshed_, true) && view_.session->credentials()->rejected(*identity_))
    return;
  const std::optional<Instant> again = policy_.next(miss.setback, now(), jitter());
  if (!again) std::rethrow_exception(miss.error);
  due_ = *again;
}

void CallDriver::report() const {
  Session& session = *view_.session;
  const ReplyHead& head = exchange_->head();
  if (const auto& hook = session.options().on_attempt) {
    hook({.method = method_of(call_.verb),
          .host = session.transport().host(),
          .code = head.status,
          .duration = now() - sent_at_});
  }
  for (const auto& [name, value] : head.headers) {
    if (!same_header(name, "Warning")) continue;
    if (const auto warning = parse_warning(value)) session.warn(printable(call_, *warning));
  }
}

void CallDriver::keep_bare_message(std::string& body) const {
  try {
    const std::string_view message = protobuf::unwrap(body).message;
    const std::size_t start = message.empty() ? 0 : static_cast<std::size_t>(message.data() - body.data());
    body.resize(start + message.size());
    body.erase(0, start);
  } catch (const ParseError& error) {
    throw ParseError(format("{}: {}", describe(call_), error.what()));
  }
}

Pool& CallDriver::pool() const {
  Transport& transport = view_.session->transport();
  return call_.stream || on_progress_ ? transport.streams() : transport.calls();
}

int CallDriver::retries() const { return call_.retry ? view_.session->options().retries : 0; }
bool CallDriver::may_have_landed(bool sent) const { return sent && !is_repeatable(call_); }
const char* CallDriver::doubt(bool sent) const {
  return may_have_landed(sent) ? "; the write may have been carried out" : "";
}

CallDriver::Miss CallDriver::transport_miss(const std::string& cause, bool sent, bool lasting) const {
  const auto passing = sent ? Setback::Type::lost : Setback::Type::not_sent;
  return {.error = std::make_exception_ptr(
              TransportError{describe(call_) + ": " + cause + doubt(sent), may_have_landed(sent)}),
          .setback = {.type = lasting ? Setback::Type::lasting : passing}};
}

CallDriver::Miss CallDriver::timed_out() const {
  const double seconds = std::chrono::duration<double>{now() - started_}.count();
  const std::string& url = view_.session->transport().url();
  const bool sent = exchange_->was_sent();
  return transport_miss(sent ? format("no reply from {} within {:.1f} s", url, seconds)
                             : format("cannot reach {} within {:.1f} s; check that the cluster is running "
                                      "and that this network leads to it",
                                      url, seconds),
                        sent, false);
}

CallDriver::Miss CallDriver::broken(const NetFailure& failure) const {
  using Kind = NetFailure::Kind;
  // Under TLS 1.3 a server turns down a client's certificate only after the client has started to send.
  const bool unwelcome = failure.kind() == Kind::unwelcome && exchange_->head().status == 0;
  const bool sent = exchange_->was_sent() && !unwelcome;
  const bool lasting =
      unwelcome || failure.is_distrust() || failure.kind() == Kind::too_large || failure.kind() == Kind::long_head;
  Miss miss = transport_miss(view_.session->transport().explain(failure, *identity_), sent, lasting);
  miss.blames_credentials = blames_credentials(failure) && !may_have_landed(sent);
  return miss;
}

CallDriver::Miss CallDriver::refused(std::string_view body) const {
  const ReplyHead& head = exchange_->head();
  const auto retry_after = parse_retry_after(header_value(head.headers, "Retry-After"));
  const ApiError error = refusal(call_, head.status, body, retry_after);
  if (error.kind_missing()) view_.session->known_kinds().forget(call_.resource);
  return {.error = std::make_exception_ptr(error),
          .setback = {.type = Setback::Type::status, .code = head.status, .retry_after = retry_after},
          .blames_credentials = head.status == 401};
}

std::shared_ptr<LoopThread> shared_watch_thread(const Client& client) {
  return View::of(client).session->watch_thread();
}

std::shared_ptr<LoopThread> own_watch_thread(const Client& client) {
  return std::make_shared<LoopThread>(View::of(client).session->transport().streams().loop());
}

BackgroundCall::BackgroundCall(Client client, Call call, std::function<void()> on_progress)
    : client_(std::move(client)),
      call_(completed(client_, std::move(call))),
      driver_(client_, call_, std::move(on_progress)) {}

}  // namespace skeg::detail
