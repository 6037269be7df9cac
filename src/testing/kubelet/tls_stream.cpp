#include "testing/kubelet/tls_stream.hpp"

#include <poll.h>
#include <sys/socket.h>

#include <skeg/model/error.hpp>

#include "net/server/certificates.hpp"
#include "net/server/socket.hpp"
#include "testing/kubelet/pod_status.hpp"

namespace skeg::detail {

NodeTls make_node_tls() {
  const KeyPair pair = make_serving_certificate(make_authority({.common_name = "skeg-node-ca"}),
                                                {.common_name = node_name, .hosts = {node_address}});
  NodeTls context{SSL_CTX_new(TLS_server_method())};
  if (!context ||
      SSL_CTX_use_certificate(context.get(), openssl::read_certificates(pair.certificate).at(0).get()) != 1 ||
      SSL_CTX_use_PrivateKey(context.get(), openssl::read_key(pair.key).get()) != 1) {
    throw Error("cannot set up TLS for the kubelet stand-in: " + openssl::last_error());
  }
  return context;
}

TlsStream::TlsStream(SSL_CTX* context, int socket, const std::stop_token& stop)
    : socket_(socket), on_stop_(stop, [socket] { ::shutdown(socket, SHUT_RDWR); }), tls_(SSL_new(context)) {
  if (!tls_ || SSL_set_fd(tls_.get(), socket) != 1 || SSL_accept(tls_.get()) != 1) throw Disconnected{};
}

std::string TlsStream::read(Instant until) {
  pollfd readable{.fd = socket_, .events = POLLIN, .revents = 0};
  while (SSL_pending(tls_.get()) == 0) {
    if (::poll(&readable, 1, poll_timeout(until)) > 0) break;
    if (now() >= until) return {};
  }
  std::string bytes(SSL3_RT_MAX_PLAIN_LENGTH, '\0');
  std::size_t size = 0;
  if (SSL_read_ex(tls_.get(), bytes.data(), bytes.size(), &size) != 1) throw Disconnected{};
  bytes.resize(size);
  return bytes;
}

void TlsStream::write(std::string_view bytes) {
  std::size_t size = 0;
  if (SSL_write_ex(tls_.get(), bytes.data(), bytes.size(), &size) != 1) throw Disconnected{};
}

void TlsStream::await_close() {
  const Instant until = now() + std::chrono::minutes{1};
  while (now() < until) read(until);
}

}  // namespace skeg::detail
