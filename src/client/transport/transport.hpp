#pragma once

#include <memory>
#include <mutex>
#include <string>

#include <skeg/client/options.hpp>

#include "client/auth/credentials.hpp"
#include "client/config/server_address.hpp"
#include "net/http/pool.hpp"

namespace skeg::detail {

/// A client's connections to its API server. Safe to use from any thread.
///
/// Calls and streams have a pool each. So a caller that does the I/O for all never reads a busy watch first, and the
/// thread of the watches is not woken for replies.
class Transport {
 public:
  /// The arguments must outlive it. Throws `ConfigError`, and `TransportError` if the process is out of descriptors.
  Transport(const Config& config, const ClientOptions& options);

  /// For people.
  const std::string& url() const { return url_; }
  /// With the port.
  const std::string& host() const { return host_; }
  const std::string& path_prefix() const { return address_.path_prefix; }
  const Route& route() const { return route_; }

  Pool& calls() { return calls_; }
  Pool& streams() { return streams_; }

  /// Makes new connections use this identity, unless a newer one has been seen, and gives what they use.
  TlsContext present(const std::shared_ptr<const Identity>& identity);

  /// The headers of every request.
  HttpHeaders headers_for(const Identity& identity) const;

  /// What a failure means and what to do about it, to follow `describe(call) + ": "`.
  std::string explain(const NetFailure& failure, const Identity& identity) const;

 private:
  PoolSettings pool_settings() const;
  std::string_view advice_for(const NetFailure& failure, const Identity& identity) const;

  const Config& config_;
  const ClientOptions& options_;
  const ServerAddress address_ = server_address(config_);
  const std::string url_ = address_.str();
  const std::string host_ = address_.host + ":" + std::to_string(address_.port);
  const Route route_;
  Pool calls_{pool_settings()};
  Pool streams_{pool_settings()};

  std::mutex mutex_;  // It is taken before a pool's lock.
  std::shared_ptr<const Identity> identity_;
  TlsContext tls_;
};

/// Whether other credentials, or another authority, might get past this failure.
inline bool blames_credentials(const NetFailure& failure) {
  using Kind = NetFailure::Kind;
  return failure.is_distrust() || failure.kind() == Kind::unwelcome || failure.kind() == Kind::handshake;
}

}  // namespace skeg::detail
