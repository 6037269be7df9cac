#include "client/transport/transport.hpp"

#include <skeg/client/errors.hpp>
#include <skeg/model/detail/format.hpp>

#include "client/config/proxy.hpp"

namespace skeg::detail {
namespace {

std::string server_name_of(const Config& config) {
  const std::string& name = config.tls.server_name;
  const std::string host = name.find(':') != std::string::npos && !name.starts_with('[') ? "[" + name + "]" : name;
  const std::optional<UrlParts> parts = split_url("https://" + host);
  if (!parts || parts->port || host.find_first_of("/?#@") != std::string::npos) {
    throw ConfigError("tls-server-name must be a host name or an IP address, without a port");
  }
  return bare_host(parts->host);
}

Route route_to(const ServerAddress& address, const Config& config) {
  Route route{.server = {bare_host(address.host), address.port}, .tls = address.tls};
  if (const std::optional<UrlParts> proxy = split_url(choose_proxy(config))) route.proxy = proxy_at(*proxy);
  if (address.tls && !config.tls.server_name.empty()) route.server_name = server_name_of(config);
  return route;
}

}  // namespace

Transport::Transport(const Config& config, const ClientOptions& options) try
    : config_(config), options_(options), route_(route_to(address_, config)) {
  calls_.warn(streams_);
  streams_.warn(calls_);
} catch (const NetFailure& failure) {
  throw TransportError(std::string{"cannot start the client: "} + failure.what());
}

PoolSettings Transport::pool_settings() const {
  return {.route = route_,
          .http2 = options_.http2,
          .connect_timeout = options_.connect_timeout,
          .ping = {.after = options_.ping_after, .timeout = options_.ping_timeout},
          // Priority and fairness never queues this page, so a busy server is not taken for a sick one. Its other
          // checks fail while a server starts or drains, and does its job all the same.
          .health = HealthPage{.target = path_prefix() + "/readyz",
                               .symptom = "[-]etcd failed",
                               .diagnosis = "this API server cannot reach etcd"}};
}

TlsContext Transport::present(const std::shared_ptr<const Identity>& identity) {
  const std::lock_guard lock{mutex_};
  if (identity == identity_ || (identity_ && identity->tls_generation < identity_->tls_generation)) return tls_;
  if (route_.needs_tls() && (!identity_ || identity->tls_generation > identity_->tls_generation)) {
    tls_ = make_client_context({.ca = identity->ca,
                                .verify = !config_.tls.insecure_skip_verify,
                                .own = {.certificate = identity->certificate, .key = identity->key}});
  }
  // The server would close a connection on which it is asked for its health by nobody.
  for (Pool* pool : {&calls_, &streams_}) pool->set_credentials(tls_, headers_for(*identity));
  identity_ = identity;
  return tls_;
}

HttpHeaders Transport::headers_for(const Identity& identity) const {
  HttpHeaders headers;
  headers.reserve(5);
  headers.emplace_back("User-Agent", options_.user_agent);
  if (!identity.authorization.empty()) headers.emplace_back("Authorization", identity.authorization);
  return headers;
}

std::string_view Transport::advice_for(const NetFailure& failure, const Identity& identity) const {
  switch (failure.kind()) {
    case NetFailure::Kind::wrong_name:
      return config_.tls.server_name.empty() ? "use a name that the certificate lists, or set tls-server-name"
                                             : "set tls-server-name to a name that the certificate lists";
    case NetFailure::Kind::expired:
      return "check the clock, and renew the server's certificate";
    case NetFailure::Kind::untrusted:
      return identity.ca.empty() ? "set the kubeconfig's certificate-authority to the cluster's CA"
                                 : "check that the kubeconfig's certificate-authority is this cluster's CA";
    case NetFailure::Kind::unwelcome:
      return "check the kubeconfig's client-certificate and client-key";
    case NetFailure::Kind::handshake:
      return "check that this address is an API server that speaks TLS";
    case NetFailure::Kind::unreachable:
      if (!route_.proxy) return "check that the cluster is running and that the kubeconfig's context is the right one";
      [[fallthrough]];
    case NetFailure::Kind::proxy:
      return "check proxy-url, HTTPS_PROXY and NO_PROXY";
    default:
      return {};
  }
}

std::string Transport::explain(const NetFailure& failure, const Identity& identity) const {
  if (failure.kind() == NetFailure::Kind::too_large) {
    return format("the reply is larger than ClientOptions::max_reply_bytes ({}); ask for less at a time",
                  options_.max_reply_bytes);
  }
  const std::string place = route_.proxy ? url_ + " through the proxy " + route_.proxy->address.host : url_;
  const std::string_view advice = advice_for(failure, identity);
  if (advice.empty()) return format("the connection to {} failed ({})", place, failure.what());
  return format("cannot {} {} ({}); {}", failure.is_distrust() ? "trust" : "reach", place, failure.what(), advice);
}

}  // namespace skeg::detail
