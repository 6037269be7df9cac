#pragma once

#include <memory>
#include <optional>
#include <stop_token>
#include <string>

#include <skeg/client/config.hpp>
#include <skeg/testing/eventually.hpp>

#include "net/server/http_message.hpp"

namespace skeg::detail {

/// A request, sent just as it is.
struct RawRequest {
  std::string method = "GET";
  /// The path and the query, already escaped.
  std::string target = "/";
  HttpHeaders headers{};
  std::string body{};
  /// For the whole exchange.
  Duration timeout = testing::default_timeout;
};

struct RawReply {
  int status{};
  HttpHeaders headers{};
  std::string body{};
};

/// Speaks HTTP/1.1 to a server on this machine, one request at a time, with no retries and no proxy. The test tools
/// use it in place of `Client`, so that they neither rest on what they test nor change what they pass on.
class HttpCaller {
 public:
  /// `server` is a URL. Of `tls`, the authorities, the certificate and the key are used.
  HttpCaller(std::string server, TlsConfig tls);
  ~HttpCaller();
  HttpCaller(const HttpCaller&) = delete;
  HttpCaller& operator=(const HttpCaller&) = delete;

  /// Sends a request and waits for the status and the headers. Throws `Error` on a failure or a stop, as all calls do.
  RawReply start(RawRequest request, const std::stop_token& stop = {});

  /// The next piece of the body, or `nullopt` at its end.
  std::optional<std::string> read(const std::stop_token& stop = {});

  /// Sends a request and waits for the whole reply.
  RawReply fetch(RawRequest request, const std::stop_token& stop = {});

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace skeg::detail
