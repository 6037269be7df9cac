#pragma once

#include <cstdint>
#include <mutex>
#include <stop_token>
#include <string>
#include <thread>
#include <vector>

#include "net/server/socket.hpp"

namespace skeg::test {

/// An HTTP proxy on loopback. It records each CONNECT and leads it to one loopback port, whatever was asked for.
class ConnectProxy {
 public:
  explicit ConnectProxy(std::uint16_t target);

  /// "127.0.0.1:PORT"
  std::string address() const;
  /// The line and headers of each request so far.
  std::vector<std::string> requests() const;

 private:
  void accept_all(const std::stop_token& stop);
  void tunnel(const detail::Descriptor& client, const std::stop_token& stop);

  std::uint16_t target_;
  detail::Descriptor listener_ = detail::listen_on("127.0.0.1:0", 16);
  mutable std::mutex mutex_;
  std::vector<std::string> requests_;
  std::jthread acceptor_;
};

}  // namespace skeg::test
