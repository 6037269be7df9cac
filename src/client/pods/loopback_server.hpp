#pragma once

#include <cstdint>
#include <functional>
#include <stop_token>
#include <thread>

#include "support/system/descriptor.hpp"

namespace skeg::detail {

/// Listens on 127.0.0.1 and gives each connection a thread. Destroying it stops and joins them all.
class LoopbackServer {
 public:
  /// Gets a blocking socket, which stays the server's. It must return at a stop, must not throw, and need not fear
  /// SIGPIPE.
  using Handler = std::function<void(int socket, const std::stop_token& stop)>;

  /// Port 0 means a free one. Throws `Error` if it cannot listen.
  LoopbackServer(std::uint16_t port, Handler handler);

  std::uint16_t port() const { return port_; }

 private:
  void accept_all(const std::stop_token& stop) const;

  Handler handler_;
  Descriptor listener_;
  std::uint16_t port_ = 0;
  std::jthread acceptor_;
};

}  // namespace skeg::detail
