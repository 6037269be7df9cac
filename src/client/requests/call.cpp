#include "client/requests/call.hpp"

#include <algorithm>
#include <exception>

#include <skeg/model/detail/format.hpp>

#include "client/requests/refusal.hpp"
#include "client/requests/reply_stream.hpp"
#include "client/requests/retry.hpp"
#include "client/requests/session.hpp"
#include "client/transport/exchange.hpp"
#include "model/protobuf/envelope.hpp"
#include "support/backoff.hpp"

namespace skeg::detail {
namespace {

/// An attempt that failed: what to throw if it is the last, and what the retry policy needs to know.
struct Miss {
  std::exception_ptr error{};
  Setback setback{};
  bool blames_credentials{};
};

/// Under TLS 1.3 a server turns down a client's certificate only after the client has started to send.
bool certificate_refused(const Handle& handle) {
  const std::string_view text = handle.error_text();
  const std::size_t alert = text.find(" alert ");
  return alert != std::string_view::npos && (text.find("certificate", alert) != std::string_view::npos ||
                                             text.find("unknown ca", alert) != std::string_view::npos);
}

/// Carries out one call, on the calling thread.
class Sender {
 public:
  Sender(const Client& client, const Call& call)
      : client_(client),
        view_(View::of(client)),
        session_(*view_.session),
        call_(call),
        started_(now()),
        deadline_(std::min(started_ + view_.timeout.value(), call.deadline.value_or(Instant::max()))) {}

  Reply run() {
    RetryPolicy policy{retries(), is_repeatable(call_), deadline_};
    bool refreshed = false;
    for (Instant next{};; first_ = false) {
      wait_for_turn(next);
      Reply reply;
      const std::optional<Miss> miss = attempt(reply);
      if (!miss) return reply;
      if (miss->blames_credentials && !std::exchange(refreshed, true) &&
          credentials_rejected(client_, exchange_->handle())) {
        continue;
      }
      const std::optional<Instant> again = policy.next(miss->setback, now(), jitter());
      if (!again) std::rethrow_exception(miss->error);
      next = *again;
    }
  }

 private:
  int retries() const { return call_.retry ? session_.options().retries : 0; }

  void wait_for_turn(Instant earliest) {
    sleep_until(earliest, view_.stop, call_);
    if (now() >= deadline_) throw TransportError(describe(call_) + ": the deadline passed before it was sent");
    if (call_.stream) return;
    const std::optional<Instant> turn = session_.reserve_turn(deadline_);
    if (!turn)
      throw TransportError(describe(call_) + ": the client's rate limit allows no request before the deadline");
    sleep_until(*turn, view_.stop, call_);
  }

  /// False if no reply came in time, or on a stop.
  bool await_reply() {
    // HTTP/1.1 has no pings. The first try may be on an idle connection that has died, so a read gets less patience.
    const Instant suspect = now() + session_.ping_times().total();
    if (first_ && suspect < deadline_ && retries() > 0 && is_repeatable(call_) && !session_.transport().multiplexed()) {
      if (exchange_->wait_for_reply(suspect, view_.stop)) return true;
      if (!exchange_->has_head()) return false;
    }
    return exchange_->wait_for_reply(deadline_, view_.stop);
  }

  std::optional<Miss> attempt(Reply& reply) {
    exchange_ = std::make_shared<Exchange>(client_, call_, deadline_);
    const Instant sent = now();
    session_.transport().start(exchange_);
    const bool answered = await_reply();
    Exchange::Progress progress = exchange_->progress(!answered);
    const ReplyHead& head = progress.head;
    if (head.code != 0) session_.transport().set_multiplexed(head.http2);

    const bool stopped = !answered && view_.stop.stop_requested();
    const bool accepted = answered && call_.stream && head.code / 100 == 2;
    if (stopped) {
      session_.transport().cancel(exchange_);
    } else if (!answered) {
      session_.transport().time_out(exchange_);
    } else if (accepted) {
      // From here on the transfer ends with the stream, also if a hook throws.
      reply.stream = std::make_shared<ReplyStream>(client_, exchange_, describe(call_));
    }
    report(head, now() - sent);

    if (stopped)
      throw Cancelled(describe(call_) + ": cancelled" + doubt(progress.sent), may_have_landed(progress.sent));
    if (!answered) return timed_out(progress);
    if (!accepted && progress.result != CURLE_OK) return broken(progress);
    if (!accepted) exchange_->take(reply.body, {}, {});
    if (head.code / 100 != 2) return refused(head, reply.body);
    reply.code = head.code;
    reply.format = head.protobuf ? Format::protobuf : Format::json;
    if (head.protobuf && !accepted && call_.path.empty()) keep_bare_message(reply.body);
    return std::nullopt;
  }

  void report(const ReplyHead& head, Duration took) {
    if (const auto& hook = session_.options().on_attempt) {
      hook({.method = method_of(call_.verb), .host = session_.route().host, .code = head.code, .duration = took});
    }
    for (const std::string& warning : head.warnings) session_.warn(printable(call_, warning));
  }

  void keep_bare_message(std::string& body) const {
    try {
      const std::string_view message = protobuf::unwrap(body).message;
      const std::size_t start = message.empty() ? 0 : static_cast<std::size_t>(message.data() - body.data());
      body.resize(start + message.size());
      body.erase(0, start);
    } catch (const ParseError& error) {
      throw ParseError(format("{}: {}", describe(call_), error.what()));
    }
  }

  bool may_have_landed(bool sent) const { return sent && !is_repeatable(call_); }
  const char* doubt(bool sent) const { return may_have_landed(sent) ? "; the write may have been carried out" : ""; }

  Miss transport_miss(const std::string& cause, bool sent, bool lasting) const {
    const auto passing = sent ? Setback::Type::lost : Setback::Type::not_sent;
    return {.error = std::make_exception_ptr(
                TransportError{describe(call_) + ": " + cause + doubt(sent), may_have_landed(sent)}),
            .setback = {.type = lasting ? Setback::Type::lasting : passing}};
  }

  Miss timed_out(const Exchange::Progress& progress) const {
    const double seconds = std::chrono::duration<double>{now() - started_}.count();
    const std::string& url = session_.route().url;
    return transport_miss(progress.sent ? format("no reply from {} within {:.1f} s", url, seconds)
                                        : format("cannot reach {} within {:.1f} s; check that the cluster is running "
                                                 "and that this network leads to it",
                                                 url, seconds),
                          progress.sent, false);
  }

  Miss broken(const Exchange::Progress& progress) const {
    if (progress.too_large) {
      return transport_miss(
          format("the reply is larger than ClientOptions::max_reply_bytes ({}); ask for less at a time",
                 session_.options().max_reply_bytes),
          true, true);
    }
    const CURLcode result = *progress.result;
    const bool unwelcome = progress.head.code == 0 && certificate_refused(exchange_->handle());
    const bool distrust = unwelcome || result == CURLE_PEER_FAILED_VERIFICATION || result == CURLE_SSL_CERTPROBLEM ||
                          result == CURLE_SSL_CACERT_BADFILE;
    Miss miss =
        transport_miss(explain_failure(client_, exchange_->handle(), unwelcome ? CURLE_SSL_CERTPROBLEM : result),
                       progress.sent && !unwelcome, distrust || result == CURLE_URL_MALFORMAT);
    miss.blames_credentials =
        unwelcome || ((distrust || result == CURLE_SSL_CONNECT_ERROR) && !may_have_landed(progress.sent));
    return miss;
  }

  Miss refused(const ReplyHead& head, std::string_view body) const {
    const ApiError error = refusal(call_, head.code, body, head.retry_after);
    if (error.kind_missing()) session_.known_kinds().forget(call_.resource);
    return {.error = std::make_exception_ptr(error),
            .setback = {.type = Setback::Type::status, .code = head.code, .retry_after = head.retry_after},
            .blames_credentials = head.code == 401};
  }

  const Client& client_;
  const View& view_;
  Session& session_;
  const Call& call_;
  const Instant started_;
  const Instant deadline_;
  std::shared_ptr<Exchange> exchange_;
  bool first_ = true;
};

Reply send_through(const Client& client, std::size_t interceptors, Call& call) {
  const View& view = View::of(client);
  view.complete(call);
  if (interceptors == 0) return Sender{client, call}.run();
  return (*view.interceptors[interceptors - 1])(
      call, [&client, interceptors](Call& passed) { return send_through(client, interceptors - 1, passed); });
}

}  // namespace

Reply send(const Client& client, Call call) { return send_through(client, View::of(client).interceptors.size(), call); }

}  // namespace skeg::detail
