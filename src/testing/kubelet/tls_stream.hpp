#pragma once

#include <functional>
#include <memory>
#include <stop_token>
#include <string>
#include <string_view>

#include <openssl/ssl.h>

#include <skeg/model/duration.hpp>

#include "net/openssl.hpp"

namespace skeg::detail {

/// The connection is over. It is no `std::exception`, so that callbacks which catch those let it pass.
struct Disconnected {};

using NodeTls = std::unique_ptr<SSL_CTX, openssl::Free<SSL_CTX_free>>;

/// With a new certificate, which the API server takes on trust as it was given no authority for kubelets.
NodeTls make_node_tls();

/// The server's side of TLS on a blocking socket, for one thread. Every call may throw `Disconnected`, as at a stop.
class TlsStream {
 public:
  TlsStream(SSL_CTX* context, int socket, const std::stop_token& stop);

  /// Some bytes, or none if the time comes first.
  std::string read(Instant until = Instant::max());
  void write(std::string_view bytes);

  /// Waits for the other side to close first. Closing with input unread would reset the connection, and lose output.
  void await_close();

 private:
  int socket_;
  std::stop_callback<std::function<void()>> on_stop_;
  std::unique_ptr<SSL, openssl::Free<SSL_free>> tls_;
};

}  // namespace skeg::detail
