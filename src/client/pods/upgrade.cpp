#include "client/pods/upgrade.hpp"

#include <algorithm>

#include <skeg/model/detail/format.hpp>
#include <skeg/model/json_fields.hpp>
#include <skeg/model/meta.hpp>

#include "client/requests/refusal.hpp"
#include "client/requests/session.hpp"

namespace skeg::detail {
namespace {

constexpr int switching_protocols = 101, unauthorized = 401;

struct UpgradeAttempt {
  std::unique_ptr<Upgraded> upgraded{};
  bool sent = false;
  WebSocket::Answer answer{};

  /// Throws `NetFailure`, also on a stop.
  void run(const View& view, const std::shared_ptr<const Identity>& identity, const std::string& target,
           const std::string& protocols, Instant deadline) {
    Transport& transport = view.session->transport();
    const Route& route = transport.route();
    upgraded.reset(new Upgraded{{route.first_hop(), route.layers(transport.present(identity), Route::Use::upgrade)}});
    Connection& connection = upgraded->connection;
    if (!connection.await_open(std::min(deadline, now() + view.session->options().connect_timeout.value()),
                               view.stop)) {
      throw connection.ending().value_or(NetFailure{NetFailure::Kind::unreachable, "timed out"});
    }
    HttpHeaders headers = view.headers_for(*identity);
    headers.emplace_back("Sec-WebSocket-Protocol", protocols);
    sent = true;
    auto arrived = upgraded->socket.request(route.host_header(), target, headers, deadline, view.stop);
    if (!arrived) throw NetFailure(NetFailure::Kind::broken, "timed out waiting for the reply");
    answer = *std::move(arrived);
  }
};

/// Gives an attempt whose server has answered, one way or the other.
UpgradeAttempt ask_for_upgrade(const View& view, const Call& call, const std::string& protocols, Instant deadline) {
  const Transport& transport = view.session->transport();
  Credentials& credentials = *view.session->credentials();
  const std::string target = transport.path_prefix() + request_target(call);
  for (bool first = true;; first = false) {
    const std::shared_ptr<const Identity> identity = credentials.get(deadline, view.stop);
    const auto has_other_credentials = [&] { return first && now() < deadline && credentials.rejected(*identity); };
    UpgradeAttempt attempt;
    try {
      attempt.run(view, identity, target, protocols, deadline);
      if (attempt.answer.status != unauthorized || !has_other_credentials()) return attempt;
    } catch (const NetFailure& failure) {
      const bool may_have_acted = attempt.sent && failure.kind() != NetFailure::Kind::unwelcome;
      if (view.stop.stop_requested()) throw Cancelled(describe(call) + ": cancelled", may_have_acted);
      if (blames_credentials(failure) && !may_have_acted && has_other_credentials()) continue;
      throw TransportError(describe(call) + ": " + transport.explain(failure, *identity), may_have_acted);
    }
  }
}

/// The API server speaks in Statuses, and passes on the plain text of a Node as it is.
bool is_from_api_server(const WebSocket::Answer& answer) {
  return text_at(Json::parse(answer.body, nullptr, false), "kind") == "Status";
}

}  // namespace

Call pod_call(const Client& client, const Key& pod, std::string subresource) {
  return {.resource = {.version = "v1", .kind = "Pod", .plural = "pods"},
          .key = {pod.namespace_.empty() ? client.default_namespace() : pod.namespace_, pod.name},
          .subresource = std::move(subresource)};
}

std::unique_ptr<Upgraded> upgrade(const Client& client, const Call& call, const std::vector<std::string>& offers,
                                  Instant deadline) {
  Status refused;
  for (const std::string& offer : offers) {
    auto [upgraded, sent, answer] = ask_for_upgrade(View::of(client), call, offer, deadline);
    if (answer.status == switching_protocols) {
      upgraded->protocol = header_value(answer.headers, "Sec-WebSocket-Protocol");
      if (format(", {},", offer).find(format(", {},", upgraded->protocol)) != std::string::npos)
        return std::move(upgraded);
      throw TransportError(format("{}: the server speaks none of {}", describe(call), offer), true);
    }
    if (is_from_api_server(answer)) throw refusal(call, answer.status, answer.body);
    // A gateway may have given up on a command that has started, so the next offer could run it twice.
    if (answer.status >= 502 && answer.status <= 504) {
      throw TransportError(format("{}: a gateway answered {}; the Node may have acted", describe(call), answer.status),
                           true);
    }
    const std::string words = printable(call, answer.body);
    refused = {.code = answer.status,
               .message = format("the Pod's Node, or a proxy on the way, refused the WebSocket{}; is the Pod running?",
                                 words.empty() ? "" : " (" + words + ")")};
  }
  throw refusal(call, std::move(refused));
}

}  // namespace skeg::detail
