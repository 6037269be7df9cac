#include "net/server/certificate_files.hpp"

#include <system_error>
#include <utility>

#include <skeg/client/log.hpp>

#include "net/pem.hpp"
#include "support/exception_text.hpp"
#include "support/sleep.hpp"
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

void keep_reloading_certificate(std::string_view users, Duration period, const std::stop_token& stop,
                                const std::function<void()>& reload) {
  for (std::string reported;;) {
    sleep_until(now() + period.value(), stop);
    if (stop.stop_requested()) return;
    try {
      reload();
      reported.clear();
    } catch (...) {
      const std::string cause = current_exception_text();
      if (std::exchange(reported, cause) != cause) Log().error("the {} keep their last certificate: {}", users, cause);
    }
  }
}

}  // namespace skeg::detail
