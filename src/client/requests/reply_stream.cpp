#include "client/requests/reply_stream.hpp"

#include "client/requests/session.hpp"
#include "net/http/exchange.hpp"

namespace skeg::detail {

ReplyStream::ReplyStream(Client client, std::shared_ptr<const Identity> identity, std::unique_ptr<Exchange> exchange,
                         std::string description)
    : client_(std::move(client)),
      identity_(std::move(identity)),
      exchange_(std::move(exchange)),
      description_(std::move(description)) {}

ReplyStream::~ReplyStream() = default;

ReplyStream::Read ReplyStream::read(std::string& buffer, Instant until) {
  const View& view = View::of(client_);
  try {
    const Exchange::Read read = exchange_->read(buffer, until, view.stop);
    if (!view.stop.stop_requested()) {
      if (read == Exchange::Read::nothing) return Read::timeout;
      return read == Exchange::Read::data ? Read::data : Read::end;
    }
  } catch (const NetFailure& failure) {
    if (!view.stop.stop_requested()) {
      throw TransportError(description_ + ": " + view.session->transport().explain(failure, *identity_));
    }
  }
  throw Cancelled(description_ + ": cancelled");
}

bool ReplyStream::pinged() const { return exchange_->head().http2; }

}  // namespace skeg::detail
