#include "client/transport/handle.hpp"

#include <algorithm>
#include <new>

#include <skeg/model/detail/format.hpp>

#include "client/requests/session.hpp"
#include "net/url_parts.hpp"
#include "support/system/system_ca.hpp"

namespace skeg::detail {
namespace {

void set_pem(CURL* curl, CURLoption option, const std::string& pem) {
  curl_blob blob{.data = const_cast<char*>(pem.data()), .len = pem.size(), .flags = CURL_BLOB_NOCOPY};
  // Going on without it would mean trusting, or being, somebody else.
  if (curl_easy_setopt(curl, option, &blob) != CURLE_OK) {
    throw ConfigError("this libcurl cannot take certificates from memory; use one that is built with OpenSSL");
  }
}

template <class Unit>
long at_least_one(Duration time) {
  return static_cast<long>(std::clamp<std::int64_t>(std::chrono::ceil<Unit>(time.value()).count(), 1, 30'000'000));
}

std::string url_of(const View& view, const Call& call, bool websocket) {
  std::string url = view.session->route().dial_url;
  if (websocket) url.replace(0, 4, "ws");
  if (call.key.namespace_.empty() && call.resource.namespaced && call.path.empty()) {
    Call completed = call;
    view.complete(completed);
    return url + request_target(completed);
  }
  return url + request_target(call);
}

std::string_view advice_for(CURLcode result, const Config& config, const Identity& identity, std::string_view text) {
  const auto mentions = [&](std::string_view words) { return text.find(words) != std::string_view::npos; };
  switch (result) {
    case CURLE_PEER_FAILED_VERIFICATION:
      if (mentions("subject name") || mentions("subjectAltName")) {
        return config.tls.server_name.empty() ? "use a name that the certificate lists, or set tls-server-name"
                                              : "set tls-server-name to a name that the certificate lists";
      }
      if (mentions("expired") || mentions("not yet valid"))
        return "check the clock, and renew the server's certificate";
      [[fallthrough]];
    case CURLE_SSL_CACERT_BADFILE:
      return identity.ca.empty() ? "set the kubeconfig's certificate-authority to the cluster's CA"
                                 : "check that the kubeconfig's certificate-authority is this cluster's CA";
    case CURLE_SSL_CERTPROBLEM:
      return "check the kubeconfig's client-certificate and client-key";
    case CURLE_SSL_CONNECT_ERROR:
      return "check that this address is an API server that speaks TLS";
    case CURLE_COULDNT_RESOLVE_PROXY:
    case CURLE_PROXY:
      return "check proxy-url, HTTPS_PROXY and NO_PROXY";
    case CURLE_COULDNT_RESOLVE_HOST:
    case CURLE_COULDNT_CONNECT:
    case CURLE_OPERATION_TIMEDOUT:
      return "check that the cluster is running and that the kubeconfig's context is the right one";
    default:
      return {};
  }
}

}  // namespace

Handle::Handle(const Client& client, const Call& call, Instant deadline, bool websocket) : curl_(curl_easy_init()) {
  if (!curl_) throw std::bad_alloc{};
  const View& view = View::of(client);
  const ClientOptions& options = view.session->options();
  const Route& route = view.session->route();
  CURL* curl = curl_.get();

  curl_easy_setopt(curl, CURLOPT_URL, url_of(view, call, websocket).c_str());
  identity_ = view.session->credentials()->get(deadline, view.stop);
  curl_easy_setopt(curl, CURLOPT_PATH_AS_IS, 1L);
  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, error_text_.data());
  curl_easy_setopt(curl, CURLOPT_HTTP_VERSION,
                   options.http2 && !websocket ? long{CURL_HTTP_VERSION_2TLS} : long{CURL_HTTP_VERSION_1_1});
  curl_easy_setopt(curl, CURLOPT_PROXY, route.proxy.c_str());
  curl_easy_setopt(curl, CURLOPT_NOPROXY, "");
  curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT_MS, at_least_one<std::chrono::milliseconds>(options.connect_timeout));
  // For what pings cannot cover: HTTP/1.1, and connections that nobody is reading.
  curl_easy_setopt(curl, CURLOPT_TCP_KEEPALIVE, 1L);
  curl_easy_setopt(curl, CURLOPT_TCP_KEEPIDLE, 15L);
  curl_easy_setopt(curl, CURLOPT_TCP_KEEPINTVL, 5L);
  curl_easy_setopt(curl, CURLOPT_MAXAGE_CONN, 90L);
  set_tls(view.session->config(), !route.proxy.empty());

  // A header without a value turns off libcurl's own. Waiting for "100 Continue" would cost a round trip.
  headers_.reset(curl_slist_append(nullptr, "Expect:"));
  if (!headers_) throw std::bad_alloc{};
  curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers_.get());
  add_header("User-Agent", options.user_agent);
  if (!identity_->authorization.empty()) add_header("Authorization", identity_->authorization);
  for (const auto& [name, value] : view.impersonation) add_header(name, value);
  if (!route.connect_to.empty()) {
    connect_to_.reset(curl_slist_append(nullptr, route.connect_to.c_str()));
    if (!connect_to_) throw std::bad_alloc{};
    curl_easy_setopt(curl, CURLOPT_CONNECT_TO, connect_to_.get());
    add_header("Host", route.host);
  }
}

void Handle::set_tls(const Config& config, bool proxied) {
  CURL* curl = curl_.get();
  const auto trust = [&](CURLoption folder, CURLoption file, CURLoption text, CURLoption peer, CURLoption host) {
    curl_easy_setopt(curl, folder, static_cast<const char*>(nullptr));
    const bool system = identity_->ca.empty() && !config.tls.insecure_skip_verify;
    curl_easy_setopt(curl, file, system ? system_ca_file().c_str() : nullptr);
    if (!identity_->ca.empty()) set_pem(curl, text, identity_->ca);
    curl_easy_setopt(curl, peer, config.tls.insecure_skip_verify ? 0L : 1L);
    curl_easy_setopt(curl, host, config.tls.insecure_skip_verify ? 0L : 2L);
  };
  trust(CURLOPT_CAPATH, CURLOPT_CAINFO, CURLOPT_CAINFO_BLOB, CURLOPT_SSL_VERIFYPEER, CURLOPT_SSL_VERIFYHOST);
  // As in kubectl, an https proxy is held to the same authorities as the server.
  if (proxied) {
    trust(CURLOPT_PROXY_CAPATH, CURLOPT_PROXY_CAINFO, CURLOPT_PROXY_CAINFO_BLOB, CURLOPT_PROXY_SSL_VERIFYPEER,
          CURLOPT_PROXY_SSL_VERIFYHOST);
  }
  curl_easy_setopt(curl, CURLOPT_SSLVERSION, long{CURL_SSLVERSION_TLSv1_2});
  if (!identity_->certificate.empty()) {
    set_pem(curl, CURLOPT_SSLCERT_BLOB, identity_->certificate);
    set_pem(curl, CURLOPT_SSLKEY_BLOB, identity_->key);
  }
}

void Handle::add_header(std::string_view name, std::string_view value) {
  check_header(name, value);
  std::string line;
  line.reserve(name.size() + value.size() + 2);
  line.append(name).append(": ").append(value);
  if (curl_slist_append(headers_.get(), line.c_str()) == nullptr) throw std::bad_alloc{};
}

bool credentials_rejected(const Client& client, const Handle& handle) {
  return View::of(client).session->credentials()->rejected(*handle.identity());
}

std::string explain_failure(const Client& client, const Handle& handle, CURLcode result) {
  const Session& session = *View::of(client).session;
  std::string_view cause = handle.error_text();
  // That abort is ours: it keeps libcurl from sending a write again after its connection ended.
  if (result == CURLE_ABORTED_BY_CALLBACK) cause = "it ended before the reply";
  if (cause.empty()) cause = curl_easy_strerror(result);
  cause = cause.substr(0, cause.find_first_of("\r\n"));

  std::string place = session.route().url;
  if (const auto proxy = split_url(session.route().proxy)) place += " through the proxy " + proxy->host;
  const std::string_view advice = advice_for(result, session.config(), *handle.identity(), cause);
  if (advice.empty()) return format("the connection to {} failed ({})", place, cause);
  const bool untrusted = result == CURLE_PEER_FAILED_VERIFICATION || result == CURLE_SSL_CACERT_BADFILE;
  return format("cannot {} {} ({}); {}", untrusted ? "trust" : "reach", place, cause, advice);
}

}  // namespace skeg::detail
