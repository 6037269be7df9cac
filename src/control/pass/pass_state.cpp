#include "control/pass/pass_state.hpp"

#include <algorithm>

#include "control/events/reason.hpp"
#include "control/pass/reading.hpp"
#include "control/sources/live.hpp"
#include "support/text/utf8.hpp"

namespace skeg::detail {

RecordPtr PassState::newest() const {
  RecordPtr found = hub.with_engine([&](Engine& engine) { return engine.find(dispatch.subject); });
  return found && found->uid == dispatch.record->uid ? found : nullptr;
}

RecordPtr PassState::refresh(const Client& client) const {
  RecordPtr live = read_live(hub, client, resource(), key());
  return live && live->uid == dispatch.record->uid ? live : nullptr;
}

void PassState::send_event(const std::string& reason, const std::string& note, const EventOptions& options) const {
  constexpr std::size_t longest_note = 1024;
  events.record({.controller = options.source.empty() ? spec.name : options.source,
                 .api_version = resource().api_version(),
                 .kind = resource().kind,
                 .object = key(),
                 .uid = record->uid,
                 .warning = options.warning,
                 .reason = as_reason(reason),
                 .action = as_reason(options.action),
                 .note = to_valid_utf8(redactor->clean(note), longest_note),
                 .annotations = options.annotations},
                may_write);
}

std::string PassState::fingerprint(std::string_view text) const {
  if (!spec.fingerprints) {
    throw UsageError(
        format("the controller {} takes a fingerprint without declaring it: add .fingerprints()", spec.name));
  }
  return fingerprinter.of(resource(), key(), text, stop);
}

AccessState& PassState::act_as(const Key& service_account) {
  const Key account = full_key(*this, {.kind = "ServiceAccount"}, service_account);
  if (account.name.empty() || account.str().find(':') != std::string::npos) {
    throw UsageError(format("\"{}\" is not the name of a ServiceAccount", account.str()));
  }
  const std::string user = "system:serviceaccount:" + account.namespace_ + ":" + account.name;
  return gateways.emplace_back(
      AccessState{.pass = *this, .client = own_client().as({.user = user}), .live = true, .account = account});
}

bool is_outdated(const ApiError& error) {
  if (error.code() == 409 || (error.code() == 404 && !error.kind_missing())) return true;
  const auto& details = error.status().details;
  return error.code() == 422 && details && std::ranges::count(details->causes, "metadata.uid", &StatusCause::field) > 0;
}

}  // namespace skeg::detail
