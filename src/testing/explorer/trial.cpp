#include "testing/explorer/trial.hpp"

#include <algorithm>
#include <memory>
#include <optional>
#include <thread>
#include <utility>

#include <magic_enum/magic_enum.hpp>

#include <skeg/testing/relay.hpp>

#include "support/text/text.hpp"
#include "testing/explorer/faults/openings.hpp"
#include "testing/explorer/faults/person.hpp"
#include "testing/explorer/faults/saboteur.hpp"
#include "testing/manual_operator.hpp"

namespace skeg::detail {
namespace {

using namespace std::chrono_literals;
using Goal = std::function<bool(const Client&)>;

// Long enough to change a time that is kept in seconds.
constexpr auto pause_before_idle_passes = 2s;
constexpr auto poll_interval = 50ms;

/// Passes run one at a time, on caches that have caught up, so a scenario takes the same course in every run.
class Trial {
 public:
  Trial(const TrialSetting& setting, const Fault& fault, Duration head_start)
      : setting_(setting),
        options_(setting.options),
        fault_(fault),
        admin_(setting.admin.in(setting.cluster.make_namespace("explore"))),
        ledger_(std::make_shared<Ledger>(admin_, setting.other_admins)),
        user_(ledger_->client_of(Actor::scenario)),
        saboteur_(std::make_shared<Saboteur>(fault, ledger_)) {
    move_on(clock_, head_start);
    if (fault.kind == Fault::Kind::lagging_watch || fault.kind == Fault::Kind::expired_watch) {
      relay_.emplace(setting.cluster.config());
    }
  }

  TrialResult run() {
    try {
      if (options_.reset) options_.reset();
      start();
      for (; stage_ < setting_.scenario.size(); ++stage_) run_stage(setting_.scenario[stage_]);
    } catch (const UsageError&) {
      clean_up();
      throw;
    } catch (const std::exception& error) {
      result_.problem = stage_title(setting_.scenario, stage_) + ": " + error.what();
    } catch (...) {
      clean_up();
      throw;
    }
    clean_up();
    result_.fired = result_.fired || saboteur_->has_fired();
    return std::move(result_);
  }

 private:
  void start() {
    operator_.reset();
    const Client base = relay_ ? Client(relay_->config()).in(admin_.default_namespace()) : admin_;
    operator_.emplace(setting_.make_operator(), saboteur_->meddling(ledger_->recording(base, Actor::operator_)), admin_,
                      clock_, ManualOperator::Options{.timeout = options_.timeout});
  }

  void clean_up() {
    operator_.reset();
    relay_.reset();
    ledger_->remove_everything();
  }

  /// Whether this is the stage for a fault of this kind, which then counts as fired.
  bool fires(Fault::Kind kind) {
    if (fault_.kind != kind || fault_.stage != stage_) return false;
    note_fault();
    return true;
  }

  void note_fault() {
    result_.fired = true;
    result_.trace.push_back("  FAULT: " + fault_.words(setting_.scenario));
  }

  void run_stage(const testing::Stage& stage) {
    result_.trace.push_back(stage_title(setting_.scenario, stage_));
    saboteur_->begin_stage(stage_);
    renew_limits();
    const auto cached_before = operator_->cached_versions();

    if (relay_ && fault_.stage == stage_) {
      act_behind_the_watch(stage);
    } else if (fires(Fault::Kind::downtime)) {
      operator_.reset();
      act(stage);
      start();
    } else {
      act(stage);
    }
    const std::vector<LedgerObject> objects = settle(stage.until);
    result_.states.push_back(state_of(objects));

    StageActivity& activity = result_.activity.emplace_back(StageActivity{.writes = saboteur_->stage_writes()});
    for (const auto& [resource, versions] : operator_->cached_versions()) {
      const auto before = cached_before.find(resource);
      if (before != cached_before.end() && before->second != versions) activity.changed_caches.push_back(resource);
    }
    if (fault_.kind == Fault::Kind::none) {
      activity.openings = find_openings(*ledger_, take_census(objects, setting_.controlled), result_.states.back());
    }
    const bool restarts = fires(Fault::Kind::restart);
    if (restarts) start();
    expect_silence();
    // Start actions and idle passes may have changed the state.
    if (restarts) result_.states.back() = state_of(settle(stage.until));
    if (fault_.is_by_hand() && fires(fault_.kind)) strike_by_hand(stage);
  }

  void renew_limits() {
    deadline_ = now() + options_.timeout.value();
    passes_ = 0;
  }

  EndState state_of(std::vector<LedgerObject> objects) const {
    if (person_) person_->check_copies(objects);
    std::erase_if(objects, [](const LedgerObject& object) { return object.maker == Actor::person; });
    return end_state(objects, options_.outside ? options_.outside() : Json(), admin_.default_namespace(),
                     options_.ignore);
  }

  void strike_by_hand(const testing::Stage& stage) {
    renew_limits();
    person_.emplace(
        *ledger_, take_census(ledger_->read(), setting_.controlled),
        Person::Controls{.stop_operator = [this] { operator_.reset(); },
                         .start_operator = [this] { start(); },
                         .settle = [this] { settle({}); },
                         .trace = [this](const std::string& line) { result_.trace.push_back("  " + line); }});
    result_.fired = person_->strike(fault_);
    // Taken first without `until`, so that a report can say what differs if that does not hold.
    result_.aftermath = {stage_, person_->allowance(), state_of(ledger_->read())};
    result_.aftermath->state = state_of(settle(stage.until));
    expect_silence();
  }

  void act(const testing::Stage& stage) {
    const auto create = [&](std::size_t i) { user_.create(decode<Object>(stage.create[i].json)); };
    const bool reordered = fires(Fault::Kind::late_creation);
    for (std::size_t i = 0; i < stage.create.size(); ++i) {
      if (!reordered || i + 1 != fault_.number) create(i);
    }
    if (reordered) {
      settle({});
      create(fault_.number - 1);
    }
    if (stage.change) stage.change(user_);
  }

  void act_behind_the_watch(const testing::Stage& stage) {
    const std::string plural = fault_.target.substr(0, fault_.target.find('.'));
    const auto is_target = [plural](const testing::RelayedRequest& request) { return request.resource == plural; };
    const testing::Rule pause = relay_->pause_watches(is_target);
    lagging_ = plural;
    act(stage);
    settle({});
    lagging_.clear();

    bool fired = pause.wait(1, options_.timeout);
    if (fault_.kind == Fault::Kind::expired_watch) {
      const std::uint64_t lists = operator_->lists_begun();
      const std::size_t expired = relay_->fail_watches(is_target);
      const auto all_list_again = [&] { return operator_->lists_begun() >= lists + expired; };
      fired = fired && expired > 0 && testing::eventually(all_list_again, options_.timeout);
    }
    pause.release();
    if (fired) note_fault();
    deadline_ = now() + options_.timeout.value();
  }

  /// Returns once caches that show all that the server holds make no pass due, with the objects as they then are.
  std::vector<LedgerObject> settle(const Goal& until) {
    stir();
    while (true) {
      if (now() > deadline_)
        throw Error("it did not settle in time" + (until ? ", or `until` never held" : std::string()));
      const bool reached = holds(until);
      ledger_->take_written();
      operator_->catch_up([&](const Resource& resource) { return resource.plural != lagging_; });
      if (work()) continue;
      std::vector<LedgerObject> objects = ledger_->read();
      if (ledger_->collect_garbage(objects)) continue;
      if (reached) return objects;
      // Only in the user's own cluster is there anybody to wait for.
      if (options_.cluster == nullptr) throw Error("the operator is idle, but `until` does not hold" + until_error_);
      std::this_thread::sleep_for(poll_interval);
      move_on(clock_, poll_interval);
    }
  }

  bool holds(const Goal& until) {
    until_error_.clear();
    try {
      return !until || until(user_);
    } catch (const std::exception& error) {
      until_error_ = format(": {}", error.what());
      return false;
    }
  }

  /// Runs the passes that are due, or will be within the horizon. False if there are none.
  bool work() {
    const int passes_before = passes_;
    do {
      while (const auto writes = run_pass()) {
        if (!writes->empty()) stir();
      }
    } while (skip_to_next_timer());
    return passes_ > passes_before;
  }

  void stir() {
    horizon_ = clock_.instant + options_.horizon.value();
    stride_ = 1ms;
  }

  // The stride doubles while nothing is written, so that a fast poll does not cost thousands of passes.
  bool skip_to_next_timer() {
    const std::optional<Instant> due = operator_->next_deadline();
    if (!due || *due > horizon_) return false;
    move_on(clock_, std::max({*due, std::min(clock_.instant + stride_, horizon_), clock_.instant}) - clock_.instant);
    stride_ = std::min(stride_ * 2, options_.horizon.value());
    return true;
  }

  /// The writes of the pass that was due, if one was.
  std::optional<std::vector<std::string>> run_pass() {
    const std::set<std::string> written = ledger_->take_written();
    operator_->catch_up([&](const Resource& resource) {
      return resource.plural != lagging_ && written.contains(resource.full_name());
    });
    saboteur_->begin_pass([this] { operator_->cut_off(); });
    const std::optional<FinishedPass> pass = operator_->run_next();
    const Saboteur::PassWrites writes = saboteur_->end_pass();
    ledger_->rethrow_refusal();
    if (!pass) return std::nullopt;

    const PassReport& report = pass->report;
    const bool at_home = report.key.namespace_ == admin_.default_namespace();
    last_pass_ = report.resource->kind + " " + (at_home ? report.key.name : report.key.str());
    if (report.result != PassReport::Result::skipped || !writes.lines.empty()) {
      const std::string result = writes.crashed ? "crashed" : std::string(magic_enum::enum_name(report.result));
      result_.trace.push_back(format("  {}: {}{}", last_pass_, result,
                                     writes.crashed || report.message.empty() ? "" : " (" + report.message + ")"));
      for (const std::string& line : writes.lines) result_.trace.push_back("    " + line);
    }
    if (++passes_ > options_.max_passes || now() > deadline_) {
      throw Error(format("it never settles: after {} passes, {} is still being reconciled", passes_, last_pass_));
    }
    if (writes.crashed) start();
    return writes.lines;
  }

  void expect_silence() {
    result_.trace.emplace_back("  settled; every object gets one more pass");
    move_on(clock_, pause_before_idle_passes);
    operator_->wake_all();
    passes_ = 0;
    while (const auto writes = run_pass()) {
      if (writes->empty()) continue;
      throw Error(format("it does not fall silent: with nothing changed, one more pass of {} made \"{}\"", last_pass_,
                         joined(*writes)));
    }
  }

  const TrialSetting& setting_;
  const testing::ExploreOptions& options_;
  const Fault& fault_;
  Client admin_;
  std::shared_ptr<Ledger> ledger_;
  Client user_;
  std::shared_ptr<Saboteur> saboteur_;
  TestTime clock_ = test_time();
  std::optional<testing::Relay> relay_;
  std::optional<ManualOperator> operator_;
  std::optional<Person> person_;
  TrialResult result_;

  std::size_t stage_ = 0;
  Instant deadline_{};  // On the real clock.
  Instant horizon_{};   // On the test clock.
  std::chrono::nanoseconds stride_{};
  int passes_ = 0;
  std::string lagging_;  // The plural whose watches are paused.
  std::string last_pass_;
  std::string until_error_;
};

}  // namespace

TrialResult run_trial(const TrialSetting& setting, const Fault& fault, Duration head_start) {
  return Trial(setting, fault, head_start).run();
}

}  // namespace skeg::detail
