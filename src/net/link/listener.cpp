#include "net/link/listener.hpp"

#include <cerrno>
#include <utility>

#include <sys/socket.h>

#include "net/link/context.hpp"

namespace skeg::detail {

struct Listener::State {
  Loop& loop;
  std::function<void()> on_waiting;
  AsioSocket socket;
  bool watching = false;
};

Listener::Listener(Loop& loop, Descriptor socket, std::function<void()> on_waiting)
    : state_(new State{.loop = loop,
                       .on_waiting = on_waiting,
                       .socket = AsioSocket{loop.context().io, asio::ip::tcp::v4(), socket.release()}}),
      retry_(loop, std::move(on_waiting)) {}

Listener::~Listener() {
  AsioError ignored;
  std::ignore = state_->socket.close(ignored);
}

Descriptor Listener::accept() {
  // Asio's own accept would let child processes inherit the connection.
  Descriptor accepted{::accept4(state_->socket.native_handle(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK)};
  if (accepted) return accepted;
  if (errno != EAGAIN) {
    retry_.ring_by(now() + std::chrono::milliseconds{20});  // No event says that descriptors have come free.
  } else if (!std::exchange(state_->watching, true)) {
    state_->socket.async_wait(AsioSocket::wait_read, [state = state_](AsioError) {
      const std::lock_guard held{state->loop};
      state->watching = false;
      if (state->socket.is_open()) state->on_waiting();
    });
  }
  return accepted;
}

}  // namespace skeg::detail
