#pragma once

#include <filesystem>
#include <functional>
#include <stop_token>
#include <string>
#include <string_view>

#include <skeg/model/duration.hpp>

#include "net/server/certificates.hpp"

namespace skeg::detail {

struct CertificateFiles {
  KeyPair pair{};
  std::string authorities{};  ///< Empty if ca.crt is missing or blank.
};

/// Reads tls.crt, tls.key and ca.crt by path, so that a swapped link is followed. Throws `ConfigError`, naming the
/// file, if one is malformed or the key is not the certificate's. `use` is for that message, as in "webhook".
CertificateFiles read_certificate_files(const std::string& use, const std::filesystem::path& folder);

/// Calls `reload` after each `period` until `stop` fires. A failure that repeats is logged once, with `users`, such as
/// "webhooks", as those who keep their last certificate.
void keep_reloading_certificate(std::string_view users, Duration period, const std::stop_token& stop,
                                const std::function<void()>& reload);

}  // namespace skeg::detail
