#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <string>

#include "host/operator_spec.hpp"
#include "host/webhook/observer.hpp"
#include "net/server/http_server.hpp"

namespace skeg::detail {

/// The API server sends a whole list in one ConversionReview, so this is far above two objects of 3 MiB.
inline constexpr std::size_t max_review_bytes = std::size_t{64} << 20U;

/// Trees are copied and compared by recursion, so the stack bounds their nesting.
inline constexpr std::size_t max_review_depth = 1000;

/// Answers each HTTP request with the webhook that its path names. No I/O; safe on many threads at once.
class WebhookRouter {
 public:
  WebhookRouter(const OperatorSpec& spec, WebhookObserver observer);

  HttpResponse answer(const HttpRequest& request) const;

 private:
  struct Endpoint {
    std::string api_version{};
    std::string kind{};
    std::function<Json(const Json& request, const std::stop_token& stop)> respond{};
  };

  static HttpResponse review(const Endpoint& endpoint, const HttpRequest& request);

  WebhookObserver observer_;
  std::map<std::string, Endpoint> endpoints_;
};

}  // namespace skeg::detail
