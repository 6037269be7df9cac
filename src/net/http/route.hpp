#pragma once

#include <optional>
#include <string>

#include "net/http/headers.hpp"
#include "net/link/dial.hpp"
#include "net/link/tls.hpp"
#include "net/url_parts.hpp"

namespace skeg::detail {

struct Proxy {
  enum class Kind { http, https, socks5 };

  Kind kind{};
  HostPort address{};
  /// Unescaped. Both are empty if it asks for none.
  std::string user{};
  std::string password{};

  bool has_credentials() const { return !user.empty() || !password.empty(); }
  /// What an HTTP proxy is told of them.
  HttpHeaders authorization() const;
};

/// From an http, https or socks5 URL that has a port.
Proxy proxy_at(const UrlParts& url);

/// "host:port", with an IPv6 address in brackets.
std::string authority_of(const HostPort& target);

/// The way to a server.
struct Route {
  /// What a connection is for.
  enum class Use { http1, any_http, upgrade };

  HostPort server{};
  bool tls = false;
  /// What its certificate must be for. Empty means its host.
  std::string server_name{};
  std::optional<Proxy> proxy{};

  const HostPort& first_hop() const { return proxy ? proxy->address : server; }
  bool needs_tls() const { return tls || (proxy && proxy->kind == Proxy::Kind::https); }

  /// The value of the Host header.
  std::string host_header() const;

  /// Whether the proxy reads each request and passes it on, and so is asked for no tunnel.
  bool is_forwarded(Use use) const {
    return proxy && proxy->kind != Proxy::Kind::socks5 && !tls && use != Use::upgrade;
  }

  /// What lies between a socket to `first_hop` and HTTP. Throws `NetFailure`.
  Layers layers(const TlsContext& context, Use use) const;
};

}  // namespace skeg::detail
