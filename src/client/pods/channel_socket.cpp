#include "client/pods/channel_socket.hpp"

#include <algorithm>
#include <array>

#include <skeg/model/detail/format.hpp>

#include "client/pods/upgrade.hpp"
#include "client/requests/session.hpp"

namespace skeg::detail {
namespace {

constexpr std::size_t message_size = std::size_t{32} << 10U;
constexpr std::size_t read_ahead = std::size_t{1} << 20U;
constexpr std::string_view normal_closure = "\x03\xE8";  // 1000

// What a step of the I/O thread gives if it can go on at once, and otherwise the events that it waits for.
constexpr int progressed = -1;

Heartbeat heartbeat_for(const Client& client) {
  const ClientOptions& options = View::of(client).session->options();
  return {options.ping_after, options.ping_timeout, now()};
}

std::size_t cost(const Piece& piece) { return sizeof piece + piece.bytes.size(); }

// Kubernetes closes with 1000 or no code. A proxy whose own upstream broke tells us with another.
std::string abnormal_closure(std::string_view payload) {
  if (payload.size() < 2 || payload.starts_with(normal_closure)) return "";
  const int code = static_cast<std::uint8_t>(payload[0]) << 8 | static_cast<std::uint8_t>(payload[1]);
  return format("the server closed the WebSocket with code {}", code);
}

}  // namespace

ChannelSocket::ChannelSocket(const Client& client, Call call, const std::vector<std::string>& offers,
                             std::size_t max_held, Instant deadline)
    : client_(client),
      call_(std::move(call)),
      stop_(stop_token_of(client)),
      max_held_(max_held),
      socket_(upgrade(client, call_, offers, deadline)),
      protocol_(socket_->protocol()),
      heartbeat_(heartbeat_for(client)),
      thread_([this](const std::stop_token& closing) { run(closing); }) {}

ChannelSocket::~ChannelSocket() = default;

void ChannelSocket::post(std::uint8_t channel, std::string_view bytes) {
  const std::scoped_lock lock{mutex_};
  if (ended_) send_failed_ = true;
  if (send_failed_) return;
  for (std::size_t at = 0; at < bytes.size(); at += message_size) {
    std::string message(1, static_cast<char>(channel));
    message += bytes.substr(at, message_size);
    outbox_.push_back({.kind = CURLWS_BINARY, .bytes = std::move(message)});
  }
  socket_->wake();
}

bool ChannelSocket::write(std::uint8_t channel, std::string_view bytes) {
  const Instant deadline = deadline_of(client_);
  throw_if_stopped();
  post(channel, bytes);

  std::unique_lock lock{mutex_};
  ++writers_;
  socket_->wake();
  const bool settled = changed_.wait_until(lock, stop_, deadline, [&] { return outbox_.empty() || ended_; });
  const bool full = held_ >= room();
  --writers_;
  if (settled) return outbox_.empty() && !send_failed_;
  throw_if_stopped();
  throw failure(full ? "timed out writing, with max_bytes of output waiting; read it meanwhile"
                     : "timed out writing; the Pod is not taking its input");
}

std::optional<Piece> ChannelSocket::receive(Instant deadline) {
  std::unique_lock lock{mutex_};
  changed_.wait_until(lock, stop_, deadline, [&] { return !inbox_.empty() || ended_; });
  throw_if_stopped();
  if (inbox_.empty() && ended_) {
    if (broken_by_.empty()) return std::nullopt;
    throw failure(broken_by_);
  }
  if (now() >= deadline) throw failure("timed out");

  if (held_ >= room()) socket_->wake();
  Piece piece = std::move(inbox_.front());
  inbox_.pop_front();
  held_ -= cost(piece);
  return piece;
}

TransportError ChannelSocket::failure(std::string_view cause) const {
  return TransportError(format("{}: {}", describe(call_), cause), true);
}

void ChannelSocket::throw_if_stopped() const {
  if (stop_.stop_requested()) throw Cancelled(describe(call_) + ": cancelled", true);
}

// A writer may be the only reader too, and the Pod may not take more input until its output is taken.
std::size_t ChannelSocket::room() const {
  return std::max<std::size_t>(writers_ > 0 ? max_held_ : std::min(max_held_, read_ahead), 1);
}

void ChannelSocket::run(const std::stop_token& closing) {
  const std::stop_callback on_closing{closing, [this] { socket_->wake(); }};
  std::unique_lock lock{mutex_};
  while (!closing.stop_requested()) {
    const int sending = send_some();
    const int receiving = receive_some();
    if (receiving != progressed && now() >= heartbeat_.dead_at()) end("the server has stopped answering");
    if (ended_) break;
    const Instant until = std::min(heartbeat_.dead_at(), sending == 0 ? heartbeat_.ping_at() : Instant::max());

    lock.unlock();
    if (sending != progressed && receiving != progressed) socket_->wait(sending | receiving, until);
    lock.lock();
  }
  std::size_t sent = 0;
  if (outbox_.empty() && !send_failed_) {
    curl_ws_send(socket_->handle().get(), normal_closure.data(), normal_closure.size(), &sent, 0, CURLWS_CLOSE);
  }
}

int ChannelSocket::send_some() {
  if (outbox_.empty() && now() >= heartbeat_.ping_at()) {
    if (!send_failed_) outbox_.push_back({.kind = CURLWS_PING, .bytes = "skeg"});
    heartbeat_.pinged(now());
  }
  if (outbox_.empty()) return 0;

  Outgoing& message = outbox_.front();
  const std::string_view rest = std::string_view{message.bytes}.substr(message.sent);
  std::size_t sent = 0;
  const CURLcode result = curl_ws_send(socket_->handle().get(), rest.data(), rest.size(), &sent, 0, message.kind);
  message.sent += sent;
  if (message.kind == CURLWS_BINARY) heartbeat_.sent(sent);

  if (result != CURLE_OK && result != CURLE_AGAIN) {
    // A command may exit before it has all its input. What it said is still there to be read.
    send_failed_ = true;
    outbox_.clear();
  } else if (message.sent < message.bytes.size()) {
    return CURL_WAIT_POLLOUT;
  } else {
    outbox_.pop_front();
  }
  if (outbox_.empty()) changed_.notify_all();
  return progressed;
}

int ChannelSocket::receive_some() {
  if (held_ >= room()) {
    heartbeat_.heard(now());
    return 0;
  }
  std::array<char, message_size> buffer;
  std::size_t size = 0;
  const curl_ws_frame* frame = nullptr;
  const CURLcode result = curl_ws_recv(socket_->handle().get(), buffer.data(), buffer.size(), &size, &frame);
  if (result == CURLE_AGAIN) return CURL_WAIT_POLLIN;
  if (result != CURLE_OK) {
    end(result == CURLE_GOT_NOTHING ? "the connection was cut"
                                    : format("the connection was cut: {}", curl_easy_strerror(result)));
    return progressed;
  }

  heartbeat_.heard(now());
  const std::string_view part{buffer.data(), size};
  if ((frame->flags & CURLWS_CLOSE) != 0) {
    end(abnormal_closure(part));
  } else if ((frame->flags & CURLWS_PONG) != 0) {
    heartbeat_.ponged();
  } else if ((frame->flags & CURLWS_PING) == 0) {  // libcurl answers pings
    if (auto piece = splitter_.split(part, frame->bytesleft == 0 && (frame->flags & CURLWS_CONT) == 0)) {
      held_ += cost(*piece);
      inbox_.push_back(*std::move(piece));
      changed_.notify_all();
    }
  }
  return progressed;
}

void ChannelSocket::end(std::string broken_by) {
  ended_ = true;
  broken_by_ = std::move(broken_by);
  changed_.notify_all();
}

}  // namespace skeg::detail
