#include "testing/kubelet/session.hpp"

#include <algorithm>
#include <map>
#include <vector>

#include "client/pods/channels.hpp"
#include "net/http/http1_wire.hpp"
#include "net/websocket/websocket.hpp"
#include "testing/kubelet/spdy.hpp"

namespace skeg::detail {
namespace {

bool offers_v4(const HttpRequest& request, std::string_view header) {
  return std::ranges::any_of(request.headers, [&](const auto& one) {
    return same_header(one.first, header) && one.second.find(channels_v4) != std::string::npos;
  });
}

// What the API server passes on untouched: exec in version 4, and port-forward.
class WebSocketSession final : public PodSession {
 public:
  WebSocketSession(Connection& connection, const HttpRequest& request) : PodSession(connection, request) {
    socket_.accept(request.headers, channels_v4);
  }

 private:
  bool receive() override try {
    const std::optional<WebSocket::Event> event = socket_.receive();
    if (event && event->type == WebSocket::Event::Type::data) {
      auto piece = splitter_.split(event->bytes, event->ends_message);
      if (piece && piece->channel == channel::input) input_.push_back(std::move(piece->bytes));
    }
    return event.has_value();
  } catch (const NetFailure&) {
    throw Disconnected{};
  }

  void send_frame(std::uint8_t channel, std::string_view bytes) override {
    if (!socket_.send(std::string(1, static_cast<char>(channel)).append(bytes))) throw Disconnected{};
    transmit({});
  }

  void send_end() override { socket_.close(); }

  WebSocket socket_{connection_};
  ChannelSplitter splitter_;
};

// What the API server turns an exec in version 5 into. Each channel is a stream that the client opens.
class SpdySession final : public PodSession {
 public:
  SpdySession(Connection& connection, const HttpRequest& request) : PodSession(connection, request) {
    if (request.parameter("input") == "1") order_.push_back(channel::input);
    if (request.parameter("output") == "1") order_.push_back(channel::output);
    if (request.parameter("error") == "1") order_.push_back(channel::error_output);
    transmit(reply_head(
        101,
        {{"Connection", "Upgrade"}, {"Upgrade", "SPDY/3.1"}, {"X-Stream-Protocol-Version", std::string{channels_v4}}}));
    while (streams_.size() < order_.size()) listen();
  }

 private:
  bool receive() override {
    const std::string bytes = connection_.take();
    if (bytes.empty() && connection_.ending()) throw Disconnected{};
    buffer_ += bytes;
    while (auto frame = take_spdy_frame(buffer_)) {
      if (frame->type == SpdyFrame::Type::ping) {
        transmit(spdy_ping(frame->id));
      } else if (frame->type == SpdyFrame::Type::open && streams_.size() < order_.size()) {
        transmit(spdy_accept(frame->id, streams_.empty()));
        streams_.emplace(order_[streams_.size()], frame->id);
      } else if (streams_.contains(channel::input) && frame->id == streams_[channel::input]) {
        if (frame->type == SpdyFrame::Type::reset) throw Disconnected{};
        if (frame->type != SpdyFrame::Type::data) continue;
        if (!frame->bytes.empty()) input_.push_back(std::move(frame->bytes));
        if (frame->last) input_ended_ = true;
      }
    }
    return !bytes.empty();
  }

  void send_end() override {
    for (const auto& [channel, id] : streams_) transmit(spdy_data(id, "", true));
  }

  void send_frame(std::uint8_t channel, std::string_view bytes) override {
    if (streams_.contains(channel)) transmit(spdy_data(streams_[channel], bytes, false));
  }

  std::vector<std::uint8_t> order_{channel::status};
  std::map<std::uint8_t, std::uint32_t> streams_;
  std::string buffer_;
};

}  // namespace

bool PodSession::can_accept(const HttpRequest& request) {
  return request.parameter("tty") != "1" &&
         (offers_v4(request, "Sec-WebSocket-Protocol") || offers_v4(request, "X-Stream-Protocol-Version"));
}

std::unique_ptr<PodSession> PodSession::accept(Connection& connection, const HttpRequest& request) {
  if (offers_v4(request, "Sec-WebSocket-Protocol")) return std::make_unique<WebSocketSession>(connection, request);
  return std::make_unique<SpdySession>(connection, request);
}

PodSession::PodSession(Connection& connection, const HttpRequest& request)
    : connection_(connection),
      forwarding_(request.path.starts_with("/portForward/")),
      input_ended_(!forwarding_ && request.parameter("input") != "1") {}

void PodSession::listen(Instant until) {
  if (!receive()) connection_.await_input(until);
}

void PodSession::transmit(std::string_view bytes) {
  if (!connection_.write(bytes, Instant::max())) throw Disconnected{};
}

// The API server is the one to close. If we even said that no more follows, it would drop what it has not passed on.
void PodSession::finish() {
  send_end();
  const Instant until = now() + std::chrono::minutes{1};
  while (now() < until && connection_.await_input(until)) connection_.take();
}

void PodSession::send(std::uint8_t channel, std::string_view bytes) {
  constexpr std::size_t most = std::size_t{32} << 10U;
  for (std::size_t at = 0; at < bytes.size(); at += most) send_frame(channel, bytes.substr(at, most));
}

std::optional<std::string> PodSession::read() {
  while (input_.empty() && !input_ended_) listen();
  if (input_.empty()) return std::nullopt;
  std::string piece = std::move(input_.front());
  input_.pop_front();
  return piece;
}

void PodSession::write(std::string_view bytes) { send(forwarding_ ? channel::port_data : channel::output, bytes); }

void PodSession::write_error(std::string_view bytes) {
  if (!forwarding_) send(channel::error_output, bytes);
}

void PodSession::sleep(Duration duration) {
  const Instant until = now() + duration.value();
  while (now() < until) listen(until);
}

}  // namespace skeg::detail
