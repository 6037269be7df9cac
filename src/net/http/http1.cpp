#include <utility>

#include "net/http/http1_wire.hpp"
#include "net/http/protocol.hpp"

namespace skeg::detail {
namespace {

class Http1 final : public Protocol {
 public:
  Http1(Link& link, Owner& owner, const Route& route) : link_(link), owner_(owner), route_(route) {}

  std::size_t capacity() const override { return reusable_ ? 1 : 0; }

  void start(Transfer& transfer) override {
    std::string bytes;
    try {
      bytes = head_of(transfer.request);
    } catch (const UsageError& error) {
      return owner_.on_finished(transfer, NetFailure{NetFailure::Kind::long_head, error.what()});
    }
    transfer_ = &transfer;
    reader_.emplace(Transfer::max_head_bytes, transfer.request.method == "HEAD");
    transfer.sent = true;
    link_.write(bytes.append(transfer.request.body));
  }

  void cancel(Transfer& /*transfer*/) override {
    transfer_ = nullptr;
    reusable_ = false;
  }

  void resume(Transfer& /*transfer*/) override { link_.pause(false); }

  void receive(std::string_view bytes) override try {
    if (transfer_ == nullptr) throw NetFailure(NetFailure::Kind::broken, "the server spoke out of turn");
    reader_->feed(bytes);
    if (transfer_->head.status == 0) {
      std::optional<Http1Head> head = reader_->read_head();
      if (!head) return;
      keep_alive_ = head->keep_alive && head->status >= 200;
      transfer_->accept({.status = head->status, .headers = std::move(head->headers)});
    }
    transfer_->append(reader_->read_body());
    if (reader_->is_done()) return finish();
    link_.pause(transfer_->is_streaming() && transfer_->body.size() >= Transfer::stream_buffer_bytes);
  } catch (const NetFailure& failure) {
    owner_.on_broken(failure);
  }

  void closed_by_peer() override {
    if (transfer_ != nullptr && reader_->ends_with_connection()) finish();
  }

 private:
  std::string head_of(const OutgoingRequest& request) const {
    const bool forwarded = route_.is_forwarded(Route::Use::http1);
    HttpHeaders headers = forwarded ? route_.proxy->authorization() : HttpHeaders{};
    if (header_value(request.headers, "Host").empty()) headers.emplace(headers.begin(), "Host", route_.host_header());
    headers.insert(headers.end(), request.headers.begin(), request.headers.end());
    if (request.needs_content_length()) headers.emplace_back("Content-Length", std::to_string(request.body.size()));
    return request_head(request.method, (forwarded ? "http://" + route_.host_header() : "") + request.target, headers);
  }

  void finish() {
    // A server may answer before it has read the request, and would take the rest of that for the next one.
    reusable_ = keep_alive_ && reader_->rest().empty() && link_.unsent() == 0 && link_.can_write();
    reader_.reset();
    link_.pause(false);
    owner_.on_finished(*std::exchange(transfer_, nullptr), std::nullopt);
  }

  Link& link_;
  Owner& owner_;
  const Route& route_;
  Transfer* transfer_ = nullptr;
  std::optional<ReplyReader> reader_;
  bool keep_alive_ = false;
  bool reusable_ = true;
};

}  // namespace

std::unique_ptr<Protocol> speak_http1(Link& link, Protocol::Owner& owner, const Route& route) {
  return std::make_unique<Http1>(link, owner, route);
}

}  // namespace skeg::detail
