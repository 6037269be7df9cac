#include "net/link/link.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include <netinet/tcp.h>

#include "net/link/context.hpp"
#include "net/socket.hpp"

namespace skeg::detail {
namespace {

constexpr std::size_t piece_size = std::size_t{64} << 10U;

/// An idle connection should not keep what its busiest moment needed.
void clear_and_shrink(std::string& buffer) {
  buffer.clear();
  if (buffer.capacity() > 2 * piece_size) buffer.shrink_to_fit();
}

}  // namespace

class Link::State : public std::enable_shared_from_this<State> {
 public:
  State(Loop& loop, Receiver& receiver, Layers layers)
      : loop_(loop), receiver_(&receiver), layers_(std::move(layers)), socket_(loop.context().io) {}

  void attach(Descriptor socket) {
    set_option(socket, IPPROTO_TCP, TCP_NODELAY, 1);
    socket_.assign(asio::ip::tcp::v4(), socket.get());  // The family matters only to addresses, which we never ask for.
    socket.release();
    socket_.non_blocking(true);
    open_ = layers_.empty();
    read();
  }

  void dial(const std::shared_ptr<Loop>& loop, const HostPort& target) {
    dial_.emplace(loop, target, [this](Dial::Result result) {
      const auto self = shared_from_this();
      if (const auto* failure = std::get_if<NetFailure>(&result)) return end(*failure);
      try {
        attach(std::get<Descriptor>(std::move(result)));
      } catch (const boost::system::system_error& error) {
        return end({NetFailure::Kind::unreachable, error.code().message()});
      }
      open_ = false;
      receive({});
    });
  }

  void close() {
    receiver_ = nullptr;
    dial_.reset();
    AsioError ignored;
    std::ignore = socket_.close(ignored);
  }

  void write(std::string_view bytes) { send_below(layers_.size(), bytes); }

  void finish() {
    if (open_ && !layers_.empty()) {
      std::string last_word;
      layers_.back()->finish(last_word);
      send_below(layers_.size() - 1, last_word);
    }
    finishing_ = true;
    flush();
  }

  void pause(bool paused) {
    paused_ = paused;
    read();
  }

 private:
  friend Link;

  void read() {
    if (reading_ || paused_ || ended_ || !socket_.is_open()) return;
    reading_ = true;
    socket_.async_read_some(asio::buffer(*piece_), [self = shared_from_this()](AsioError error, std::size_t size) {
      const std::lock_guard held{self->loop_};
      self->reading_ = false;
      if (self->receiver_ == nullptr) return;
      if (error) return self->end_with_socket(error);
      self->receive({self->piece_->data(), size});
      self->read();
    });
  }

  void receive(std::string_view bytes) {
    std::optional<NetFailure> failure;
    std::size_t failed_layer = 0;
    std::size_t passed = 0;
    for (; passed < layers_.size(); ++passed) {
      std::string& up = unwrapped_[passed % 2];
      up.clear();
      std::string answer;
      try {
        layers_[passed]->receive(bytes, up, answer);
      } catch (const NetFailure& thrown) {
        failure = thrown;
        failed_layer = passed;
      }
      send_below(passed, answer);
      if (!layers_[passed]->is_open()) break;
      bytes = up;
    }
    if (passed == layers_.size()) {
      if (!std::exchange(open_, true)) receiver_->on_open();
      if (receiver_ != nullptr && !bytes.empty()) receiver_->on_bytes(bytes);
    }
    if (!failure) return;
    // To the layers above, the orderly end of one is like that of a socket.
    end(failure->kind() == NetFailure::Kind::closed ? explained_from(failed_layer + 1, *failure) : *failure);
  }

  void end_with_socket(AsioError error) {
    // A reset is reported once, and a write may have been told first.
    if (error == asio::error::eof && write_error_) error = write_error_;
    end(explained_from(0, error == asio::error::eof ? NetFailure{NetFailure::Kind::closed, "the peer closed it"}
                                                    : NetFailure{NetFailure::Kind::broken, error.message()}));
  }

  NetFailure explained_from(std::size_t layer, NetFailure cause) const {
    for (; layer < layers_.size(); ++layer) {
      cause = layers_[layer]->explain_end(cause);
      if (!layers_[layer]->is_open()) break;
    }
    return cause;
  }

  void end(const NetFailure& cause) {
    if (!std::exchange(ended_, true) && receiver_ != nullptr) receiver_->on_end(cause);
  }

  /// Through the lowest `count` layers.
  void send_below(std::size_t count, std::string_view bytes) {
    if (bytes.empty() || write_error_ || finishing_) return;
    std::string wrapped;
    for (; count > 1; --count) {
      std::string next;
      layers_[count - 1]->send(bytes, next);
      bytes = wrapped = std::move(next);
    }
    if (count == 1) {
      layers_.front()->send(bytes, outbox_);
    } else {
      outbox_ += bytes;
    }
    flush();
  }

  void flush() {
    if (awaiting_room_) return;
    AsioError error;
    while (sent_ < outbox_.size() && !error) sent_ += socket_.write_some(asio::buffer(outbox_) + sent_, error);
    if (error == asio::error::would_block) return await_room();
    if (error) write_error_ = error;
    sent_ = 0;
    clear_and_shrink(outbox_);
    if (finishing_) std::ignore = socket_.shutdown(AsioSocket::shutdown_send, error);
  }

  void await_room() {
    if (sent_ > outbox_.size() / 2) outbox_.erase(0, std::exchange(sent_, 0));
    awaiting_room_ = true;
    socket_.async_wait(AsioSocket::wait_write, [self = shared_from_this()](AsioError) {
      const std::lock_guard held{self->loop_};
      self->awaiting_room_ = false;
      if (self->receiver_ == nullptr) return;
      self->flush();
      if (self->outbox_.empty()) self->receiver_->on_drained();
    });
  }

  Loop& loop_;
  Receiver* receiver_;  // Null once the link is gone, which its handlers outlive.
  Layers layers_;
  std::optional<Dial> dial_;
  AsioSocket socket_;
  bool open_ = false;

  // The leader fills it without the lock. Pages that no piece has reached cost no memory.
  std::unique_ptr<std::array<char, piece_size>> piece_ = std::make_unique_for_overwrite<std::array<char, piece_size>>();
  std::array<std::string, 2> unwrapped_;
  bool reading_ = false;
  bool paused_ = false;
  bool ended_ = false;

  std::string outbox_;
  std::size_t sent_ = 0;
  bool awaiting_room_ = false;
  bool finishing_ = false;
  AsioError write_error_;
};

Link::Link(Loop& loop, Receiver& receiver, Descriptor socket, Layers layers) try
    : state_(std::make_shared<State>(loop, receiver, std::move(layers))) {
  state_->attach(std::move(socket));
} catch (const boost::system::system_error& error) {
  throw NetFailure(NetFailure::Kind::unreachable, error.code().message());
}

Link::Link(const std::shared_ptr<Loop>& loop, Receiver& receiver, const HostPort& target, Layers layers)
    : state_(std::make_shared<State>(*loop, receiver, std::move(layers))) {
  state_->dial(loop, target);
}

Link::~Link() { state_->close(); }

bool Link::is_open() const { return state_->open_; }
Peer Link::peer() const { return state_->layers_.empty() ? Peer{} : state_->layers_.back()->peer(); }
void Link::write(std::string_view bytes) { state_->write(bytes); }
std::size_t Link::unsent() const { return state_->outbox_.size() - state_->sent_; }
bool Link::can_write() const { return !state_->write_error_; }
void Link::finish() { state_->finish(); }
void Link::pause(bool paused) { state_->pause(paused); }

void Link::reset_on_close(bool reset) {
  AsioError ignored;
  std::ignore = state_->socket_.set_option(AsioSocket::linger{reset, 0}, ignored);
}

}  // namespace skeg::detail
