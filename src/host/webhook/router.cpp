#include "host/webhook/router.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include <skeg/client/log.hpp>
#include <skeg/model/codec.hpp>
#include <skeg/model/json_fields.hpp>

#include "host/webhook/admission.hpp"
#include "host/webhook/conversion.hpp"
#include "host/webhook/declarations.hpp"
#include "support/exception_text.hpp"
#include "support/text/json.hpp"
#include "support/text/text.hpp"

namespace skeg::detail {
namespace {

bool nests_deeper_than(const Json& tree, std::size_t levels) {
  if (!tree.is_structured()) return false;
  if (levels == 0) return true;
  for (const Json& child : tree) {
    if (nests_deeper_than(child, levels - 1)) return true;
  }
  return false;
}

bool is_json(const HttpRequest& request) {
  const std::string type = lower_case(request.header("Content-Type"));
  return trimmed(std::string_view(type).substr(0, type.find(';'))) == "application/json";
}

}  // namespace

WebhookRouter::WebhookRouter(const OperatorSpec& spec, WebhookObserver observer) : observer_(std::move(observer)) {
  for (const AdmissionSpec& webhook : spec.admissions) {
    endpoints_[webhook_path(webhook)] = {
        .api_version = "admission.k8s.io/v1",
        .kind = "AdmissionReview",
        .respond = [webhook, observer = observer_](const Json& request, const std::stop_token& stop) {
          return admit(webhook, request, stop, observer);
        }};
  }
  if (spec.conversions.empty()) return;
  endpoints_[conversion_path] = {
      .api_version = "apiextensions.k8s.io/v1",
      .kind = "ConversionReview",
      .respond = [conversions = spec.conversions, observer = observer_](const Json& request, const std::stop_token&) {
        return convert_objects(conversions, request, observer);
      }};
}

HttpResponse WebhookRouter::answer(const HttpRequest& request) const {
  const auto found = endpoints_.find(request.path);
  if (found == endpoints_.end()) return {.status = 404, .body = "no webhook has this path\n"};

  const Instant start = now();
  if (observer_.request_started) observer_.request_started(found->first);
  HttpResponse response;
  try {
    response = review(found->second, request);
  } catch (const ParseError& error) {
    response = {.status = 400, .body = format("{}\n", error.what())};
  } catch (...) {
    Log().with("path", found->first).error("cannot answer a review: {}", current_exception_text());
    response = {.status = 500, .body = "internal error\n"};
  }
  if (observer_.request_ended) observer_.request_ended(found->first, response.status, now() - start);
  return response;
}

HttpResponse WebhookRouter::review(const Endpoint& endpoint, const HttpRequest& request) {
  if (request.method != "POST") return {.status = 405, .headers = {{"Allow", "POST"}}, .body = "use POST\n"};
  if (!is_json(request)) return {.status = 415, .body = "the Content-Type must be application/json\n"};

  // A value costs many times more memory as a node than as text.
  constexpr std::ptrdiff_t most_values = 1'000'000;
  if (std::ranges::count_if(request.body, [](char c) { return c == ',' || c == '[' || c == '{'; }) > most_values) {
    return {.status = 413, .body = "the review holds more than a million values\n"};
  }
  const Json sent = parse_json(request.body);
  if (nests_deeper_than(sent, max_review_depth)) {
    throw ParseError(format("the review is nested more than {} levels deep", max_review_depth));
  }
  if (text_at(sent, "apiVersion") != endpoint.api_version || text_at(sent, "kind") != endpoint.kind) {
    throw ParseError(format("the body's apiVersion and kind are not {} {}", endpoint.api_version, endpoint.kind));
  }
  const Json& question = member(sent, "request");
  const std::string uid = text_at(question, "uid");
  if (uid.empty()) throw ParseError("request.uid is missing");

  Json reply{{"apiVersion", endpoint.api_version}, {"kind", endpoint.kind}};
  reply["response"] = endpoint.respond(question, request.stop);
  reply["response"]["uid"] = uid;
  // A handler's message that is not UTF-8 must still deny.
  return {.content_type = "application/json", .body = json_text(reply)};
}

}  // namespace skeg::detail
