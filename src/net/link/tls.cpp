#include "net/link/tls.hpp"

#include <array>
#include <new>
#include <vector>

#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include "net/openssl.hpp"
#include "support/system/system_ca.hpp"

namespace skeg::detail {
namespace {

TlsContext make_context(const SSL_METHOD* method) {
  TlsContext context(SSL_CTX_new(method), SSL_CTX_free);
  if (!context) throw Error("cannot set up TLS: " + openssl::last_error());
  SSL_CTX_set_min_proto_version(context.get(), TLS1_2_VERSION);
  // A resumed session would skip both certificates, and so outlive their rotation.
  SSL_CTX_set_session_cache_mode(context.get(), SSL_SESS_CACHE_OFF);
  SSL_CTX_set_options(context.get(), SSL_OP_NO_TICKET | SSL_OP_NO_RENEGOTIATION);
  SSL_CTX_set_num_tickets(context.get(), 0);
  return context;
}

/// OpenSSL would otherwise fill a certificate's caches in the first handshakes, on several threads at once.
std::vector<openssl::Certificate> read_for_sharing(const std::string& pem) {
  auto certificates = openssl::read_certificates(pem);
  for (const auto& certificate : certificates) X509_check_purpose(certificate.get(), -1, 0);
  return certificates;
}

bool present(const TlsContext& context, const std::string& certificate, const std::string& key) {
  const auto chain = read_for_sharing(certificate);
  const auto private_key = openssl::read_key(key);
  bool ok = !chain.empty() && private_key && SSL_CTX_use_certificate(context.get(), chain.front().get()) == 1 &&
            SSL_CTX_use_PrivateKey(context.get(), private_key.get()) == 1;
  for (std::size_t i = 1; ok && i < chain.size(); ++i) ok = SSL_CTX_add1_chain_cert(context.get(), chain[i].get()) == 1;
  return ok;
}

/// False if the text holds no certificate.
bool trust(const TlsContext& context, const std::string& authorities) {
  const auto certificates = read_for_sharing(authorities);
  for (const auto& authority : certificates) {
    X509_STORE_add_cert(SSL_CTX_get_cert_store(context.get()), authority.get());
  }
  return !certificates.empty();
}

std::string common_name_of(X509* certificate) {
  const X509_NAME* subject = X509_get_subject_name(certificate);
  const int index = X509_NAME_get_index_by_NID(subject, NID_commonName, -1);
  if (index < 0) return "";
  const ASN1_STRING* name = X509_NAME_ENTRY_get_data(X509_NAME_get_entry(subject, index));
  return {reinterpret_cast<const char*>(ASN1_STRING_get0_data(name)),
          static_cast<std::size_t>(ASN1_STRING_length(name))};
}

bool is_about_our_certificate(int alert) {
  return (alert >= SSL_AD_BAD_CERTIFICATE && alert <= SSL_AD_CERTIFICATE_UNKNOWN) || alert == SSL_AD_UNKNOWN_CA ||
         alert == SSL_AD_CERTIFICATE_REQUIRED;
}

class TlsLayer final : public Layer {
 public:
  explicit TlsLayer(const TlsContext& context) : context_(context), tls_(SSL_new(context.get())) {
    if (!tls_) throw std::bad_alloc{};
    BIO* bytes = openssl::owned(BIO_new(byte_method())).release();
    BIO_set_data(bytes, this);
    BIO_set_init(bytes, 1);
    SSL_set_bio(get(), bytes, bytes);
  }

  SSL* get() const { return tls_.get(); }

  void receive(std::string_view bytes, std::string& up, std::string& down) override {
    input_ = bytes;
    output_ = &down;
    ERR_clear_error();
    std::array<char, SSL3_RT_MAX_PLAIN_LENGTH> record;
    std::size_t size = 0;
    while (SSL_read_ex(get(), record.data(), record.size(), &size) == 1) {
      open_ = true;
      up.append(record.data(), size);
      if (input_.empty() && SSL_has_pending(get()) == 0) return;
    }
    const int error = SSL_get_error(get(), 0);
    if (error == SSL_ERROR_ZERO_RETURN && open_) throw NetFailure(Kind::closed, "the peer closed it");
    if (error != SSL_ERROR_WANT_READ) throw failure();
    open_ = open_ || SSL_is_init_finished(get()) == 1;
  }

  bool is_open() const override { return open_; }

  void send(std::string_view bytes, std::string& down) override {
    output_ = &down;
    std::size_t size = 0;
    // It fails only after a failure that `receive` reports.
    if (!bytes.empty() && SSL_write_ex(get(), bytes.data(), bytes.size(), &size) != 1) ERR_clear_error();
  }

  void finish(std::string& down) override {
    output_ = &down;
    if (SSL_shutdown(get()) < 0) ERR_clear_error();
  }

  // Only the peer's own word tells the end of what it sent from a cut.
  NetFailure explain_end(const NetFailure& cause) const override {
    if (!open_) return {Kind::handshake, std::string{"during the TLS handshake, "} + cause.what()};
    return {Kind::broken, cause.what()};
  }

  Peer peer() const override {
    const unsigned char* protocol = nullptr;
    unsigned size = 0;
    SSL_get0_alpn_selected(get(), &protocol, &size);
    X509* certificate = SSL_get0_peer_certificate(get());
    const bool verified = certificate != nullptr && SSL_get_verify_result(get()) == X509_V_OK;
    return {.speaks_http2 = std::string_view{reinterpret_cast<const char*>(protocol), size} == "h2",
            .name = verified ? common_name_of(certificate) : ""};
  }

 private:
  using Kind = NetFailure::Kind;

  /// Leads OpenSSL to `input_` and `output_`.
  static const BIO_METHOD* byte_method() {
    static const BIO_METHOD* const method = [] {
      BIO_METHOD* made = BIO_meth_new(BIO_TYPE_SOURCE_SINK, "skeg");
      if (made == nullptr) throw std::bad_alloc{};
      BIO_meth_set_read_ex(made, [](BIO* bytes, char* data, std::size_t room, std::size_t* size) {
        std::string_view& input = static_cast<TlsLayer*>(BIO_get_data(bytes))->input_;
        input.remove_prefix(*size = input.copy(data, room));
        *size > 0 ? BIO_clear_retry_flags(bytes) : BIO_set_retry_read(bytes);
        return *size > 0 ? 1 : 0;
      });
      BIO_meth_set_write_ex(made, [](BIO* bytes, const char* data, std::size_t size, std::size_t* taken) noexcept {
        static_cast<TlsLayer*>(BIO_get_data(bytes))->output_->append(data, *taken = size);
        return 1;
      });
      BIO_meth_set_ctrl(made, [](BIO*, int command, long, void*) { return command == BIO_CTRL_FLUSH ? 1L : 0L; });
      return made;
    }();
    return method;
  }

  NetFailure failure() const {
    const int reason = ERR_GET_REASON(ERR_peek_last_error());
    const std::string text = "TLS: " + openssl::last_error();
    if (is_about_our_certificate(reason - SSL_AD_REASON_OFFSET)) return {Kind::unwelcome, text};
    if (reason != SSL_R_CERTIFICATE_VERIFY_FAILED) return {open_ ? Kind::broken : Kind::handshake, text};
    const long verdict = SSL_get_verify_result(get());
    const bool misnamed = verdict == X509_V_ERR_HOSTNAME_MISMATCH || verdict == X509_V_ERR_IP_ADDRESS_MISMATCH;
    const bool untimely = verdict == X509_V_ERR_CERT_HAS_EXPIRED || verdict == X509_V_ERR_CERT_NOT_YET_VALID;
    const Kind kind = untimely ? Kind::expired : Kind::untrusted;
    return {misnamed ? Kind::wrong_name : kind,
            std::string{"its certificate: "} + X509_verify_cert_error_string(verdict)};
  }

  TlsContext context_;  // OpenSSL holds it too, but by a count that ThreadSanitizer cannot see.
  std::unique_ptr<SSL, openssl::Free<SSL_free>> tls_;
  std::string_view input_;
  std::string* output_ = nullptr;
  bool open_ = false;
};

}  // namespace

TlsContext make_client_context(const TlsClientSettings& settings) {
  TlsContext context = make_context(TLS_client_method());
  if (!settings.own.certificate.empty() && !present(context, settings.own.certificate, settings.own.key)) {
    throw ConfigError("cannot use the client certificate: " + openssl::last_error());
  }
  if (!settings.verify) return context;
  SSL_CTX_set_verify(context.get(), SSL_VERIFY_PEER, nullptr);
  // As in Go, an authority need not be a root.
  X509_STORE_set_flags(SSL_CTX_get_cert_store(context.get()), X509_V_FLAG_PARTIAL_CHAIN);
  // Where these fail, no server is trusted.
  if (!settings.ca.empty()) {
    trust(context, settings.ca);
  } else if (SSL_CTX_load_verify_file(context.get(), system_ca_file().c_str()) != 1) {
    ERR_clear_error();
  }
  return context;
}

TlsContext make_server_context(const std::string& certificate, const std::string& key, const std::string& client_ca) {
  TlsContext context = make_context(TLS_server_method());
  if (!present(context, certificate, key)) throw Error("cannot serve TLS: " + openssl::last_error());
  if (client_ca.empty()) return context;
  if (!trust(context, client_ca)) throw Error("cannot serve TLS: the clients' CA is not a certificate in PEM");
  SSL_CTX_set_verify(context.get(), SSL_VERIFY_PEER, nullptr);
  return context;
}

std::unique_ptr<Layer> tls_client(const TlsContext& context, const TlsServerName& server) {
  auto layer = std::make_unique<TlsLayer>(context);
  SSL* tls = layer->get();
  SSL_set_connect_state(tls);
  if (server.is_proxy) SSL_certs_clear(tls);

  std::string name = server.name.substr(0, server.name.find('%'));
  if (name.ends_with('.')) name.pop_back();
  SSL_set_hostflags(tls, X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS);
  const bool is_address = X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(tls), name.c_str()) == 1;
  // To OpenSSL an empty name means any, and one that begins with a dot means any below it.
  const bool named = is_address || (!name.empty() && !name.starts_with('.') && SSL_set1_host(tls, name.c_str()) == 1 &&
                                    SSL_set_tlsext_host_name(tls, name.c_str()) == 1);
  ERR_clear_error();
  if (!named) throw NetFailure(NetFailure::Kind::wrong_name, "no certificate can be for this name");

  constexpr std::string_view protocols = "\x02h2\x08http/1.1";
  const std::string_view offer = protocols.substr(server.offer_http2 ? 0 : 3);
  SSL_set_alpn_protos(tls, reinterpret_cast<const unsigned char*>(offer.data()), static_cast<unsigned>(offer.size()));
  return layer;
}

std::unique_ptr<Layer> tls_server(const TlsContext& context) {
  auto layer = std::make_unique<TlsLayer>(context);
  SSL_set_accept_state(layer->get());
  return layer;
}

}  // namespace skeg::detail
