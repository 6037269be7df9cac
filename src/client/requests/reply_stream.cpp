#include "client/requests/reply_stream.hpp"

#include "client/requests/session.hpp"
#include "client/transport/exchange.hpp"

namespace skeg::detail {

ReplyStream::ReplyStream(Client client, std::shared_ptr<Exchange> exchange, std::string description)
    : client_(std::move(client)), exchange_(std::move(exchange)), description_(std::move(description)) {}

ReplyStream::~ReplyStream() {
  if (!exchange_->progress(true).result) View::of(client_).session->transport().cancel(std::move(exchange_));
}

ReplyStream::Read ReplyStream::read(std::string& buffer, Instant until) {
  const View& view = View::of(client_);
  const Exchange::Taken taken = exchange_->take(buffer, until, view.stop);
  if (view.stop.stop_requested()) throw Cancelled(description_ + ": cancelled");
  if (taken.resume) view.session->transport().resume(exchange_);
  if (taken.bytes > 0) return Read::data;
  if (!taken.result) return Read::timeout;
  if (*taken.result == CURLE_OK) return Read::end;
  throw TransportError(description_ + ": " + explain_failure(client_, exchange_->handle(), *taken.result));
}

bool ReplyStream::pinged() const { return exchange_->progress(false).head.http2; }

}  // namespace skeg::detail
