#include "client/config/server_address.hpp"

#include <utility>

#include "net/url_parts.hpp"
#include "support/text/text.hpp"

namespace skeg::detail {
namespace {

std::uint16_t default_port(bool tls) { return tls ? 443 : 80; }

bool has_settings(const TlsConfig& tls) {
  return !tls.ca.empty() || !tls.ca_file.empty() || !tls.certificate.empty() || !tls.certificate_file.empty() ||
         !tls.server_name.empty() || tls.insecure_skip_verify;
}

}  // namespace

std::string ServerAddress::str() const {
  return (tls ? "https://" : "http://") + host + (port == default_port(tls) ? "" : ":" + std::to_string(port)) +
         path_prefix;
}

ServerAddress server_address(const Config& config) {
  std::string url{trimmed(config.server)};
  if (url.empty()) throw ConfigError("server is not set; it takes a URL such as https://10.0.0.1:6443");
  if (url.find("://") == std::string::npos) url.insert(0, has_settings(config.tls) ? "https://" : "http://");

  // The errors do not quote the URL, which may hold a password.
  auto parts = split_url(url);
  if (!parts || (parts->scheme != "https" && parts->scheme != "http")) {
    throw ConfigError("server is not an http or https URL such as https://10.0.0.1:6443");
  }
  if (!parts->user_info.empty()) throw ConfigError("server has a user in its URL; set username and password instead");

  while (parts->path.ends_with('/')) parts->path.pop_back();
  const bool tls = parts->scheme == "https";
  return {.tls = tls,
          .host = std::move(parts->host),
          .port = parts->port.value_or(default_port(tls)),
          .path_prefix = std::move(parts->path)};
}

}  // namespace skeg::detail
