#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>

#include <skeg/client/client.hpp>

#include "net/server/http_server.hpp"

namespace skeg::detail {

/// Lets through the callers whose bearer token the API server accepts, and whom it allows to get /metrics. Thread-safe.
class ScrapeGuard {
 public:
  explicit ScrapeGuard(const Client& client) : client_(client.with_timeout(std::chrono::seconds{3})) {}

  /// Nothing if the request may go on.
  std::optional<HttpResponse> refusal(const HttpRequest& request, Instant time);

 private:
  struct Answer {
    int status = 0;
    Instant given{};  ///< By the API server.
    Instant asked{};
  };

  int status_for(const std::string& token, Instant time, const std::stop_token& stop);
  bool may_ask_about_stranger(Instant time);
  int ask(const std::string& token, const std::stop_token& stop) const;

  const Client client_;
  std::mutex mutex_;
  std::map<std::string, Answer> answers_;  // By the token's digest.
  Instant second_began_{};
  int strangers_this_second_ = 0;
};

}  // namespace skeg::detail
