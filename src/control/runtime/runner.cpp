#include "control/runtime/runner.hpp"

#include <algorithm>

#include "control/children/contributions.hpp"
#include "control/children/expiry.hpp"
#include "control/children/family.hpp"
#include "control/children/rules/refusals.hpp"
#include "control/children/target.hpp"
#include "control/pass/own_metadata.hpp"
#include "control/sources/live.hpp"
#include "control/sources/marks.hpp"
#include "control/status/status.hpp"
#include "support/exception_text.hpp"

namespace skeg::detail {
namespace {

using Result = PassReport::Result;
using State = StatusEdit::Progress::State;

Result result_of(const Outcome& outcome) {
  switch (outcome.kind()) {
    case Outcome::Kind::done:
      return Result::done;
    case Outcome::Kind::waiting:
      return Result::waiting;
    case Outcome::Kind::again:
      return Result::again;
    case Outcome::Kind::failed:
      break;
  }
  return Result::failed;
}

/// The object does not fit its C++ type, which no retry can mend.
class Unfit : public Error {
 public:
  using Error::Error;
};

class Runner {
 public:
  Runner(PassState& pass, const std::stop_token& expired)
      : pass_(pass),
        spec_(pass.spec),
        report_(pass.report),
        expired_(expired),
        client_(pass.redactor->watching(pass.guard->guarded())) {
    pass.gateways.push_back({.pass = pass, .client = client_.with_stop_token(expired)});
  }

  Ending run() {
    try {
      if (const std::optional<Outcome> outcome = act()) conclude(*outcome);
    } catch (...) {
      fail(pass_.redactor->clean(current_exception_text()));
    }
    try {
      if (has_status_to_store_) store_status(pass_, client_, original_status(), progress());
    } catch (...) {
      fail(pass_.redactor->clean(current_exception_text()));
    }
    return end();
  }

 private:
  enum class Duty { none, reconcile, hold, clean_up };

  /// Nothing if the object needs no pass after all.
  std::optional<Outcome> act() {
    confirm_lost_writes();
    if (pass_.dispatch.may_be_stale) pass_.record = or_current(pass_.refresh(client_));
    if (gone_) return std::nullopt;

    try {
      Duty duty = find_duty();
      if (duty == Duty::hold && spec_.may_have_children()) want_children_finalizer(pass_);
      if ((duty == Duty::reconcile || duty == Duty::hold) && prepare_object()) duty = gone_ ? Duty::none : find_duty();
      if (duty == Duty::none || duty == Duty::hold) return std::nullopt;
      if (duty == Duty::clean_up) return clean_up();
    } catch (const Unfit& unfit) {
      has_status_to_store_ = true;
      pass_.log.error("{}", unfit.what());
      pass_.send_event("InvalidObject", unfit.what(), {.warning = true, .action = "Decode"});
      return failed("InvalidObject", unfit.what());
    }
    return reconcile();
  }

  RecordPtr or_current(RecordPtr record) {
    gone_ = !record;
    return gone_ ? pass_.record : std::move(record);
  }

  // A write whose reply was lost may have landed, and this pass must not act as if it had not.
  void confirm_lost_writes() {
    for (std::vector<UnconfirmedWrite>& unconfirmed = pass_.memory().unconfirmed; !unconfirmed.empty();
         unconfirmed.pop_back()) {
      const auto& [resource, key] = unconfirmed.back();
      if (!pass_.hub.is_cached(resource, key.namespace_)) continue;
      try {
        if (key.name.empty()) {
          list_live(pass_.hub, client_, {.resource = resource, .namespace_ = key.namespace_});
        } else {
          read_live(pass_.hub, client_, resource, key);
        }
      } catch (const ApiError& error) {
        if (error.code() != 403 && !error.kind_missing()) throw;  // Asking again would block the object for good.
      }
      pass_.record = or_current(pass_.newest());
    }
  }

  bool is_in_selection() const {
    const Scope& scope = pass_.bindings.primary().source_for(pass_.key().namespace_).scope();
    return scope.selects(*pass_.record);
  }

  /// The object is decoded if users' code is to run. To `hold` it is only to put the finalizers back.
  Duty find_duty() {
    const bool deleting = pass_.record->deleting;
    const bool is_due =
        (deleting || spec_.cleans_up_deselected) && holds_our_finalizer(spec_, pass_.record->finalizers);
    if (deleting && !is_due) return Duty::none;
    // Outside the selection it may have been paused, or be another deployment's.
    const bool is_owed_cleanup = is_due && was_selected_here(pass_);
    bool selected = is_in_selection();
    if (selected || is_owed_cleanup) decode();
    if (deleting && is_owed_cleanup) return Duty::clean_up;
    selected = selected && (!spec_.predicate || spec_.predicate(object_->get()));
    if (selected) pass_.memory().noted_selection.reset();
    if (selected) return deleting ? Duty::clean_up : Duty::reconcile;
    pass_.memory().selection_stored = false;
    if (has_lost_finalizers(pass_)) return Duty::hold;
    if (deleting) pass_.log.info("its cleanup is left to the deployment in {}", selection_annotation(spec_.name));
    return is_owed_cleanup ? Duty::clean_up : Duty::none;
  }

  void decode() {
    object_.reset();
    Value object(spec_.kind->type);
    try {
      decode_record(*pass_.record, pass_.resource(), spec_.kind->type, object.get());
    } catch (const ParseError& error) {
      throw Unfit(error.what());
    }
    object_ = std::move(object);
    pass_.redactor->saw(*spec_.kind, pass_.record);
    report_.generation = pass_.record->generation;
    if (spec_.status.type != nullptr) pass_.status.emplace(*spec_.status.type, original_status());
  }

  const void* original_status() const {
    return object_ && spec_.status.type != nullptr ? spec_.status.of(object_->get()) : nullptr;
  }

  /// True if that changed it. The pass goes on with the patched object, so a new one costs one pass and not two.
  bool prepare_object() {
    for (const auto& [name, cleanup] : spec_.finalizers) {
      if (std::ranges::count(spec_.finalizers_not_added, name) == 0) pass_.own.finalizers.push_back(name);
    }
    if (pass_.own.finalizers.empty() &&
        !(spec_.has_selection() && holds_our_finalizer(spec_, pass_.record->finalizers))) {
      return false;
    }
    const RecordPtr before = pass_.record;
    pass_.record = or_current(store_own_metadata(pass_, client_));
    pass_.own.finalizers.clear();
    return gone_ || pass_.record->version != before->version;
  }

  Outcome invoke(const ErasedReconciler& function) try {
    return function(object_->get(), pass_.gateways.front());
  } catch (const ImmutableChange& error) {
    pass_.log.error("{}", error.what());
    return failed("ImmutableField", error.what());
  }

  Outcome call(const ErasedReconciler& function) {
    has_status_to_store_ = true;
    Outcome outcome = invoke(function);
    if (expired_.stop_requested()) throw Cancelled();
    if (const auto delay = outcome.retry_delay()) pass_.wake_at(pass_.now() + delay->value());
    return outcome;
  }

  Outcome reconcile() {
    Outcome outcome = call(spec_.reconcile);
    const bool is_whole = outcome.is_done() && !pass_.guard->has_failed();
    if (is_whole) {
      prune();
      withdraw_surplus_contributions(pass_);
      forget_unmentioned_jobs(pass_);
      std::erase_if(pass_.memory().applied,
                    [&](const auto& entry) { return !pass_.handled.kept.contains(entry.first); });
    }
    mend_marks(pass_.gateways.front(), [&]() -> AccessState& { return deleting_gateway(); }, is_whole);
    store_own_metadata(pass_, client_);
    return outcome;
  }

  void prune() {
    for (AccessState& gateway : pass_.gateways) {
      if (gateway.prunes) prune_children(gateway);
    }
  }

  /// Nothing once every finalizer is off, as the object is then no longer ours to report on.
  std::optional<Outcome> clean_up() {
    report_.cleanup = true;
    for (const auto& [name, cleanup] : spec_.finalizers) {
      if (!pass_.record->has_finalizer(name)) continue;
      Outcome outcome = call(cleanup);
      if (!outcome.is_done()) {
        store_own_metadata(pass_, client_);
        return outcome;
      }
      if (!pass_.guard->has_failed()) prune();
      remove_finalizer(pass_, client_, name);
    }
    if (const std::string name = children_finalizer(spec_.name); pass_.record->has_finalizer(name)) {
      has_status_to_store_ = true;
      if (const std::size_t remaining = remove_labelled_children(deleting_gateway()); remaining > 0) {
        return waiting("DeletingChildren", format("{} of its children still exist", remaining));
      }
      remove_finalizer(pass_, client_, name);
    }
    has_status_to_store_ = false;
    report_.result = Result::done;
    return std::nullopt;
  }

  AccessState& deleting_gateway() {
    const Key account = spec_.deleter ? spec_.deleter(object_->get()) : Key();
    return account.name.empty() ? pass_.gateways.front() : pass_.act_as(account);
  }

  void conclude(const Outcome& outcome) {
    report_.result = result_of(outcome);
    report_.reason = outcome.reason();
    report_.message = pass_.redactor->clean(outcome.message());
  }

  void fail(const std::string& what) {
    const bool timed_out = expired_.stop_requested();
    const bool first = report_.result != Result::threw && report_.result != Result::timed_out;
    if (first) {
      pass_.failure = std::current_exception();
      report_.result = timed_out ? Result::timed_out : Result::threw;
      report_.reason = timed_out ? "TimedOut" : "ReconcileError";
      report_.message = timed_out ? format("the pass took longer than {} s",
                                           std::chrono::duration<double>(spec_.timeout.value()).count())
                                  : what;
    }
    // A pass that was stopped, or whose object went, has not failed in any way that its user should hear of.
    const RecordPtr newest = pass_.newest();
    const bool deleted = !newest || (newest->deleting && !pass_.record->deleting);
    if (deleted || (pass_.stop.stop_requested() && !timed_out)) {
      has_status_to_store_ = false;
      return pass_.log.debug("the pass was cut short: {}", what);
    }
    pass_.log.error("{}", first ? report_.message : what);
  }

  StatusEdit::Progress progress() const {
    const State state = report_.result == Result::done     ? State::ready
                        : report_.result == Result::failed ? State::stalled
                                                           : State::reconciling;
    return {state, report_.reason, report_.message};
  }

  Ending end() {
    WriteGuard::Tally tally = pass_.guard->close();
    std::vector<UnconfirmedWrite>& unconfirmed = pass_.memory().unconfirmed;
    unconfirmed.insert(unconfirmed.end(), tally.unconfirmed.begin(), tally.unconfirmed.end());
    report_.writes = std::move(tally.writes);
    if (pass_.timer) report_.timer = *pass_.timer - pass_.now();

    Ending ending{.timer = pass_.timer};
    if (report_.result == Result::again) ending.kind = Ending::Kind::again;
    // With nothing stored, the next pass would see just what this one did: without backoff that is a hot loop.
    const bool spins = report_.result == Result::again && tally.landed == 0;
    if (report_.result == Result::threw || report_.result == Result::timed_out || spins || !unconfirmed.empty()) {
      ending.kind = Ending::Kind::threw;
    }
    return ending;
  }

  PassState& pass_;
  const ControllerSpec& spec_;
  PassReport& report_;
  std::stop_token expired_;
  Client client_;
  std::optional<Value> object_;
  bool gone_ = false;
  bool has_status_to_store_ = false;
};

}  // namespace

Ending run_pass(PassState& pass, const std::stop_token& expired) {
  const MaskedLogs masked([&pass](std::string text) { return pass.redactor->clean(std::move(text)); });
  return Runner(pass, expired).run();
}

}  // namespace skeg::detail
