#pragma once

#include <deque>
#include <mutex>
#include <string>
#include <vector>

#include <skeg/client/config.hpp>
#include <skeg/model/json.hpp>

#include "net/server/certificates.hpp"
#include "net/server/http_server.hpp"
#include "testing/status_reply.hpp"

namespace skeg::test {

using detail::HttpRequest;
using detail::HttpResponse;
using detail::HttpWrite;
using detail::no_reply;
using detail::status_reply;

HttpResponse json_reply(const Json& body, int status = 200);

/// Keeps the connection open and silent until the client gives up.
HttpResponse silence();

/// A scripted HTTP/1.1 server over TLS on loopback, for replies that the real API server cannot be made to give.
/// Safe to use from any thread.
class MockServer {
 public:
  /// `handler` answers when no reply is queued, and may be called on many threads. Without one, that is a 404.
  explicit MockServer(detail::HttpServer::Handler handler = {});

  /// Queues a reply for one request.
  void enqueue(HttpResponse reply);

  /// Trusts this server, and has no credentials.
  Config config() const;

  /// Everything that has arrived, oldest first.
  std::vector<HttpRequest> requests() const;

  /// Signs the server's certificate, which is for 127.0.0.1 and localhost, and any that clients may present.
  const detail::KeyPair& authority() const { return authority_; }

  /// For its port, or to change its certificate or stop it.
  detail::HttpServer& server() { return server_; }

 private:
  HttpResponse answer(const HttpRequest& request);

  const detail::HttpServer::Handler handler_;
  const detail::KeyPair authority_ = detail::make_authority({.common_name = "mock-ca"});
  mutable std::mutex mutex_;
  std::deque<HttpResponse> script_;
  std::vector<HttpRequest> requests_;
  detail::HttpServer server_;
};

}  // namespace skeg::test
