#include "client/pods/loopback_server.hpp"

#include <atomic>
#include <cerrno>
#include <csignal>
#include <list>
#include <system_error>

#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <skeg/client/log.hpp>

#include "net/listener.hpp"

namespace skeg::detail {
namespace {

struct Connection {
  std::atomic<bool> done = false;
  std::jthread thread{};
};

// The threads that this one starts inherit the mask.
void block_sigpipe() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
}

}  // namespace

LoopbackServer::LoopbackServer(std::uint16_t port, Handler handler)
    : handler_(std::move(handler)),
      listener_(listen_on(format("127.0.0.1:{}", port), SOMAXCONN)),
      port_(port_of(listener_)) {
  ::fcntl(listener_.get(), F_SETFL, 0);  // The acceptor waits in accept4.
  acceptor_ = std::jthread([this](const std::stop_token& stop) { accept_all(stop); });
}

void LoopbackServer::accept_all(const std::stop_token& stop) const {
  block_sigpipe();
  const std::stop_callback unblock_accept{stop, [this] { ::shutdown(listener_.get(), SHUT_RDWR); }};
  std::list<Connection> connections;
  while (!stop.stop_requested()) {
    try {
      Descriptor accepted{::accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC)};
      const int error = errno;
      connections.remove_if([](const Connection& each) { return each.done || !each.thread.joinable(); });
      if (stop.stop_requested() || (!accepted && (error == EINTR || error == ECONNABORTED))) continue;
      if (!accepted) throw std::system_error(error, std::generic_category());

      set_option(accepted, IPPROTO_TCP, TCP_NODELAY, 1);
      Connection& connection = connections.emplace_back();
      connection.thread = std::jthread([this, &connection, stop, socket = std::move(accepted)] {
        handler_(socket.get(), stop);
        connection.done = true;
      });
    } catch (const std::system_error& error) {  // out of descriptors or threads, which may pass
      Log{}.warning("cannot take a connection on 127.0.0.1:{}: {}", port_, error.what());
      std::this_thread::sleep_for(std::chrono::milliseconds{250});
    }
  }
}

}  // namespace skeg::detail
