#pragma once

#include <memory>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "client/transport/handle.hpp"

namespace skeg::detail {

/// A request for a subresource of a Pod.
Call pod_call(const Client& client, const Key& pod, std::string subresource);

/// A connection of its own for one call, which libcurl turns into a WebSocket. For one thread at a time.
class WebSocket {
 public:
  /// `protocols` is a Sec-WebSocket-Protocol field. Sends nothing yet.
  WebSocket(const Client& client, const Call& call, std::string_view protocols, Instant deadline);
  ~WebSocket();
  WebSocket(const WebSocket&) = delete;
  WebSocket& operator=(const WebSocket&) = delete;

  /// Connects and asks for the upgrade. Gives CURLE_ABORTED_BY_CALLBACK on a stop.
  CURLcode handshake(Instant deadline, const std::stop_token& stop);

  const Handle& handle() const { return handle_; }
  bool request_sent() const;
  /// The HTTP status; 0 if there was no reply.
  int code() const;
  /// The one that the server chose.
  std::string protocol() const;

  /// Waits for any of the CURL_WAIT_ `events`, for `wake`, or until the time comes.
  void wait(int events, Instant until);
  /// Safe to call from any thread.
  void wake();

 private:
  Handle handle_;
  // A connect-only handle loses its connection when it leaves its multi handle, so it stays in to the end.
  std::unique_ptr<CURLM, decltype(&curl_multi_cleanup)> multi_{curl_multi_init(), curl_multi_cleanup};
};

/// An accepted WebSocket. Each of `offers` lists protocols; the next is made if the Pod's Node refuses one.
/// Throws as `send` does.
std::unique_ptr<WebSocket> upgrade(const Client& client, const Call& call, const std::vector<std::string>& offers,
                                   Instant deadline);

}  // namespace skeg::detail
