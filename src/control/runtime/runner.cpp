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
#include "support/masked_logs.hpp"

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
  Runner(const ControllerContext& controller, const Job& job, const Clock& clock, PassReport& report)
      : controller_(controller), job_(job), report_(report), pass_(controller, job, clock, report) {}

  PassResult run() {
    const MaskedLogs masked([this](std::string text) { return notices_.masked(std::move(text)); });
    notices_.log().debug("starting, because {}", report_.cause);
    try {
      if (const std::optional<Outcome> outcome = act()) conclude(*outcome);
    } catch (...) {
      fail(notices_.masked(current_exception_text()));
    }
    try {
      if (has_status_to_store_) store_status(primary_, client_, status_change(), *pass_.redactor);
    } catch (...) {
      fail(notices_.masked(current_exception_text()));
    }
    return {end(), failure_};
  }

 private:
  enum class Duty { none, reconcile, hold, clean_up };

  /// Nothing if the object needs no pass after all.
  std::optional<Outcome> act() {
    confirm_lost_writes();
    if (job_.dispatch.may_be_stale) primary_.record = or_current(primary_.refresh(client_));
    if (gone_) return std::nullopt;

    try {
      Duty duty = find_duty();
      if (duty == Duty::hold && spec_.may_have_children()) want_children_finalizer(primary_);
      if ((duty == Duty::reconcile || duty == Duty::hold) && prepare_object()) duty = gone_ ? Duty::none : find_duty();
      if (duty == Duty::none || duty == Duty::hold) return std::nullopt;
      if (duty == Duty::clean_up) return clean_up();
    } catch (const Unfit& unfit) {
      has_status_to_store_ = true;
      notices_.log().error("{}", unfit.what());
      notices_.send_event("InvalidObject", unfit.what(), {.warning = true, .action = "Decode"});
      return failed("InvalidObject", unfit.what());
    }
    return reconcile();
  }

  RecordPtr or_current(RecordPtr record) {
    gone_ = !record;
    return gone_ ? primary_.record : std::move(record);
  }

  // A write whose reply was lost may have landed, and this pass must not act as if it had not.
  void confirm_lost_writes() {
    for (UnconfirmedWrites& writes = primary_.memory().unconfirmed; !writes.empty(); writes.confirm_next()) {
      const auto& [resource, key] = writes.next();
      if (!controller_.hub->is_cached(resource, key.namespace_)) continue;
      try {
        if (key.name.empty()) {
          list_live(*controller_.hub, client_, {.resource = resource, .namespace_ = key.namespace_});
        } else {
          read_live(*controller_.hub, client_, resource, key);
        }
      } catch (const ApiError& error) {
        if (error.code() != 403 && !error.kind_missing()) throw;  // Asking again would block the object for good.
      }
      primary_.record = or_current(primary_.newest());
    }
  }

  bool is_in_selection() const {
    const Scope& scope = controller_.bindings.primary().source_for(primary_.key().namespace_).scope();
    return scope.selects(*primary_.record);
  }

  /// The object is decoded if users' code is to run. To `hold` it is only to put the finalizers back.
  Duty find_duty() {
    const bool deleting = primary_.record->deleting;
    const bool is_due =
        (deleting || spec_.cleans_up_deselected) && holds_our_finalizer(spec_, primary_.record->finalizers);
    if (deleting && !is_due) return Duty::none;
    // Outside the selection it may have been paused, or be another deployment's.
    const bool is_owed_cleanup = is_due && was_selected_here(primary_);
    bool selected = is_in_selection();
    if (selected || is_owed_cleanup) decode();
    if (deleting && is_owed_cleanup) return Duty::clean_up;
    selected = selected && (!spec_.predicate || spec_.predicate(object_->get()));
    if (selected) primary_.memory().noted_selection.reset();
    if (selected) return deleting ? Duty::clean_up : Duty::reconcile;
    primary_.memory().selection_stored = false;
    if (has_lost_finalizers(primary_)) return Duty::hold;
    if (deleting) notices_.log().info("its cleanup is left to the deployment in {}", selection_annotation(spec_.name));
    return is_owed_cleanup ? Duty::clean_up : Duty::none;
  }

  void decode() {
    object_.reset();
    Value object(spec_.kind->type);
    try {
      decode_record(*primary_.record, primary_.resource(), spec_.kind->type, object.get());
    } catch (const ParseError& error) {
      throw Unfit(error.what());
    }
    object_ = std::move(object);
    pass_.redactor->saw(*spec_.kind, primary_.record);
    report_.generation = primary_.record->generation;
    if (spec_.status.type != nullptr) pass_.status.emplace(*spec_.status.type, original_status());
  }

  const void* original_status() const {
    return object_ && spec_.status.type != nullptr ? spec_.status.of(object_->get()) : nullptr;
  }

  /// True if that changed it. The pass goes on with the patched object, so a new one costs one pass and not two.
  bool prepare_object() {
    for (const auto& [name, cleanup] : spec_.finalizers) {
      if (std::ranges::count(spec_.finalizers_not_added, name) == 0) primary_.own.finalizers.push_back(name);
    }
    if (primary_.own.finalizers.empty() &&
        !(spec_.has_selection() && holds_our_finalizer(spec_, primary_.record->finalizers))) {
      return false;
    }
    const RecordPtr before = primary_.record;
    primary_.record = or_current(store_own_metadata(primary_, client_));
    primary_.own.finalizers.clear();
    return gone_ || primary_.record->version != before->version;
  }

  Outcome invoke(const ErasedReconciler& function) try {
    return function(object_->get(), pass_.own());
  } catch (const ImmutableChange& error) {
    notices_.log().error("{}", error.what());
    return failed("ImmutableField", error.what());
  }

  Outcome call(const ErasedReconciler& function) {
    has_status_to_store_ = true;
    Outcome outcome = invoke(function);
    if (job_.expired.stop_requested()) throw Cancelled();
    if (const auto delay = outcome.retry_delay()) pass_.timer.wake_at(pass_.timer.now() + delay->value());
    return outcome;
  }

  Outcome reconcile() {
    Outcome outcome = call(spec_.reconcile);
    const bool is_whole = outcome.is_done() && !pass_.guard->has_failed();
    if (is_whole) {
      prune();
      const Handled& handled = pass_.own().writing.handled;
      withdraw_surplus_contributions(handled, primary_.memory());
      forget_unmentioned_jobs(primary_, handled.kept);
      std::erase_if(primary_.memory().applied, [&](const auto& entry) { return !handled.kept.contains(entry.first); });
    }
    mend_marks(pass_.own().writing, [&]() -> const Writing& { return deleter(); }, is_whole);
    store_own_metadata(primary_, client_);
    return outcome;
  }

  void prune() {
    for (const AccessState& access : pass_.accesses()) {
      if (access.prunes) prune_children(access.writing);
    }
  }

  /// Nothing once every finalizer is off, as the object is then no longer ours to report on.
  std::optional<Outcome> clean_up() {
    report_.cleanup = primary_.is_cleaning_up = true;
    for (const auto& [name, cleanup] : spec_.finalizers) {
      if (!primary_.record->has_finalizer(name)) continue;
      Outcome outcome = call(cleanup);
      if (!outcome.is_done()) {
        store_own_metadata(primary_, client_);
        return outcome;
      }
      if (!pass_.guard->has_failed()) prune();
      remove_finalizer(primary_, client_, name);
    }
    if (const std::string name = children_finalizer(spec_.name); primary_.record->has_finalizer(name)) {
      has_status_to_store_ = true;
      if (const std::size_t remaining = remove_labelled_children(deleter()); remaining > 0) {
        return waiting("DeletingChildren", format("{} of its children still exist", remaining));
      }
      remove_finalizer(primary_, client_, name);
    }
    has_status_to_store_ = false;
    report_.result = Result::done;
    return std::nullopt;
  }

  const Writing& deleter() {
    const Key account = spec_.deleter ? spec_.deleter(object_->get()) : Key();
    return (account.name.empty() ? pass_.own() : pass_.act_as(account)).writing;
  }

  void conclude(const Outcome& outcome) {
    report_.result = result_of(outcome);
    report_.reason = outcome.reason();
    report_.message = notices_.masked(outcome.message());
  }

  void fail(const std::string& what) {
    const bool timed_out = job_.expired.stop_requested();
    const bool first = report_.result != Result::threw && report_.result != Result::timed_out;
    if (first) {
      failure_ = std::current_exception();
      report_.result = timed_out ? Result::timed_out : Result::threw;
      report_.reason = timed_out ? "TimedOut" : "ReconcileError";
      report_.message = timed_out ? format("the pass took longer than {} s",
                                           std::chrono::duration<double>(spec_.timeout.value()).count())
                                  : what;
    }
    // A pass that was stopped, or whose object went, has not failed in any way that its user should hear of.
    const RecordPtr newest = primary_.newest();
    const bool deleted = !newest || (newest->deleting && !primary_.record->deleting);
    if (deleted || (pass_.stop.stop_requested() && !timed_out)) {
      has_status_to_store_ = false;
      return notices_.log().debug("the pass was cut short: {}", what);
    }
    notices_.log().error("{}", first ? report_.message : what);
  }

  StatusChange status_change() const {
    const State state = report_.result == Result::done     ? State::ready
                        : report_.result == Result::failed ? State::stalled
                                                           : State::reconciling;
    return {.original = original_status(),
            .edited = pass_.status ? pass_.status->get() : nullptr,
            .progress = {state, report_.reason, report_.message},
            .time = report_.started};
  }

  Ending end() {
    WriteGuard::Tally tally = pass_.guard->close();
    UnconfirmedWrites& unconfirmed = primary_.memory().unconfirmed;
    for (UnconfirmedWrite& write : tally.unconfirmed) unconfirmed.add(std::move(write));
    report_.writes = std::move(tally.writes);
    if (const auto& due = pass_.timer.due()) report_.timer = *due - pass_.timer.now();

    Ending ending{.timer = pass_.timer.due()};
    if (report_.result == Result::again) ending.kind = Ending::Kind::again;
    // With nothing stored, the next pass would see just what this one did: without backoff that is a hot loop.
    const bool spins = report_.result == Result::again && tally.landed == 0;
    if (report_.result == Result::threw || report_.result == Result::timed_out || spins || !unconfirmed.empty()) {
      ending.kind = Ending::Kind::threw;
    }
    return ending;
  }

  const ControllerContext& controller_;
  const Job& job_;
  PassReport& report_;
  PassState pass_;
  const ControllerSpec& spec_ = controller_.spec;
  Primary& primary_ = pass_.primary;
  const Notices& notices_ = pass_.notices;
  const Client& client_ = pass_.lasting_client;
  std::exception_ptr failure_;
  std::optional<Value> object_;
  bool gone_ = false;
  bool has_status_to_store_ = false;
};

}  // namespace

PassResult run_pass(const ControllerContext& controller, const Job& job, const Clock& clock, PassReport& report) {
  return Runner(controller, job, clock, report).run();
}

}  // namespace skeg::detail
