#include "net/server/certificates.hpp"

#include <cstdint>
#include <ctime>

#include <openssl/rand.h>
#include <openssl/x509v3.h>

#include <skeg/model/error.hpp>

#include "net/openssl.hpp"

namespace skeg::detail {
namespace {

using namespace openssl;
using std::chrono::system_clock;

void check(bool ok) {
  if (!ok) throw Error("cannot make a certificate: " + last_error());
}

std::string to_pem(const PrivateKey& key) {
  const Buffer buffer = empty_buffer();
  // SEC1, as the API server cannot take the public half from a PKCS#8 key.
  check(PEM_write_bio_PrivateKey_traditional(buffer.get(), key.get(), nullptr, nullptr, 0, nullptr, nullptr) == 1);
  return text_of(buffer);
}

std::string to_pem(const Certificate& certificate) {
  const Buffer buffer = empty_buffer();
  check(PEM_write_bio_X509(buffer.get(), certificate.get()) == 1);
  return text_of(buffer);
}

PrivateKey new_key() {
  PrivateKey key(EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"));
  check(key != nullptr);
  return key;
}

void add_name(X509_NAME* name, int field, const std::string& value) {
  // As a plain UTF8String, since OpenSSL otherwise refuses the names over 64 bytes that Kubernetes allows.
  check(X509_NAME_add_entry_by_NID(name, field, V_ASN1_UTF8STRING, reinterpret_cast<const unsigned char*>(value.data()),
                                   static_cast<int>(value.size()), -1, 0) == 1);
}

void add_extension(X509* certificate, X509* issuer, int field, const char* value) {
  X509V3_CTX context{};
  X509V3_set_ctx(&context, issuer, certificate, nullptr, nullptr, 0);
  const std::unique_ptr<X509_EXTENSION, Free<X509_EXTENSION_free>> extension(
      X509V3_EXT_conf_nid(nullptr, &context, field, value));
  check(extension && X509_add_ext(certificate, extension.get(), -1) == 1);
}

// Built name by name: in OpenSSL's text form, a comma inside one name would start another.
void add_hosts(X509* certificate, const std::vector<std::string>& hosts) {
  const std::unique_ptr<GENERAL_NAMES, Free<GENERAL_NAMES_free>> names(GENERAL_NAMES_new());
  for (const auto& host : hosts) {
    GENERAL_NAME* name = a2i_GENERAL_NAME(nullptr, nullptr, nullptr, GEN_IPADD, host.c_str(), 0);
    ERR_clear_error();
    if (name == nullptr) name = a2i_GENERAL_NAME(nullptr, nullptr, nullptr, GEN_DNS, host.c_str(), 0);
    check(name != nullptr && sk_GENERAL_NAME_push(names.get(), name) > 0);
  }
  check(X509_add1_ext_i2d(certificate, NID_subject_alt_name, names.get(), 0, X509V3_ADD_DEFAULT) == 1);
}

Certificate unsigned_certificate(const CertificateSpec& spec, const PrivateKey& key) {
  if (spec.common_name.empty()) throw Error("cannot make a certificate: it needs a common name");
  Certificate certificate(X509_new());
  X509* raw = certificate.get();
  std::uint64_t serial = 0;
  check(raw != nullptr && RAND_bytes(reinterpret_cast<unsigned char*>(&serial), sizeof serial) == 1);
  const auto expires = spec.issued + std::chrono::duration_cast<system_clock::duration>(spec.lifetime.value());
  check(X509_set_version(raw, X509_VERSION_3) == 1 && X509_set_pubkey(raw, key.get()) == 1 &&
        ASN1_INTEGER_set_uint64(X509_get_serialNumber(raw), serial | 1U) == 1 &&
        ASN1_TIME_set(X509_getm_notBefore(raw), system_clock::to_time_t(spec.issued - std::chrono::hours{1})) &&
        ASN1_TIME_set(X509_getm_notAfter(raw), system_clock::to_time_t(expires)));
  for (const auto& name : spec.organizations) add_name(X509_get_subject_name(raw), NID_organizationName, name);
  add_name(X509_get_subject_name(raw), NID_commonName, spec.common_name);
  if (!spec.hosts.empty()) add_hosts(raw, spec.hosts);
  add_extension(raw, raw, NID_subject_key_identifier, "hash");
  return certificate;
}

void sign(X509* certificate, X509* issuer, const PrivateKey& key) {
  check(X509_set_issuer_name(certificate, X509_get_subject_name(issuer)) == 1 &&
        X509_sign(certificate, key.get(), EVP_sha256()) > 0);
}

KeyPair make_leaf(const KeyPair& authority, const CertificateSpec& spec, const char* purpose) {
  if (!is_pair(authority)) throw Error("cannot make a certificate: the authority's key does not fit its certificate");
  const auto issuers = read_certificates(authority.certificate);
  X509* issuer = issuers.front().get();
  const auto key = new_key();
  const auto certificate = unsigned_certificate(spec, key);
  add_extension(certificate.get(), issuer, NID_basic_constraints, "critical,CA:FALSE");
  add_extension(certificate.get(), issuer, NID_key_usage, "critical,digitalSignature");
  add_extension(certificate.get(), issuer, NID_ext_key_usage, purpose);
  // Tells apart an old and a new authority of the same name, while a bundle holds both.
  add_extension(certificate.get(), issuer, NID_authority_key_identifier, "keyid,issuer");
  sign(certificate.get(), issuer, read_key(authority.key));
  return {to_pem(certificate), to_pem(key)};
}

}  // namespace

std::string make_key() { return to_pem(new_key()); }

KeyPair make_authority(const CertificateSpec& spec) {
  const auto key = new_key();
  const auto certificate = unsigned_certificate(spec, key);
  add_extension(certificate.get(), certificate.get(), NID_basic_constraints, "critical,CA:TRUE");
  add_extension(certificate.get(), certificate.get(), NID_key_usage, "critical,digitalSignature,keyCertSign");
  sign(certificate.get(), certificate.get(), key);
  return {to_pem(certificate), to_pem(key)};
}

KeyPair make_serving_certificate(const KeyPair& authority, const CertificateSpec& spec) {
  return make_leaf(authority, spec, "serverAuth");
}

KeyPair make_client_certificate(const KeyPair& authority, const CertificateSpec& spec) {
  return make_leaf(authority, spec, "clientAuth");
}

system_clock::time_point expiry_of(const std::string& certificate) {
  const auto chain = read_certificates(certificate);
  std::tm parts{};
  if (chain.empty() || ASN1_TIME_to_tm(X509_get0_notAfter(chain.front().get()), &parts) != 1) {
    throw ParseError("the text is not a PEM certificate");
  }
  // "Never expires" is written as the year 9999, which is past what the clock can hold.
  const std::time_t seconds = ::timegm(&parts);
  constexpr auto latest = system_clock::time_point::max();
  return seconds < system_clock::to_time_t(latest) ? system_clock::from_time_t(seconds) : latest;
}

bool is_pair(const KeyPair& pair) {
  const auto chain = read_certificates(pair.certificate);
  const auto key = read_key(pair.key);
  const bool fits = !chain.empty() && key && X509_check_private_key(chain.front().get(), key.get()) == 1;
  ERR_clear_error();
  return fits;
}

bool serves(const std::string& certificate, const std::string& authorities, const std::string& host) {
  const auto chain = read_certificates(certificate);
  if (chain.empty() || host.empty()) return false;
  const std::unique_ptr<X509_STORE, Free<X509_STORE_free>> store(X509_STORE_new());
  for (const auto& authority : read_certificates(authorities)) X509_STORE_add_cert(store.get(), authority.get());
  const std::unique_ptr<STACK_OF(X509), void (*)(STACK_OF(X509)*)> others(
      sk_X509_new_null(), [](STACK_OF(X509) * stack) { sk_X509_free(stack); });
  for (const auto& link : chain) sk_X509_push(others.get(), link.get());

  const std::unique_ptr<X509_STORE_CTX, Free<X509_STORE_CTX_free>> context(X509_STORE_CTX_new());
  X509_STORE_CTX_init(context.get(), store.get(), chain.front().get(), others.get());
  X509_STORE_CTX_set_purpose(context.get(), X509_PURPOSE_SSL_SERVER);
  X509_VERIFY_PARAM* rules = X509_STORE_CTX_get0_param(context.get());
  // Go, and so the API server, never falls back on the common name.
  X509_VERIFY_PARAM_set_hostflags(rules, X509_CHECK_FLAG_NEVER_CHECK_SUBJECT);
  const bool named = X509_VERIFY_PARAM_set1_ip_asc(rules, host.c_str()) == 1 ||
                     X509_VERIFY_PARAM_set1_host(rules, host.data(), host.size()) == 1;
  const bool valid = named && X509_verify_cert(context.get()) == 1;
  ERR_clear_error();
  return valid;
}

}  // namespace skeg::detail
