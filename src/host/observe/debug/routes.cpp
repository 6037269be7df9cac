#include "host/observe/debug/routes.hpp"

#include <arpa/inet.h>
#include <netinet/in.h>

#include <skeg/client/log.hpp>

#include "host/observe/debug/page.hpp"
#include "host/observe/replies.hpp"
#include "support/log_format.hpp"
#include "support/text/json.hpp"
#include "support/text/text.hpp"

namespace skeg::detail {
namespace {

std::string without_port(const std::string& address) {
  return address.ends_with(']') ? address : address.substr(0, address.rfind(':'));
}

// A hostile site can point its own name at this address, and its scripts then count as ours. It cannot do so with an
// IP address, nor with a name that is not its own. The port is free to differ, for port-forwarding.
bool is_our_host(const std::string& header, const std::string& bind_address) {
  const std::string host = without_port(header);
  if (host.empty()) return false;
  if (same_header(host, "localhost") || same_header(host, without_port(bind_address))) return true;
  in6_addr parsed{};
  if (!host.starts_with('[') || !host.ends_with(']')) return inet_pton(AF_INET, host.c_str(), &parsed) == 1;
  return inet_pton(AF_INET6, host.substr(1, host.size() - 2).c_str(), &parsed) == 1;
}

// Only browsers send these headers, and no script can change them.
bool is_from_another_site(const HttpRequest& request) {
  const std::string origin = request.header("Origin");
  const std::string site = request.header("Sec-Fetch-Site");
  return (!origin.empty() && origin != "http://" + request.header("Host")) ||
         (!site.empty() && site != "same-origin" && site != "none");
}

HttpResponse json_response(const Json& body) { return {.content_type = "application/json", .body = json_text(body)}; }

HttpResponse answer_log_level(const HttpRequest& request) {
  if (request.method == "PUT") {
    const std::optional<LogLevel> level = log_level_named(trimmed(request.body));
    if (!level) return line_reply(400, "the body must be debug, info, warning or error");
    Log().warning("the log level changes from {} to {}", name_of(log_level()), name_of(*level));
    set_log_level(*level);
  } else if (!only_reads(request)) {
    return wrong_method("GET, HEAD, PUT");
  }
  return line_reply(200, std::string(name_of(log_level())));
}

HttpResponse answer_object(const HttpRequest& request, const Diagnostics& diagnostics) {
  const std::string kind = request.parameter("kind");
  const Key key{request.parameter("namespace"), request.parameter("name")};
  if (kind.empty() || key.name.empty()) return line_reply(400, "the parameters kind and name are required");
  try {
    return json_response(diagnostics.object(kind, key));
  } catch (const UsageError& unknown) {
    return line_reply(404, unknown.what());
  }
}

HttpResponse route(const HttpRequest& request, const std::string& bind_address, const Diagnostics& diagnostics) {
  if (!is_our_host(request.header("Host"), bind_address)) {
    return line_reply(403, "reach the debug address as localhost or by an IP address");
  }
  // The page holds no data, so a link from anywhere may lead to it.
  if (request.path == "/") return only_reads(request) ? diagnostics_page() : wrong_method();
  if (is_from_another_site(request)) return line_reply(403, "requests from other sites are refused");
  if (request.path == "/api/log-level") return answer_log_level(request);
  if (request.path != "/api/overview" && request.path != "/api/object") {
    return line_reply(404, "this address serves /, /api/overview, /api/object and /api/log-level");
  }
  if (!only_reads(request)) return wrong_method();
  if (request.path == "/api/object") return answer_object(request, diagnostics);
  return json_response(diagnostics.overview(request.parameter("match")));
}

}  // namespace

HttpResponse answer_debug(const HttpRequest& request, const std::string& bind_address, const Diagnostics& diagnostics) {
  HttpResponse response = route(request, bind_address, diagnostics);
  response.headers.insert(response.headers.end(), {{"Cache-Control", "no-store"},
                                                   {"Content-Security-Policy", content_security_policy()},
                                                   {"Cross-Origin-Resource-Policy", "same-origin"},
                                                   {"X-Content-Type-Options", "nosniff"}});
  return response;
}

}  // namespace skeg::detail
