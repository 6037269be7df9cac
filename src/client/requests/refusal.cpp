#include "client/requests/refusal.hpp"

#include <algorithm>

#include <skeg/model/codec.hpp>
#include <skeg/model/detail/format.hpp>

#include "client/requests/secret_text.hpp"
#include "model/protobuf/envelope.hpp"
#include "support/text/text.hpp"

namespace skeg::detail {
namespace {

std::optional<Status> status_in(std::string_view body) {
  Status status;
  try {
    if (protobuf::has_envelope(body)) {
      decode_bytes(type_of<Status>(), Format::protobuf, protobuf::unwrap(body).message, &status);
    } else {
      decode_bytes(type_of<Status>(), Format::json, body, &status);
    }
  } catch (const ParseError&) {
    return std::nullopt;
  }
  // Any JSON object decodes, such as a gateway's {"message": "no route"}.
  if (!status.code && status.status.empty() && status.reason.empty()) return std::nullopt;
  return status;
}

const char* reason_for(int code) {
  switch (code) {
    case 400:
      return "BadRequest";
    case 401:
      return "Unauthorized";
    case 403:
      return "Forbidden";
    case 404:
      return "NotFound";
    case 410:
      return "Gone";
    case 413:
      return "RequestEntityTooLarge";
    case 429:
      return "TooManyRequests";
    case 503:
      return "ServiceUnavailable";
    case 504:
      return "Timeout";
    default:
      return "";
  }
}

bool has_cause(const Status& status, std::string_view reason) {
  if (!status.details) return false;
  return std::ranges::any_of(status.details->causes, [&](const StatusCause& cause) { return cause.reason == reason; });
}

std::string_view advice_for(const Status& status) {
  const int code = status.code.value_or(0);
  if (code == 401) return "; the credentials were not accepted, so sign in again or check the kubeconfig's user";
  if (code == 403 && status.message.find("\" cannot ") != std::string::npos) {
    return "; grant that verb with a Role or ClusterRole and a binding";
  }
  if (has_cause(status, "FieldManagerConflict")) return "; leave those fields out, or force the apply";
  if (code / 100 == 3) return "; redirects are not followed, so check the server's URL";
  return {};
}

ApiError error_for(const Call& call, Status status, bool has_status) {
  // A missing object has a Status that names it. A path that leads nowhere gets plain text, or this stock phrase.
  const bool unserved =
      status.code == 404 && (!has_status || status.message == "the server could not find the requested resource");
  if (unserved && call.path.empty()) {
    const std::string message =
        format("{}: the server does not serve {} in {}{} (404); install its CRD, or check the group and version",
               describe(call), one_line(call.resource.kind), one_line(call.resource.api_version()),
               call.subresource.empty() ? "" : " with that subresource");
    return {message, std::move(status), true};
  }
  const ApiError::Refusal sort = ApiError("", status).refusal();
  withhold_secret_values(call, status);
  const std::string message =
      format("{}: {} ({}{}{}){}", describe(call), status.message.empty() ? "refused" : one_line(status.message),
             status.code.value_or(0), status.reason.empty() ? "" : " ", one_line(status.reason), advice_for(status));
  return {message, std::move(status), unserved, sort};
}

}  // namespace

ApiError refusal(const Call& call, int code, std::string_view body, std::optional<std::chrono::seconds> retry_after) {
  const std::optional<Status> sent = status_in(body);
  Status status = sent.value_or(Status{});
  if (!sent) status = {.message = printable(call, body), .reason = reason_for(code), .status = "Failure"};
  status.code = code;
  if (retry_after) status.details.ensure().retryAfterSeconds = static_cast<std::int32_t>(retry_after->count());
  return error_for(call, std::move(status), sent.has_value());
}

ApiError refusal(const Call& call, Status status) {
  if (!status.code) status.code = 500;
  return error_for(call, std::move(status), true);
}

std::string printable(const Call& call, std::string_view text) {
  return one_line(without_secret_values(call, call.mask ? call.mask(std::string(text)) : std::string(text)));
}

}  // namespace skeg::detail
