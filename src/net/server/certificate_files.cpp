#include "net/server/certificate_files.hpp"

#include <system_error>
#include <utility>

#include "net/pem.hpp"
#include "support/text/config_file.hpp"
#include "support/text/text.hpp"

namespace skeg::detail {
namespace {

PemInput pem_file(const std::string& role, const std::filesystem::path& path) {
  return {.text = read_config_file(role, path), .name = role + " " + path.string()};
}

}  // namespace

CertificateFiles read_certificate_files(const std::string& use, const std::filesystem::path& folder) {
  const PemInput certificate = pem_file(use + " certificate", folder / "tls.crt");
  auto [chain, key] = read_client_pair(certificate, pem_file(use + " key", folder / "tls.key"));
  CertificateFiles files{.pair = {.certificate = std::move(chain), .key = std::move(key)}};
  if (std::error_code ignored; std::filesystem::exists(folder / "ca.crt", ignored)) {
    const PemInput authorities = pem_file(use + " authority", folder / "ca.crt");
    if (!trimmed(authorities.text).empty()) files.authorities = read_certificates(authorities);
  }
  return files;
}

}  // namespace skeg::detail
