#pragma once

#include <chrono>
#include <cstddef>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>

#include <skeg/client/config.hpp>

#include "net/pem.hpp"

namespace skeg::detail {

inline constexpr std::string_view exec_v1 = "client.authentication.k8s.io/v1";
inline constexpr std::string_view exec_v1beta1 = "client.authentication.k8s.io/v1beta1";
inline constexpr std::size_t max_exec_output_bytes = std::size_t{1} << 20;

/// What a plugin gave: a token, a certificate with its key, or both.
struct ExecCredential {
  std::string token{};
  ClientCertificate pair{};
  std::optional<std::chrono::system_clock::time_point> expiry{};
};

/// Reads what a plugin printed. Throws `ConfigError`, which quotes none of it.
ExecCredential parse_exec_credential(std::string_view output, const ExecPlugin& plugin);

/// Runs `config.exec` once, until its timeout or a stop. `ca` is the cluster's, in case the plugin asks for it.
/// Throws `ConfigError`.
ExecCredential run_exec_plugin(const Config& config, const std::string& ca, const std::stop_token& stop);

}  // namespace skeg::detail
