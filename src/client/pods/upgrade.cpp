#include "client/pods/upgrade.hpp"

#include <algorithm>
#include <new>

#include <skeg/model/detail/format.hpp>
#include <skeg/model/meta.hpp>

#include "client/requests/refusal.hpp"

namespace skeg::detail {
namespace {

constexpr int switching_protocols = 101, bad_request = 400, unauthorized = 401;

// libcurl drops the body of a refused upgrade. The API server makes its own checks before it looks for the upgrade, so
// the same request without one gets the same refusal, and can start nothing. Returns if the refusal was not its own.
void throw_if_api_server_refuses(const Client& client, Call call, Instant deadline) {
  call.deadline = deadline;
  call.retry = false;
  try {
    send(client, std::move(call));
  } catch (const ApiError& error) {
    if (error.code() != bad_request || error.status().message != "Upgrade request required") throw;
  }
}

// Gives a socket whose server has answered, one way or the other.
std::unique_ptr<WebSocket> ask(const Client& client, const Call& call, std::string_view protocols, Instant deadline) {
  const std::stop_token stop = stop_token_of(client);
  for (bool first = true;; first = false) {
    auto socket = std::make_unique<WebSocket>(client, call, protocols, deadline);
    const CURLcode result = socket->handshake(deadline, stop);
    const int code = socket->code();
    if (result == CURLE_OK) return socket;
    if (stop.stop_requested()) throw Cancelled(describe(call) + ": cancelled", socket->request_sent());

    const bool had_no_effect = code == unauthorized || !socket->request_sent();
    const bool blames_credentials = code == unauthorized || (had_no_effect && result != CURLE_COULDNT_CONNECT &&
                                                             result != CURLE_COULDNT_RESOLVE_HOST);
    if (first && blames_credentials && now() < deadline && credentials_rejected(client, socket->handle())) continue;
    if (code > switching_protocols) return socket;
    throw TransportError(describe(call) + ": " + explain_failure(client, socket->handle(), result), !had_no_effect);
  }
}

}  // namespace

Call pod_call(const Client& client, const Key& pod, std::string subresource) {
  return {.resource = {.version = "v1", .kind = "Pod", .plural = "pods"},
          .key = {pod.namespace_.empty() ? client.default_namespace() : pod.namespace_, pod.name},
          .subresource = std::move(subresource)};
}

WebSocket::WebSocket(const Client& client, const Call& call, std::string_view protocols, Instant deadline)
    : handle_(client, call, deadline, true) {
  handle_.add_header("Sec-WebSocket-Protocol", protocols);
  curl_easy_setopt(handle_.get(), CURLOPT_CONNECT_ONLY, 2L);
  if (!multi_ || curl_multi_add_handle(multi_.get(), handle_.get()) != CURLM_OK) throw std::bad_alloc();
}

WebSocket::~WebSocket() { curl_multi_remove_handle(multi_.get(), handle_.get()); }

CURLcode WebSocket::handshake(Instant deadline, const std::stop_token& stop) {
  const std::stop_callback on_stop{stop, [this] { wake(); }};
  while (!stop.stop_requested()) {
    if (now() >= deadline) return CURLE_OPERATION_TIMEDOUT;
    int count = 0;
    if (curl_multi_perform(multi_.get(), &count) != CURLM_OK) return CURLE_FAILED_INIT;
    if (const CURLMsg* done = curl_multi_info_read(multi_.get(), &count)) return done->data.result;
    wait(0, deadline);
  }
  return CURLE_ABORTED_BY_CALLBACK;
}

bool WebSocket::request_sent() const {
  long size = 0;
  curl_easy_getinfo(handle_.get(), CURLINFO_REQUEST_SIZE, &size);
  return size > 0;
}

int WebSocket::code() const {
  long status = 0;
  curl_easy_getinfo(handle_.get(), CURLINFO_RESPONSE_CODE, &status);
  return static_cast<int>(status);
}

std::string WebSocket::protocol() const {
  curl_header* field = nullptr;
  const auto found = curl_easy_header(handle_.get(), "Sec-WebSocket-Protocol", 0, CURLH_HEADER | CURLH_1XX, -1, &field);
  return found == CURLHE_OK ? field->value : "";
}

void WebSocket::wait(int events, Instant until) {
  curl_waitfd socket{.fd = CURL_SOCKET_BAD, .events = static_cast<short>(events), .revents = 0};
  if (events != 0) curl_easy_getinfo(handle_.get(), CURLINFO_ACTIVESOCKET, &socket.fd);
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(until - now()).count();
  const auto milliseconds = static_cast<int>(std::clamp<decltype(+left)>(left, 0, 60'000));
  curl_multi_poll(multi_.get(), &socket, events != 0 ? 1 : 0, milliseconds, nullptr);
}

void WebSocket::wake() { curl_multi_wakeup(multi_.get()); }

std::unique_ptr<WebSocket> upgrade(const Client& client, const Call& call, const std::vector<std::string>& offers,
                                   Instant deadline) {
  Status refused{.message = "the Pod's Node, or a proxy on the way, refused the WebSocket; is the Pod running?"};
  for (const std::string& offer : offers) {
    auto socket = ask(client, call, offer, deadline);
    if (socket->code() != switching_protocols) {
      refused.code = socket->code();
      throw_if_api_server_refuses(client, call, deadline);
      // A gateway may have given up on a command that has started, so the next offer could run it twice.
      if (socket->code() >= 502 && socket->code() <= 504) {
        throw TransportError(
            format("{}: a gateway answered {}; the Node may have acted", describe(call), socket->code()), true);
      }
      continue;
    }
    if (format(", {},", offer).find(format(", {},", socket->protocol())) != std::string::npos) return socket;
    throw TransportError(format("{}: the server speaks none of {}", describe(call), offer), true);
  }
  throw refusal(call, std::move(refused));
}

}  // namespace skeg::detail
