#include "net/link/dial.hpp"

#include <cerrno>
#include <deque>
#include <list>
#include <optional>
#include <system_error>
#include <thread>
#include <utility>

#include <boost/asio/post.hpp>
#include <netinet/tcp.h>

#include "net/link/context.hpp"
#include "net/socket.hpp"

namespace skeg::detail {
namespace {

using Endpoint = asio::ip::tcp::endpoint;

/// After this, the next address is tried beside one that has not answered (RFC 8305).
constexpr std::chrono::milliseconds head_start{250};

struct Addresses {
  std::deque<Endpoint> endpoints{};
  std::string problem{};
};

Addresses look_up(const HostPort& target) try {
  asio::io_context unused;
  asio::ip::tcp::resolver resolver{unused};
  const auto found =
      resolver.resolve(target.host, std::to_string(target.port), asio::ip::tcp::resolver::numeric_service);
  return {.endpoints = {found.begin(), found.end()}};
} catch (const boost::system::system_error& error) {
  return {.problem = "cannot look up " + target.host + ": " + error.code().message()};
}

}  // namespace

class Dial::State : public std::enable_shared_from_this<State> {
 public:
  State(Loop& loop, std::function<void(Result)> on_result)
      : loop_(loop), on_result_(std::move(on_result)), timer_(std::in_place, loop, [this] { try_next(); }) {}

  void end() {
    on_result_ = nullptr;
    timer_.reset();
    for (AsioSocket& socket : attempts_) socket = AsioSocket{loop_.context().io};
  }

  static void deliver(Loop& loop, std::weak_ptr<State> state, Addresses addresses) {
    asio::post(loop.context().io, [&loop, state = std::move(state), addresses = std::move(addresses)] {
      const std::lock_guard held{loop};
      const std::shared_ptr<State> self = state.lock();
      if (!self || !self->on_result_) return;
      self->untried_ = addresses;
      self->try_next();
    });
  }

 private:
  void try_next() {
    while (!untried_.endpoints.empty()) {
      const Endpoint endpoint = untried_.endpoints.front();
      untried_.endpoints.pop_front();
      if (connect(endpoint)) return timer_->ring_by(untried_.endpoints.empty() ? Instant::max() : now() + head_start);
    }
    if (pending_ == 0) report(NetFailure{NetFailure::Kind::unreachable, untried_.problem});
  }

  bool connect(const Endpoint& endpoint) {
    Descriptor opened = open_socket(endpoint.protocol().family());
    AsioError error{opened ? 0 : errno, boost::system::system_category()};
    // For what pings cannot cover: HTTP/1.1, and connections on which nobody waits.
    set_option(opened, SOL_SOCKET, SO_KEEPALIVE, 1);
    set_option(opened, IPPROTO_TCP, TCP_KEEPIDLE, 15);
    set_option(opened, IPPROTO_TCP, TCP_KEEPINTVL, 5);
    AsioSocket& socket = attempts_.emplace_back(loop_.context().io);
    if (error || socket.assign(endpoint.protocol(), opened.get(), error)) {
      untried_.problem = error.message();
      return false;
    }
    opened.release();
    ++pending_;
    socket.async_connect(endpoint, [self = shared_from_this(), &socket](AsioError refusal) {
      const std::lock_guard held{self->loop_};
      if (!self->on_result_) return;
      --self->pending_;
      if (!refusal) return self->report(Descriptor{socket.release()});
      self->untried_.problem = refusal.message();
      self->try_next();
    });
    return true;
  }

  void report(Result result) {
    const auto on_result = std::move(on_result_);
    end();
    on_result(std::move(result));
  }

  Loop& loop_;
  std::function<void(Result)> on_result_;
  std::optional<LoopTimer> timer_;
  Addresses untried_;
  std::list<AsioSocket> attempts_;
  int pending_ = 0;
};

Dial::Dial(const std::shared_ptr<Loop>& loop, const HostPort& target, std::function<void(Result)> on_result)
    : state_(std::make_shared<State>(*loop, std::move(on_result))) {
  AsioError is_a_name;
  const asio::ip::address address = asio::ip::make_address(target.host, is_a_name);
  if (!is_a_name) {
    State::deliver(*loop, state_, {.endpoints = {{address, target.port}}});
    return;
  }
  // The system's resolver cannot be interrupted. Asio would run it on one thread, and wait for that at the end.
  try {
    std::thread([target, waiting = std::weak_ptr(loop), state = std::weak_ptr(state_)] {
      Addresses addresses = look_up(target);
      if (const auto alive = waiting.lock()) State::deliver(*alive, state, std::move(addresses));
    }).detach();
  } catch (const std::system_error& error) {
    State::deliver(*loop, state_, {.problem = "cannot start a thread: " + error.code().message()});
  }
}

Dial::~Dial() { state_->end(); }

}  // namespace skeg::detail
