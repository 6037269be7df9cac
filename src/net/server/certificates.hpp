#pragma once

#include <chrono>
#include <string>
#include <vector>

#include <skeg/model/duration.hpp>

namespace skeg::detail {

/// A certificate, followed by any intermediates, and its private key. Both are PEM.
struct KeyPair {
  std::string certificate{};
  std::string key{};

  friend bool operator==(const KeyPair&, const KeyPair&) = default;
};

/// What a new certificate says.
struct CertificateSpec {
  /// Kubernetes takes a client's common name as its user name, and its organizations as its groups.
  std::string common_name{};
  std::vector<std::string> organizations{};
  /// The DNS names and IP addresses of a server.
  std::vector<std::string> hosts{};
  /// Counted from `issued`. The certificate is also valid for an hour before, as clocks differ.
  Duration lifetime = std::chrono::days{365};
  std::chrono::system_clock::time_point issued = std::chrono::system_clock::now();
};

/// A new P-256 private key, as PEM.
std::string make_key();

/// Each of these makes a new P-256 key, and throws `Error` if the spec or the authority is unusable.
KeyPair make_authority(const CertificateSpec& spec);
KeyPair make_serving_certificate(const KeyPair& authority, const CertificateSpec& spec);
KeyPair make_client_certificate(const KeyPair& authority, const CertificateSpec& spec);

/// When the first certificate in the text expires. Throws `ParseError` if there is none.
std::chrono::system_clock::time_point expiry_of(const std::string& certificate);

/// Whether both parts are well formed and belong together.
bool is_pair(const KeyPair& pair);

/// Whether a client that trusts `authorities` would now accept the certificate from a server called `host`.
bool serves(const std::string& certificate, const std::string& authorities, const std::string& host);

}  // namespace skeg::detail
