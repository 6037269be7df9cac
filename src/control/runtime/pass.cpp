#include <algorithm>

#include <skeg/control/pass.hpp>
#include <skeg/control/sha256.hpp>

#include "control/children/family.hpp"
#include "control/pass/owner_notes.hpp"
#include "control/pass/pass_state.hpp"

namespace skeg {

std::chrono::system_clock::time_point PassBase::now() const { return gateway().pass.report.started; }

void PassBase::wake_after(Duration delay) { gateway().pass.wake_at(gateway().pass.now() + delay.value()); }

void PassBase::wake_at(std::chrono::system_clock::time_point time) {
  using Wide = std::chrono::duration<long double, std::nano>;  // Exact, and cannot overflow whatever the time.
  const auto present = gateway().pass.frozen_time ? now() : std::chrono::system_clock::now();
  wake_after(Wide(time.time_since_epoch()) - Wide(present.time_since_epoch()));
}

void PassBase::event(const std::string& reason, const std::string& note, const EventOptions& options) {
  gateway().pass.send_event(reason, note, options);
}

const Log& PassBase::log() const { return gateway().pass.log; }

std::stop_token PassBase::stop_token() const { return gateway().pass.stop; }

Access PassBase::as(const Key& service_account) { return Access(gateway().pass.act_as(service_account)); }

Access PassBase::live() {
  detail::PassState& pass = gateway().pass;
  return Access(
      pass.gateways.emplace_back(detail::AccessState{.pass = pass, .client = pass.own_client(), .live = true}));
}

void PassBase::annotate(const std::string& name, std::string value) {
  gateway().pass.own.annotations[name] = std::move(value);
}

bool PassBase::orphaning() { return is_orphaning(gateway().pass); }

std::vector<Resource> PassBase::child_kinds() {
  std::vector<Resource> kinds = untyped_child_kinds(gateway());
  for (const detail::Use& use : gateway().pass.spec.uses) {
    if (use.owns && std::ranges::count(kinds, use.kind->resource) == 0) kinds.push_back(use.kind->resource);
  }
  return kinds;
}

std::string PassBase::redacted(std::string text) const { return gateway().pass.redactor->clean(std::move(text)); }

void PassBase::conceal(std::string_view value) { gateway().pass.redactor->conceal(value); }

std::string PassBase::fingerprint_text(std::string_view text, std::string_view stored) const {
  const detail::PassState& pass = gateway().pass;
  const bool keeps_stored = pass.spec.fingerprints && !stored.empty() && stored == Sha256(text).hex();
  return keeps_stored ? std::string(stored) : pass.fingerprint(text);
}

void* PassBase::working_status() const { return gateway().pass.status->get(); }

}  // namespace skeg
