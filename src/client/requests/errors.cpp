#include <algorithm>
#include <array>

#include <skeg/client/errors.hpp>
#include <skeg/model/meta.hpp>

namespace skeg {
namespace {

using Refusal = ApiError::Refusal;

bool says(std::string_view text, std::string_view phrase) { return text.find(phrase) != std::string_view::npos; }

// The server has no reason for it, only these words. They come after the value that a cause quotes, and before any
// diff.
bool is_about_a_fixed_field(const StatusCause& cause) {
  constexpr std::array phrases{"immutable",   "may not change",  "may not be changed", "cannot change",
                               "updates to ", "can not be less", "cannot be changed",  "may not add or remove"};
  std::string_view words = std::string_view(cause.message).substr(0, cause.message.find('\n'));
  if (const auto end = words.rfind("\": "); end != std::string_view::npos) words.remove_prefix(end);
  return std::ranges::any_of(phrases, [&](const char* phrase) { return says(words, phrase); });
}

Refusal classify(const Status& status) {
  const int code = status.code.value_or(0);
  const std::string& message = status.message;
  const std::vector<StatusCause> none;
  const std::vector<StatusCause>& causes = status.details ? status.details->causes : none;
  if (std::ranges::count(causes, "NamespaceTerminating", &StatusCause::reason) > 0) {
    return Refusal::namespace_terminating;
  }
  // Admission picks any code, and its rules may be changed.
  if (message.starts_with("admission webhook") || says(message, "ValidatingAdmissionPolicy '")) return Refusal::passing;
  if (code == 403) {
    return says(message, "forbidden: User \"") && says(message, "\" cannot ") ? Refusal::denied : Refusal::passing;
  }
  if (std::ranges::count(causes, "metadata.uid", &StatusCause::field) > 0) return Refusal::passing;  // Replaced.
  if (code == 422 && std::ranges::any_of(causes, is_about_a_fixed_field)) return Refusal::immutable;
  constexpr std::array final_codes{400, 405, 406, 413, 415, 422};
  // This is how an apply with an unknown field or a wrong type is refused, though its code is 500.
  const bool misfit = message.starts_with("failed to create typed patch object");
  return misfit || std::ranges::count(final_codes, code) > 0 ? Refusal::invalid : Refusal::passing;
}

}  // namespace

ApiError::ApiError(const std::string& message, Status status, bool kind_missing, std::optional<Refusal> refusal)
    : Error(message),
      status_(std::make_shared<const Status>(std::move(status))),
      kind_missing_(kind_missing),
      refusal_(refusal ? *refusal : classify(*status_)) {}

int ApiError::code() const { return status_->code.value_or(0); }

const std::string& ApiError::reason() const { return status_->reason; }

std::optional<Duration> ApiError::retry_after() const {
  if (!status_->details || !status_->details->retryAfterSeconds) return std::nullopt;
  return std::chrono::seconds{*status_->details->retryAfterSeconds};
}

}  // namespace skeg
