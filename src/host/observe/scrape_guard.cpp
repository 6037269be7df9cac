#include "host/observe/scrape_guard.hpp"

#include <skeg/client/log.hpp>
#include <skeg/control/sha256.hpp>
#include <skeg/model/codec.hpp>
#include <skeg/model/json_fields.hpp>

#include "host/observe/replies.hpp"
#include "support/text/json.hpp"
#include "support/text/secret_mask.hpp"

namespace skeg::detail {
namespace {

constexpr std::chrono::minutes consent_lasts{1};
constexpr std::chrono::seconds refusal_lasts{10};
// The metrics matter most while the API server is down.
constexpr std::chrono::hours consent_lasts_in_outage{1};
// Anybody can reach the port, and must not be able to load the API server through it.
constexpr int most_strangers_a_second = 5;

}  // namespace

std::optional<HttpResponse> ScrapeGuard::refusal(const HttpRequest& request, Instant time) {
  constexpr std::string_view scheme = "Bearer ";
  const std::string header = request.header("Authorization");
  const bool has_token = header.size() > scheme.size() && same_header(header.substr(0, scheme.size()), scheme);
  switch (has_token ? status_for(header.substr(scheme.size()), time, request.stop) : 401) {
    case 200:
      return std::nullopt;
    case 401:
      return HttpResponse{.status = 401,
                          .headers = {{"WWW-Authenticate", "Bearer"}},
                          .body = "send a bearer token that the API server accepts\n"};
    case 403:
      return line_reply(403, "this needs the right to get the URL /metrics, which the metrics-reader role gives");
    case 429:
      return line_reply(429, "too many unknown tokens; try again");
    default:
      return line_reply(503, "the API server did not say whether the token is allowed");
  }
}

int ScrapeGuard::status_for(const std::string& token, Instant time, const std::stop_token& stop) {
  const std::string digest = Sha256(token).hex();
  std::unique_lock lock(mutex_);
  std::erase_if(answers_, [&](const auto& entry) {
    const Answer& answer = entry.second;
    return answer.status == 200 ? time >= answer.given + consent_lasts_in_outage : time >= answer.given + refusal_lasts;
  });
  const auto known = answers_.find(digest);
  const bool was_allowed = known != answers_.end();
  if (was_allowed) {
    if (time < known->second.asked + consent_lasts) return known->second.status;
    known->second.asked = time;
  } else if (!may_ask_about_stranger(time)) {
    return 429;
  }
  lock.unlock();
  try {
    const int status = ask(token, stop);
    lock.lock();
    answers_[digest] = {.status = status, .given = time, .asked = time};
    return status;
  } catch (const Error& error) {
    SecretMask mask;
    mask.add(token);
    Log().warning("cannot check who asks for the metrics: {}", mask.masked(error.what()));
    return was_allowed ? 200 : 503;
  }
}

bool ScrapeGuard::may_ask_about_stranger(Instant time) {
  if (time >= second_began_ + std::chrono::seconds{1}) {
    second_began_ = time;
    strangers_this_second_ = 0;
  }
  return ++strangers_this_second_ <= most_strangers_a_second;
}

int ScrapeGuard::ask(const std::string& token, const std::stop_token& stop) const {
  const auto review = [&](const char* path, const Json& spec) {
    const std::string body = json_text(Json{{"spec", spec}});
    return parse_json(client_.with_stop_token(stop).request({.method = "POST", .path = path, .body = body}));
  };
  const Json identity = review("/apis/authentication.k8s.io/v1/tokenreviews", {{"token", token}});
  if (value_at(identity, "status.authenticated") != true) return 401;
  const Json& user = value_at(identity, "status.user");
  Json question{{"user", text_at(user, "username")},
                {"nonResourceAttributes", {{"path", "/metrics"}, {"verb", "get"}}}};
  for (const char* name : {"uid", "groups", "extra"}) question[name] = value_at(user, name);
  const Json verdict = review("/apis/authorization.k8s.io/v1/subjectaccessreviews", question);
  return value_at(verdict, "status.allowed") == true ? 200 : 403;
}

}  // namespace skeg::detail
