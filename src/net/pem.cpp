#include "net/pem.hpp"

#include <cstddef>

#include <openssl/err.h>
#include <openssl/pem.h>

#include <skeg/model/error.hpp>

#include "net/openssl.hpp"

namespace skeg::detail {
namespace {

/// Errors left in OpenSSL's queue would be blamed on the thread's next TLS call.
struct ErrorQueueGuard {
  ~ErrorQueueGuard() { ERR_clear_error(); }
};

}  // namespace

std::string read_certificates(const PemInput& input) {
  const ErrorQueueGuard guard;
  const auto in = openssl::buffer_over(input.text);
  const auto out = openssl::empty_buffer();
  // Like Go, go on past a damaged block: one bad entry does not spoil a bundle.
  for (std::size_t before = 0; BIO_ctrl_pending(in.get()) != before;) {
    before = BIO_ctrl_pending(in.get());
    if (const auto certificate = openssl::next_certificate(in)) PEM_write_bio_X509(out.get(), certificate.get());
  }
  auto pem = openssl::text_of(out);
  if (pem.empty()) throw ConfigError(input.name + " holds no PEM certificate");
  return pem;
}

ClientCertificate read_client_pair(const PemInput& certificate, const PemInput& key) {
  const ErrorQueueGuard guard;
  ClientCertificate pair{.certificate = read_certificates(certificate)};

  const auto parsed = openssl::read_key(key.text);
  if (!parsed) {
    throw ConfigError(key.name + (key.text.find("ENCRYPTED") != std::string::npos
                                      ? " is encrypted; remove its passphrase with `openssl pkey`"
                                      : " holds no PEM private key (PKCS#1, PKCS#8 or SEC1)"));
  }
  const auto first = openssl::next_certificate(openssl::buffer_over(pair.certificate));
  if (X509_check_private_key(first.get(), parsed.get()) != 1) {
    throw ConfigError(key.name + " does not match " + certificate.name);
  }
  const auto out = openssl::empty_buffer();
  PEM_write_bio_PrivateKey(out.get(), parsed.get(), nullptr, nullptr, 0, nullptr, nullptr);
  pair.key = openssl::text_of(out);
  return pair;
}

}  // namespace skeg::detail
