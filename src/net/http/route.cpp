#include "net/http/route.hpp"

#include "net/http/tunnels.hpp"
#include "support/text/base64.hpp"

namespace skeg::detail {

HttpHeaders Proxy::authorization() const {
  if (!has_credentials()) return {};
  return {{"Proxy-Authorization", "Basic " + base64_encode(user + ":" + password)}};
}

Proxy proxy_at(const UrlParts& url) {
  const std::string_view user_info = url.user_info;
  const std::size_t colon = std::min(user_info.find(':'), user_info.size());
  const Proxy::Kind other = url.scheme == "https" ? Proxy::Kind::https : Proxy::Kind::socks5;
  return {.kind = url.scheme == "http" ? Proxy::Kind::http : other,
          .address = {bare_host(url.host), url.port.value()},
          .user = percent_decoded(user_info.substr(0, colon)),
          .password = percent_decoded(user_info.substr(std::min(colon + 1, user_info.size())))};
}

std::string authority_of(const HostPort& target) {
  const bool is_ipv6 = target.host.find(':') != std::string::npos;
  // A zone means something only on this machine.
  const std::string host = is_ipv6 ? "[" + target.host.substr(0, target.host.find('%')) + "]" : target.host;
  return host + ":" + std::to_string(target.port);
}

std::string Route::host_header() const {
  const std::string authority = authority_of(server);
  return server.port == (tls ? 443 : 80) ? authority.substr(0, authority.rfind(':')) : authority;
}

Layers Route::layers(const TlsContext& context, Use use) const {
  Layers layers;
  // As in kubectl, an https proxy is held to the same authorities as the server.
  if (proxy && proxy->kind == Proxy::Kind::https) {
    layers.push_back(tls_client(context, {.name = proxy->address.host, .is_proxy = true}));
  }
  if (proxy && !is_forwarded(use)) {
    layers.push_back(proxy->kind == Proxy::Kind::socks5 ? socks_tunnel(*proxy, server) : http_tunnel(*proxy, server));
  }
  if (tls) {
    layers.push_back(tls_client(
        context, {.name = server_name.empty() ? server.host : server_name, .offer_http2 = use == Use::any_http}));
  }
  return layers;
}

}  // namespace skeg::detail
