#pragma once

#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "net/link/acceptor.hpp"
#include "net/server/certificates.hpp"

namespace skeg::test {

/// A proxy on loopback that speaks both HTTP's CONNECT and SOCKS 5. It records each request, and leads it to one
/// loopback port, whatever was asked for.
class TunnelProxy {
 public:
  /// With a certificate it speaks TLS first.
  explicit TunnelProxy(std::uint16_t target, const std::optional<detail::KeyPair>& tls = {});

  /// "127.0.0.1:PORT"
  std::string address() const;
  /// The line and headers of each request so far; for SOCKS, "SOCKS user:password@host:port".
  std::vector<std::string> requests() const;

 private:
  void serve(detail::Connection& client);

  const std::uint16_t target_;
  mutable std::mutex mutex_;
  std::vector<std::string> requests_;
  detail::Acceptor acceptor_;
};

}  // namespace skeg::test
