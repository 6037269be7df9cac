#include "client/config/proxy.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstddef>
#include <optional>
#include <string_view>

#include <arpa/inet.h>

#include <skeg/model/detail/format.hpp>

#include "client/config/server_address.hpp"
#include "net/url_parts.hpp"
#include "support/text/text.hpp"

namespace skeg::detail {
namespace {

/// An IPv6 address, or an IPv4 address mapped into ::ffff:0:0/96.
using Ip = std::array<unsigned char, 16>;
constexpr Ip ipv4_base{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff};
constexpr unsigned ipv4_base_bits = 96;

std::optional<Ip> parse_ip(std::string_view text) {
  if (text.starts_with('[') && text.ends_with(']')) text = text.substr(1, text.size() - 2);
  const std::string terminated{text};
  Ip ip = ipv4_base;
  if (inet_pton(AF_INET, terminated.c_str(), &ip[ipv4_base_bits / 8]) == 1) return ip;
  if (inet_pton(AF_INET6, terminated.c_str(), ip.data()) == 1) return ip;
  return std::nullopt;
}

bool same_prefix(const Ip& a, const Ip& b, unsigned bits) {
  for (unsigned bit = 0; bit < bits; ++bit) {
    if (((a[bit / 8] ^ b[bit / 8]) & (0x80U >> (bit % 8))) != 0) return false;
  }
  return true;
}

bool is_ipv4(const Ip& ip) { return same_prefix(ip, ipv4_base, ipv4_base_bits); }

bool in_range(const Ip& ip, std::string_view range) {
  const auto slash = range.find('/');
  const auto address = range.substr(0, slash);
  const auto length = range.substr(slash + 1);
  const auto network = parse_ip(address);
  unsigned char bits = 0;
  const auto [end, error] = std::from_chars(length.data(), length.data() + length.size(), bits);
  if (!network || error != std::errc{} || end != length.data() + length.size()) return false;
  const unsigned prefix = bits + (address.find(':') == std::string_view::npos ? ipv4_base_bits : 0);
  return prefix <= 128 && is_ipv4(ip) == is_ipv4(*network) && same_prefix(ip, *network, prefix);
}

/// Whether one entry of NO_PROXY, in lower case, covers the server.
bool covers(std::string_view entry, const ServerAddress& server, const std::optional<Ip>& server_ip) {
  if (entry == "*") return true;
  if (entry.find('/') != std::string_view::npos) return server_ip && in_range(*server_ip, entry);

  if (const auto colon = entry.rfind(':'); colon != std::string_view::npos && !parse_ip(entry)) {
    const auto port = entry.substr(colon + 1);
    if (!port.empty() && port != std::to_string(server.port)) return false;
    entry = entry.substr(0, colon);
  }
  if (server_ip) return parse_ip(entry) == server_ip;
  if (entry.empty()) return false;

  if (entry.starts_with("*.")) entry.remove_prefix(1);
  if (entry.starts_with('.')) return server.host.ends_with(entry);
  return server.host == entry || server.host.ends_with("." + std::string{entry});
}

bool is_exempt(const ServerAddress& server, std::string_view no_proxy) {
  const auto ip = parse_ip(server.host);
  if (server.host == "localhost" || (ip && (in_range(*ip, "127.0.0.0/8") || in_range(*ip, "::1/128")))) return true;
  while (!no_proxy.empty()) {
    const auto entry = no_proxy.substr(0, no_proxy.find(','));
    if (covers(lower_case(trimmed(entry)), server, ip)) return true;
    no_proxy.remove_prefix(std::min(entry.size() + 1, no_proxy.size()));
  }
  return false;
}

/// Spells out what Go takes for granted: the scheme, the port, and that a SOCKS proxy looks names up.
std::string spelled_out(std::string_view setting, const std::string& url) {
  const auto parts = split_url(url.find("://") == std::string::npos ? "http://" + url : url);
  const bool socks = parts && (parts->scheme == "socks5" || parts->scheme == "socks5h");
  if (!parts || (!socks && parts->scheme != "http" && parts->scheme != "https")) {
    throw ConfigError(detail::format("{} is not an http, https or socks5 URL", setting));
  }
  const std::uint16_t default_port = socks ? 1080 : parts->scheme == "https" ? 443 : 80;
  return detail::format("{}://{}{}{}:{}", socks ? "socks5h" : parts->scheme, parts->user_info,
                        parts->user_info.empty() ? "" : "@", parts->host, parts->port.value_or(default_port));
}

}  // namespace

std::string choose_proxy(const Config& config, const Environment& environment) {
  if (!config.proxy_url.empty()) return spelled_out("proxy-url", config.proxy_url);

  const auto variable = [&](const char* name) {
    const auto value = environment(name);
    return value.empty() ? environment(lower_case(name).c_str()) : value;
  };
  const auto server = server_address(config);
  // Under CGI, a request's Proxy header arrives as HTTP_PROXY.
  if (!server.tls && !environment("REQUEST_METHOD").empty()) return {};
  const char* name = server.tls ? "HTTPS_PROXY" : "HTTP_PROXY";
  const auto url = variable(name);
  if (url.empty() || is_exempt(server, variable("NO_PROXY"))) return {};
  return spelled_out(name, url);
}

}  // namespace skeg::detail
