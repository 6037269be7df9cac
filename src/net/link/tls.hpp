#pragma once

#include <memory>
#include <string>

#include "net/link/layer.hpp"
#include "net/pem.hpp"

struct ssl_ctx_st;

namespace skeg::detail {

/// Who we are and whom we trust. A connection keeps the one that it began with.
using TlsContext = std::shared_ptr<ssl_ctx_st>;

struct TlsClientSettings {
  /// PEM. Empty means the system's authorities.
  std::string ca{};
  bool verify = true;
  /// Empty, or a matching pair.
  ClientCertificate own{};
};

/// Throws `ConfigError` if OpenSSL does not take the certificate.
TlsContext make_client_context(const TlsClientSettings& settings);

/// With a `client_ca`, a client may present a certificate that it signed, and no other. Throws `Error`.
TlsContext make_server_context(const std::string& certificate, const std::string& key, const std::string& client_ca);

struct TlsServerName {
  /// The host name or IP address to ask for and to verify.
  std::string name{};
  bool offer_http2 = false;
  /// A proxy is not shown the client's certificate.
  bool is_proxy = false;
};

std::unique_ptr<Layer> tls_client(const TlsContext& context, const TlsServerName& server);
std::unique_ptr<Layer> tls_server(const TlsContext& context);

}  // namespace skeg::detail
