#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <future>

#include <poll.h>
#include <sys/socket.h>

#include <skeg/client/log.hpp>
#include <skeg/client/pod.hpp>

#include "client/pods/loopback_server.hpp"
#include "client/requests/call.hpp"
#include "support/sleep.hpp"

namespace skeg {
namespace {

using detail::Instant;

// False if the local side has left.
bool send_all(int socket, std::string_view bytes, const std::stop_token& stop) {
  while (!bytes.empty()) {
    if (stop.stop_requested()) throw Cancelled{};
    // Only `shutdown` could wake a blocked send, and the local program would take that for an orderly end.
    pollfd writable{.fd = socket, .events = POLLOUT, .revents = 0};
    if (::poll(&writable, 1, 100) <= 0) continue;
    const ssize_t sent = ::send(socket, bytes.data(), bytes.size(), MSG_DONTWAIT);
    if (sent < 0 && errno != EAGAIN) return false;
    bytes.remove_prefix(static_cast<std::size_t>(std::max<ssize_t>(sent, 0)));
  }
  return true;
}

// So that the local program sees a failure, and not a reply that merely ended early.
void reset_on_close(int socket) {
  const linger at_once{.l_onoff = 1, .l_linger = 0};
  ::setsockopt(socket, SOL_SOCKET, SO_LINGER, &at_once, sizeof at_once);
}

// One local connection and its stream to the Pod.
class Splice {
 public:
  Splice(int socket, const Client& client, const Key& pod, std::uint16_t port, Duration linger)
      : socket_(socket),
        linger_(linger),
        client_(client.with_stop_token(done_.get_token())),
        stream_(client_, pod, port, {.max_bytes = std::size_t{1} << 20U, .idle_timeout = std::chrono::hours::max()}) {}

  /// Throws unless the Pod closed the connection or the local side left.
  void run() {
    auto uploading = std::async(std::launch::async, [this] { until_done(&Splice::upload); });
    until_done(&Splice::download);
    uploading.get();
  }

 private:
  // Whichever direction ends first, for any reason, ends the other.
  void until_done(void (Splice::*direction)()) {
    std::exception_ptr failure;
    try {
      (this->*direction)();
    } catch (...) {
      failure = std::current_exception();
    }
    const bool first = done_.request_stop();
    ::shutdown(socket_, SHUT_RD);
    if (first && failure) std::rethrow_exception(failure);
  }

  void download() {
    while (const auto bytes = stream_.read()) {
      silent_since_ = Instant::max();
      if (!send_all(socket_, *bytes, detail::stop_token_of(client_))) return;
      silent_since_ = detail::now();
    }
  }

  void upload() {
    std::array<char, std::size_t{32} << 10U> buffer;
    while (true) {
      const ssize_t size = ::recv(socket_, buffer.data(), buffer.size(), 0);
      if (size < 0 && errno == EINTR) continue;
      if (size < 0) return;
      if (size == 0) break;
      stream_.write({buffer.data(), static_cast<std::size_t>(size)});  // if it has ended, `download` will say how
    }
    // The local side has closed, or only finished sending. The Pod cannot be told the latter, so wait for its silence.
    const Instant finished = detail::now();
    while (!done_.stop_requested()) {
      const Instant until = std::clamp(silent_since_.load(), finished, detail::now()) + linger_.value();
      if (detail::now() >= until) break;
      detail::sleep_until(until, done_.get_token());
    }
    if (!done_.stop_requested()) reset_on_close(socket_);
  }

  const int socket_;
  const Duration linger_;
  std::stop_source done_;
  std::atomic<Instant> silent_since_{};
  const Client client_;
  PortStream stream_;
};

void forward(int socket, const Client& client, const Key& pod, std::uint16_t port, const PortForwardOptions& options) {
  try {
    Splice{socket, client, pod, port, options.linger}.run();
  } catch (const Cancelled&) {
    reset_on_close(socket);
  } catch (const std::exception& failure) {
    reset_on_close(socket);
    if (!options.on_error) return Log{}.warning("{}", failure.what());
    const auto* const error = dynamic_cast<const Error*>(&failure);
    error != nullptr ? options.on_error(*error) : options.on_error(Error{failure.what()});
  }
}

}  // namespace

struct PortForward::State {
  detail::LoopbackServer server;
};

PortForward::PortForward(const Client& client, const Key& pod, std::uint16_t port, const PortForwardOptions& options)
    : state_(new State{{options.local_port, [=](int socket, const std::stop_token& stop) {
                          forward(socket, client.with_stop_token(stop), pod, port, options);
                        }}}) {}

PortForward::~PortForward() = default;
PortForward::PortForward(PortForward&&) noexcept = default;
PortForward& PortForward::operator=(PortForward&&) noexcept = default;

std::uint16_t PortForward::local_port() const { return state_->server.port(); }

}  // namespace skeg
