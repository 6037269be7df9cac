#include "client/auth/credential_files.hpp"

#include <filesystem>
#include <system_error>
#include <utility>

#include "net/pem.hpp"
#include "support/text/base64.hpp"
#include "support/text/config_file.hpp"

namespace skeg::detail {
namespace {

namespace fs = std::filesystem;

bool given(const std::string& text, const fs::path& file) { return !text.empty() || !file.empty(); }

std::string read_regular_file(const std::string& role, const fs::path& file) {
  // A pipe could block a request past its deadline, and cannot be read twice.
  if (std::error_code ignored; fs::is_other(fs::status(file, ignored))) {
    throw ConfigError(role + " " + file.string() + ": not a regular file");
  }
  return read_config_file(role, file);
}

PemInput pem_input(const std::string& role, const std::string& text, const fs::path& file) {
  if (!text.empty()) return {text, "the inline " + role};
  return {read_regular_file(role, file), role + " " + file.string()};
}

void read_authorization(const Config& config, Identity& identity) {
  if (!config.username.empty() || !config.password.empty()) {
    identity.authorization = "Basic " + base64_encode(config.username + ":" + config.password);
  }
  if (const auto& file = config.token_file; !file.empty()) {
    try {
      const auto text = read_regular_file("token file", file);
      identity.authorization = "Bearer " + read_token(text, "token file " + file.string());
    } catch (const ConfigError&) {
      // An inline token stands in for its file until that appears.
      if (config.token.empty() || !identity.authorization.empty()) throw;
    }
  }
  if (!config.token.empty() && identity.authorization.empty()) {
    identity.authorization = "Bearer " + read_token(config.token, "the inline token");
  }
}

void read_client_certificate(const Config& config, Identity& identity) {
  const auto& tls = config.tls;
  if (!given(tls.certificate, tls.certificate_file)) return;
  const auto certificate = pem_input("client certificate", tls.certificate, tls.certificate_file);
  auto pair = read_client_pair(certificate, pem_input("client key", tls.key, tls.key_file));
  identity.certificate = std::move(pair.certificate);
  identity.key = std::move(pair.key);
}

void read_authorities(const Config& config, Identity& identity) {
  if (!given(config.tls.ca, config.tls.ca_file)) return;
  identity.ca = read_certificates(pem_input("certificate authority", config.tls.ca, config.tls.ca_file));
}

}  // namespace

void check_credentials(const Config& config) {
  const auto& tls = config.tls;
  if (tls.insecure_skip_verify && given(tls.ca, tls.ca_file)) {
    throw ConfigError("both a certificate authority and insecure-skip-tls-verify are set; remove one");
  }
  if (given(tls.certificate, tls.certificate_file) && !given(tls.key, tls.key_file)) {
    throw ConfigError("a client certificate is set without its key; add client-key or client-key-data");
  }
  if (given(config.token, config.token_file) && (!config.username.empty() || !config.password.empty())) {
    throw ConfigError("both a token and a username or password are set; remove one");
  }
}

std::vector<std::string> read_credential_files(const Config& config, Identity& identity) {
  std::vector<std::string> problems;
  for (const auto read : {read_authorization, read_client_certificate, read_authorities}) {
    try {
      read(config, identity);
    } catch (const ConfigError& error) {
      problems.emplace_back(error.what());
    }
  }
  return problems;
}

}  // namespace skeg::detail
