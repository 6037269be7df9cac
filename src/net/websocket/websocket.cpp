#include "net/websocket/websocket.hpp"

#include <array>
#include <deque>

#include <boost/beast/websocket/stream.hpp>

#include "net/http/http1_wire.hpp"
#include "net/websocket/pipe.hpp"

namespace skeg::detail {
namespace {

namespace websocket = boost::beast::websocket;
using ErrorCode = BeastPipe::ErrorCode;

constexpr std::size_t part_size = std::size_t{32} << 10U;
/// Beast fails a handshake if it has read much beyond its end.
constexpr std::size_t handshake_piece = 1024;
/// Senders wait for the connection long before this, so only a peer that pings and never reads gets there.
constexpr std::size_t most_unread_by_peer = std::size_t{4} << 20U;

}  // namespace

struct WebSocket::State {
  Connection& connection;
  boost::asio::io_context io{1};
  websocket::stream<BeastPipe, false> stream{io, connection};
  std::array<char, part_size> part{};
  bool reading = false;
  std::deque<Event> events{};
  std::optional<ErrorCode> result{};  // Of the handshake, and then of the read that failed.
  websocket::response_type response{};

  void run() {
    io.restart();
    io.poll();
  }

  /// False if nothing can be done until more has arrived.
  bool advance(std::size_t limit) {
    const bool delivered = stream.next_layer().deliver(limit);
    if (delivered) run();
    return delivered;
  }

  bool flush() {
    run();
    return connection.send({});
  }

  void read() {
    reading = true;
    stream.async_read_some(boost::asio::buffer(part), [this](ErrorCode error, std::size_t size) {
      reading = false;
      if (size > 0 || !error) {
        events.push_back({.bytes = {part.data(), size}, .ends_message = !error && stream.is_message_done()});
      }
      if (error == websocket::error::closed)
        events.push_back({.type = Event::Type::close, .code = stream.reason().code});
      if (error) result = error;
    });
    run();
  }

  NetFailure failure() const {
    return stream.next_layer().ending().value_or(NetFailure{NetFailure::Kind::broken, result->message()});
  }
};

WebSocket::WebSocket(Connection& connection) : state_(new State{.connection = connection}) {
  auto& stream = state_->stream;
  stream.binary(true);
  stream.auto_fragment(false);
  stream.write_buffer_bytes(2 * part_size);
  stream.read_message_max(0);  // A message is handed over in parts, so its length costs nothing.
  stream.control_callback([&events = state_->events](websocket::frame_type type, boost::beast::string_view) {
    if (type == websocket::frame_type::close) return;
    events.push_back({.type = type == websocket::frame_type::ping ? Event::Type::ping : Event::Type::pong});
  });
}

WebSocket::~WebSocket() = default;

std::optional<WebSocket::Answer> WebSocket::request(const std::string& host, const std::string& target,
                                                    const HttpHeaders& headers, Instant deadline,
                                                    const std::stop_token& stop) {
  State& state = *state_;
  check_head(target, headers);
  state.stream.set_option(websocket::stream_base::decorator([headers](websocket::request_type& request) {
    for (const auto& [name, value] : headers) request.insert(name, value);
  }));
  state.stream.async_handshake(state.response, host, target, [&state](ErrorCode error) { state.result = error; });
  for (state.run(); !state.result;) {
    if (now() >= deadline || stop.stop_requested()) return std::nullopt;
    if (!state.advance(handshake_piece)) state.connection.await_input(deadline, stop);
  }
  if (*state.result && *state.result != websocket::error::upgrade_declined) throw state.failure();
  state.result.reset();

  Answer answer{.status = static_cast<int>(state.response.result_int()), .body = std::move(state.response.body())};
  for (const auto& field : state.response) answer.headers.emplace_back(field.name_string(), field.value());
  return answer;
}

void WebSocket::accept(const HttpHeaders& request, std::string_view protocol) {
  State& state = *state_;
  websocket::request_type upgrade{boost::beast::http::verb::get, "/", 11};
  for (const auto& [name, value] : request) upgrade.insert(name, value);
  state.stream.set_option(
      websocket::stream_base::decorator([protocol = std::string{protocol}](websocket::response_type& response) {
        response.set(boost::beast::http::field::sec_websocket_protocol, protocol);
      }));
  state.stream.async_accept(upgrade, [&state](ErrorCode error) { state.result = error; });
  state.run();
  if (state.result.value()) throw state.failure();
  state.result.reset();
}

std::optional<WebSocket::Event> WebSocket::receive() {
  State& state = *state_;
  while (state.events.empty()) {
    if (state.result) throw state.failure();
    if (!state.reading) {
      state.read();
    } else if (!state.advance(SIZE_MAX)) {
      return std::nullopt;
    }
  }
  Event event = std::move(state.events.front());
  state.events.pop_front();
  if (event.type == Event::Type::ping && state.connection.unsent() > most_unread_by_peer) state.connection.cut();
  return event;
}

bool WebSocket::send(std::string_view message) {
  if (!state_->stream.is_open()) return false;
  state_->stream.async_write(boost::asio::buffer(message), [](ErrorCode, std::size_t) {});
  return state_->flush();
}

bool WebSocket::ping() {
  if (!state_->stream.is_open()) return false;
  state_->stream.async_ping("skeg", [](ErrorCode) {});
  return state_->flush();
}

bool WebSocket::close() {
  if (!state_->stream.is_open()) return false;
  state_->stream.async_close(websocket::close_code::normal, [](ErrorCode) {});
  return state_->flush();
}

}  // namespace skeg::detail
