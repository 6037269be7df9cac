#pragma once

#include <filesystem>
#include <string>

#include "net/server/certificates.hpp"

namespace skeg::detail {

struct CertificateFiles {
  KeyPair pair{};
  std::string authorities{};  ///< Empty if ca.crt is missing or blank.
};

/// Reads tls.crt, tls.key and ca.crt by path, so that a swapped link is followed. Throws `ConfigError`, naming the
/// file, if one is malformed or the key is not the certificate's. `use` is for that message, as in "webhook".
CertificateFiles read_certificate_files(const std::string& use, const std::filesystem::path& folder);

}  // namespace skeg::detail
