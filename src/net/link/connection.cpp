#include "net/link/connection.hpp"

#include <mutex>
#include <utility>

namespace skeg::detail {
namespace {

constexpr std::size_t inbox_limit = std::size_t{128} << 10U;

}  // namespace

Connection::Connection(Descriptor socket, Layers layers, std::shared_ptr<Loop> loop) : loop_(std::move(loop)) {
  const std::lock_guard held{*loop_};
  open_ = link_.emplace(*loop_, static_cast<Link::Receiver&>(*this), std::move(socket), std::move(layers)).is_open();
}

Connection::Connection(const HostPort& target, Layers layers) : loop_(std::make_shared<Loop>()) {
  const std::lock_guard held{*loop_};
  link_.emplace(loop_, static_cast<Link::Receiver&>(*this), target, std::move(layers));
}

Connection::~Connection() { cut(); }

bool Connection::await_open(Instant deadline, const std::stop_token& stop) {
  bool open = false;
  loop_->await(reader_, deadline, stop, [&] { return (open = open_) || ending_; });
  return open;
}

bool Connection::await_input(Instant deadline, const std::stop_token& stop) {
  bool has_input = false;
  loop_->await(reader_, deadline, stop, [&] { return (has_input = !inbox_.empty()) || ending_; });
  return has_input;
}

std::string Connection::take() {
  const std::lock_guard held{*loop_};
  if (link_) link_->pause(false);
  return std::exchange(inbox_, {});
}

void Connection::put_back(std::string_view bytes) {
  const std::lock_guard held{*loop_};
  inbox_.insert(0, bytes);
}

std::optional<NetFailure> Connection::ending() {
  const std::lock_guard held{*loop_};
  return inbox_.empty() ? ending_ : std::nullopt;
}

bool Connection::write(std::string_view bytes, Instant deadline, const std::stop_token& stop) {
  return send(bytes) && loop_->await(writer_, deadline, stop, [this] { return has_sent_all(); }) && send({});
}

bool Connection::send(std::string_view bytes) {
  const std::lock_guard held{*loop_};
  if (link_) link_->write(bytes);
  return link_ && link_->can_write();
}

std::size_t Connection::unsent() {
  const std::lock_guard held{*loop_};
  return link_ ? link_->unsent() : 0;
}

void Connection::await_either(bool input, bool all_sent, Instant deadline) {
  loop_->await(reader_, deadline, {}, [&] {
    return std::exchange(interrupted_, false) || (input && (!inbox_.empty() || ending_)) ||
           (all_sent && has_sent_all());
  });
}

void Connection::interrupt() {
  const std::lock_guard held{*loop_};
  interrupted_ = true;
  loop_->wake(reader_);
}

void Connection::linger(Instant deadline) {
  finish();
  while (now() < deadline && await_input(deadline)) take();
}

void Connection::finish() {
  const std::lock_guard held{*loop_};
  if (link_) link_->finish();
}

void Connection::reset_on_close(bool reset) {
  const std::lock_guard held{*loop_};
  if (link_) link_->reset_on_close(reset);
}

void Connection::cut() {
  const std::lock_guard held{*loop_};
  link_.reset();
  on_end({NetFailure::Kind::broken, "it was cut"});
}

void Connection::on_open() {
  open_ = true;
  peer_ = link_->peer();
  loop_->wake(reader_);
}

void Connection::on_bytes(std::string_view bytes) {
  inbox_ += bytes;
  link_->pause(inbox_.size() >= inbox_limit);
  loop_->wake(reader_);
}

void Connection::on_end(const NetFailure& cause) {
  wake_both();
  if (ending_) return;
  ending_ = cause;
  loop_->after_unlock([closed = closed_]() mutable { closed.request_stop(); });
}

void Connection::wake_both() {
  loop_->wake(reader_);
  loop_->wake(writer_);
}

}  // namespace skeg::detail
