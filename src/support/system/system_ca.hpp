#pragma once

#include <algorithm>
#include <array>
#include <filesystem>
#include <string>
#include <system_error>

#include "support/system/environment.hpp"

namespace skeg::detail {

/// The authorities that this machine trusts. The path that a library was built with may belong to another machine.
inline const std::string& system_ca_file() {
  static const std::string& file = *new std::string{[] {
    if (std::string chosen = process_environment("SSL_CERT_FILE"); !chosen.empty()) return chosen;
    constexpr std::array bundles{"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
                                 "/etc/ssl/ca-bundle.pem", "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
                                 "/etc/ssl/cert.pem"};
    std::error_code unreadable;
    const auto found =
        std::ranges::find_if(bundles, [&](auto path) { return std::filesystem::exists(path, unreadable); });
    return std::string{found != bundles.end() ? *found : bundles.front()};
  }()};
  return file;
}

}  // namespace skeg::detail
