#include "net/server/connection.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <utility>

#include <openssl/ssl.h>
#include <poll.h>
#include <sys/socket.h>

#include <skeg/model/error.hpp>

#include "net/openssl.hpp"
#include "net/server/socket.hpp"

namespace skeg::detail {
namespace {

constexpr std::size_t record_size = 16384;

std::string common_name_of(X509* certificate) {
  const X509_NAME* subject = X509_get_subject_name(certificate);
  const int index = X509_NAME_get_index_by_NID(subject, NID_commonName, -1);
  if (index < 0) return "";
  const ASN1_STRING* name = X509_NAME_ENTRY_get_data(X509_NAME_get_entry(subject, index));
  return {reinterpret_cast<const char*>(ASN1_STRING_get0_data(name)),
          static_cast<std::size_t>(ASN1_STRING_length(name))};
}

}  // namespace

TlsContext make_tls_context(const KeyPair& pair, const std::string& client_ca) {
  if (!is_pair(pair)) throw Error("cannot serve TLS: the certificate and the key are not a matching pair in PEM");
  TlsContext context(SSL_CTX_new(TLS_server_method()), SSL_CTX_free);
  SSL_CTX* raw = context.get();
  const auto chain = openssl::read_certificates(pair.certificate);
  bool ok = raw != nullptr && SSL_CTX_set_min_proto_version(raw, TLS1_2_VERSION) == 1 &&
            SSL_CTX_use_certificate(raw, chain.front().get()) == 1 &&
            SSL_CTX_use_PrivateKey(raw, openssl::read_key(pair.key).get()) == 1;
  for (std::size_t i = 1; ok && i < chain.size(); ++i) ok = SSL_CTX_add1_chain_cert(raw, chain[i].get()) == 1;
  if (!ok) throw Error("cannot serve TLS: " + openssl::last_error());

  // A resumed session would skip both certificates, and so outlive their rotation.
  SSL_CTX_set_session_cache_mode(raw, SSL_SESS_CACHE_OFF);
  SSL_CTX_set_options(raw, SSL_OP_NO_TICKET | SSL_OP_NO_RENEGOTIATION);
  SSL_CTX_set_num_tickets(raw, 0);
  if (client_ca.empty()) return context;
  const auto authorities = openssl::read_certificates(client_ca);
  if (authorities.empty()) throw Error("cannot serve TLS: the clients' CA is not a certificate in PEM");
  for (const auto& authority : authorities) X509_STORE_add_cert(SSL_CTX_get_cert_store(raw), authority.get());
  SSL_CTX_set_verify(raw, SSL_VERIFY_PEER, nullptr);
  return context;
}

Connection::Connection(Descriptor socket) : socket_(std::move(socket)) {}

Connection::~Connection() { SSL_free(tls_); }

std::size_t Connection::retry(const std::function<long()>& call, short plain_event, Instant deadline) {
  while (true) {
    pollfd event{socket_.get(), plain_event, 0};
    {
      const std::lock_guard lock(tls_mutex_);
      if (tls_ != nullptr) ERR_clear_error();
      const long result = call();
      if (result > 0) return static_cast<std::size_t>(result);
      if (tls_ != nullptr) {
        const int error = SSL_get_error(tls_, static_cast<int>(result));
        if (error != SSL_ERROR_WANT_READ && error != SSL_ERROR_WANT_WRITE) return 0;
        event.events = error == SSL_ERROR_WANT_READ ? POLLIN : POLLOUT;
      } else if (result == 0 || errno != EAGAIN) {
        return 0;
      }
    }
    if (now() >= deadline) return 0;
    ::poll(&event, 1, poll_timeout(deadline));
  }
}

bool Connection::start_tls(const TlsContext& context, Instant deadline) {
  tls_ = SSL_new(context.get());
  if (tls_ == nullptr || SSL_set_fd(tls_, socket_.get()) != 1) return false;
  if (retry([&] { return SSL_accept(tls_); }, POLLIN, deadline) == 0) return false;
  if (X509* peer = SSL_get0_peer_certificate(tls_)) peer_name_ = common_name_of(peer);
  return true;
}

bool Connection::await_input(Instant deadline) {
  if (consumed_ < input_.size()) return true;
  std::array<char, record_size> buffer{};
  const auto receive = [&]() -> long {
    return tls_ != nullptr ? SSL_read(tls_, buffer.data(), record_size)
                           : ::recv(socket_.get(), buffer.data(), record_size, 0);
  };
  input_.assign(buffer.data(), retry(receive, POLLIN, deadline));
  consumed_ = 0;
  return !input_.empty();
}

std::size_t Connection::read(char* data, std::size_t size, Instant deadline) {
  if (!await_input(deadline)) return 0;
  const auto count = input_.copy(data, size, consumed_);
  consumed_ += count;
  return count;
}

bool Connection::write(std::string_view data, Instant deadline) {
  const auto send = [&]() -> long {
    return tls_ != nullptr ? SSL_write(tls_, data.data(), static_cast<int>(std::min(data.size(), record_size)))
                           : ::send(socket_.get(), data.data(), data.size(), MSG_NOSIGNAL);
  };
  while (!data.empty()) {
    const auto count = retry(send, POLLOUT, deadline);
    if (count == 0) return false;
    data.remove_prefix(count);
  }
  return true;
}

void Connection::finish() {
  const std::lock_guard lock(tls_mutex_);
  if (tls_ != nullptr) SSL_shutdown(tls_);
}

void Connection::cut() {
  ::shutdown(socket_.get(), SHUT_RDWR);
  closed_.request_stop();
}

}  // namespace skeg::detail
