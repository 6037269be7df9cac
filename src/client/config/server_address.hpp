#pragma once

#include <cstdint>
#include <string>

#include <skeg/client/config.hpp>

namespace skeg::detail {

/// `Config::server`, taken apart.
struct ServerAddress {
  bool tls = true;
  /// In lower case. An IPv6 address is in brackets.
  std::string host{};
  /// 443 or 80 if the URL has none.
  std::uint16_t port{};
  /// Empty, or like "/k8s/clusters/c-1": escaped, with no slash at the end.
  std::string path_prefix{};

  /// The URL that request paths are appended to. It leaves out a default port.
  std::string str() const;
};

/// Throws `ConfigError` if the server is missing or not an http or https URL.
ServerAddress server_address(const Config& config);

}  // namespace skeg::detail
