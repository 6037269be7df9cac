#pragma once

#include <string>

namespace skeg::detail {

/// PEM text, and what to call it in an error, such as "client key /etc/pki/key.pem".
struct PemInput {
  std::string text{};
  std::string name{};
};

struct ClientCertificate {
  std::string certificate{};
  std::string key{};
};

/// The certificates of `input` as clean PEM, without other blocks or text. Throws `ConfigError` if there is none.
std::string read_certificates(const PemInput& input);

/// The certificates, and the key as PKCS#8. Throws `ConfigError` unless the key belongs to the first certificate.
ClientCertificate read_client_pair(const PemInput& certificate, const PemInput& key);

}  // namespace skeg::detail
