#include "client/pods/channel_socket.hpp"

#include <algorithm>

#include <skeg/model/detail/format.hpp>

#include "client/pods/upgrade.hpp"
#include "client/requests/session.hpp"

namespace skeg::detail {
namespace {

constexpr std::size_t message_size = std::size_t{32} << 10U;
constexpr std::size_t read_ahead = std::size_t{1} << 20U;

Heartbeat heartbeat_for(const Client& client) {
  const ClientOptions& options = View::of(client).session->options();
  return {options.ping_after, options.ping_timeout, now()};
}

std::size_t cost(const Piece& piece) { return sizeof piece + piece.bytes.size(); }

// Kubernetes closes with 1000 or no code. A proxy whose own upstream broke tells us with another.
std::string abnormal_closure(int code) {
  return code == 0 || code == 1000 ? "" : format("the server closed the WebSocket with code {}", code);
}

}  // namespace

ChannelSocket::ChannelSocket(const Client& client, Call call, const std::vector<std::string>& offers,
                             std::size_t max_held, Instant deadline)
    : client_(client),
      call_(std::move(call)),
      stop_(stop_token_of(client)),
      max_held_(max_held),
      upgraded_(upgrade(client, call_, offers, deadline)),
      heartbeat_(heartbeat_for(client)),
      thread_([this](const std::stop_token& closing) { run(closing); }) {}

ChannelSocket::~ChannelSocket() = default;

const std::string& ChannelSocket::protocol() const { return upgraded_->protocol; }

void ChannelSocket::post(std::uint8_t channel, std::string_view bytes) {
  const std::scoped_lock lock{mutex_};
  if (ended_) send_failed_ = true;
  if (send_failed_) return;
  for (std::size_t at = 0; at < bytes.size(); at += message_size) {
    std::string message(1, static_cast<char>(channel));
    message += bytes.substr(at, message_size);
    outbox_.push_back(std::move(message));
  }
  upgraded_->connection.interrupt();
}

bool ChannelSocket::write(std::uint8_t channel, std::string_view bytes) {
  const Instant deadline = deadline_of(client_);
  throw_if_stopped();
  post(channel, bytes);

  std::unique_lock lock{mutex_};
  ++writers_;
  upgraded_->connection.interrupt();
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

  if (held_ >= room()) upgraded_->connection.interrupt();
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
  const std::stop_callback on_closing{closing, [this] { upgraded_->connection.interrupt(); }};
  std::unique_lock lock{mutex_};
  while (!closing.stop_requested()) {
    const bool sent = send_some();
    const bool received = receive_some();
    if (!received && now() >= heartbeat_.dead_at()) end("the server has stopped answering");
    if (ended_) break;
    const Instant until = std::min(heartbeat_.dead_at(), sending_ ? Instant::max() : heartbeat_.ping_at());
    const bool has_room = held_ < room();
    const bool sending = sending_;

    lock.unlock();
    if (!sent && !received) upgraded_->connection.await_either(has_room, sending, until);
    lock.lock();
  }
  if (outbox_.empty() && !send_failed_) upgraded_->socket.close();
}

// Both give true if there may be more to do at once.
bool ChannelSocket::send_some() {
  if (outbox_.empty()) {
    if (now() < heartbeat_.ping_at()) return false;
    upgraded_->socket.ping();
    heartbeat_.pinged(now());
    return false;
  }
  if (!sending_) {
    send_failed_ = !upgraded_->socket.send(outbox_.front());
    heartbeat_.sent(outbox_.front().size());
  }
  sending_ = upgraded_->connection.unsent() > 0;
  if (sending_) return false;
  // A command may exit before it has all its input. What it said is still there to be read.
  send_failed_ = send_failed_ || !upgraded_->connection.send({});
  send_failed_ ? outbox_.clear() : outbox_.pop_front();
  if (outbox_.empty()) changed_.notify_all();
  return true;
}

bool ChannelSocket::receive_some() try {
  if (held_ >= room()) {
    heartbeat_.heard(now());
    return false;
  }
  const std::optional<WebSocket::Event> event = upgraded_->socket.receive();
  if (!event) return false;
  using Type = WebSocket::Event::Type;
  heartbeat_.heard(now());
  if (event->type == Type::close) end(abnormal_closure(event->code));
  if (event->type == Type::pong) heartbeat_.ponged();
  if (event->type != Type::data) return true;
  if (auto piece = splitter_.split(event->bytes, event->ends_message)) {
    held_ += cost(*piece);
    inbox_.push_back(*std::move(piece));
    changed_.notify_all();
  }
  return true;
} catch (const NetFailure& failure) {
  end(format("the connection was cut: {}", failure.what()));
  return true;
}

void ChannelSocket::end(std::string broken_by) {
  ended_ = true;
  broken_by_ = std::move(broken_by);
  changed_.notify_all();
}

}  // namespace skeg::detail
