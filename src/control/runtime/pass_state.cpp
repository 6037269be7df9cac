#include "control/runtime/pass_state.hpp"

namespace skeg::detail {
namespace {

std::function<bool()> write_permit_of(const Job& job) {
  return [term = job.term] { return term->may_write(); };
}

Client client_for(const Client& base, const Job& job) {
  const Client client = base.with_stop_token(job.term->aborted.get_token());
  const std::string& namespace_ = job.dispatch.subject.key.namespace_;
  return namespace_.empty() ? client : client.in(namespace_);
}

}  // namespace

AccessState::AccessState(PassState& whole, Client client, bool live, Key account)
    : pass(whole),
      reader(whole.tracking_, std::move(client), live, std::move(account)),
      writing{reader, whole.primary, whole.handled_, *whole.guard, whole.timer, whole.notices, whole.fingerprint} {}

PassState::PassState(const ControllerContext& controller, const Job& job, const Clock& clock, PassReport& pass_report)
    : guard(std::make_shared<WriteGuard>(controller.hub, client_for(controller.client, job), job.dispatch.subject,
                                         write_permit_of(job))),
      lasting_client(redactor->watching(guard->guarded())),
      primary(controller.spec, controller.selection, lasting_client.with_stop_token(job.expired.get_token()),
              *controller.hub, job.dispatch),
      notices(primary, *redactor,
              Log()
                  .with("controller", pass_report.controller)
                  .with("object", pass_report.key.str())
                  .with("pass", pass_report.id),
              controller.events, write_permit_of(job)),
      timer(clock),
      fingerprint(!controller.spec.fingerprints
                      ? Fingerprint()
                      : [this, &keyed = controller.fingerprinter](
                            std::string_view text) { return keyed.of(primary.resource(), primary.key(), text, stop); }),
      report(pass_report),
      stop(job.stopping.get_token()),
      tracking_{*controller.hub, controller.bindings, job.dispatch.subject, *guard, *redactor, pass_report.reads} {
  guard->pin(primary.resource(), primary.key(), primary.record);
  accesses_.emplace_back(*this, primary.client, false, Key());
}

AccessState& PassState::act_as(const Key& service_account) {
  const Key account = primary.full_key({.kind = "ServiceAccount"}, service_account);
  if (account.name.empty() || account.str().find(':') != std::string::npos) {
    throw UsageError(format("\"{}\" is not the name of a ServiceAccount", account.str()));
  }
  const std::string user = "system:serviceaccount:" + account.namespace_ + ":" + account.name;
  return accesses_.emplace_back(*this, primary.client.as({.user = user}), true, account);
}

}  // namespace skeg::detail
