#include "plans/controller/run/progress.hpp"

#include <algorithm>
#include <map>

#include <skeg/client/errors.hpp>
#include <skeg/control/access.hpp>

#include "tenancy/memory.hpp"
#include "tenancy/stored_size.hpp"

namespace skeg::plans {
namespace {

/// One entry for each of `wanted`: the first unused one of its name, or a new one.
template <class Entry, class Wanted, class Name>
void align_entries(std::vector<Entry>& entries, const std::vector<Wanted>& wanted, Name name_of,
                   const std::string& initial) {
  std::multimap<std::string, Entry> unused;
  for (Entry& entry : entries) unused.emplace(entry.name, entry);
  entries.clear();
  for (const Wanted& item : wanted) {
    const std::string& name = std::invoke(name_of, item);
    const auto found = unused.lower_bound(name);
    const bool known = found != unused.end() && found->first == name;
    entries.push_back(known ? std::move(unused.extract(found).mapped()) : Entry{.name = name, .status = initial});
  }
}

template <class Entry>
bool all_complete(const std::vector<Entry>& entries) {
  return std::ranges::all_of(entries, [](const Entry& entry) { return entry.status == state::complete; });
}

/// A status can hold only UTF-8, and a package must not be able to make it too large to store.
std::string storable(const std::string& message) { return tenancy::shortened(message, longest_step_message); }

class Walker {
 public:
  explicit Walker(const RunTask& run) : run_(run) {}

  WalkResult walk_plan(const Plan& plan, PlanStatus& status) {
    status.status = state::in_progress;
    status.message.clear();
    place_.plan = status.name;
    walk_members(plan.strategy, status.phases, [&](std::size_t i) { walk_phase(plan.phases[i], status.phases[i]); });
    if (result_.fatal) status.status = state::fatal_error;
    return result_;
  }

 private:
  bool stopped() const { return result_.finished_task || result_.fatal; }

  template <class Entry, class Visit>
  void walk_members(const std::string& strategy, std::vector<Entry>& members, Visit visit) {
    for (std::size_t i = 0; i < members.size() && !stopped(); ++i) {
      if (members[i].status == state::complete) continue;
      members[i].status = state::in_progress;
      visit(i);
      if (result_.fatal) members[i].status = state::fatal_error;
      if (strategy == "serial" && members[i].status != state::complete) return;
    }
  }

  void walk_phase(const Phase& phase, PhaseStatus& status) {
    place_.phase = phase.name;
    walk_members(phase.strategy, status.steps, [&](std::size_t i) { walk_step(phase.steps[i], status.steps[i]); });
    if (all_complete(status.steps)) status.status = state::complete;
  }

  void walk_step(const Step& step, StepStatus& status) {
    place_.step = step.name;
    status.message.clear();
    align_entries(status.tasks, step.tasks, std::identity(), state::pending);
    for (TaskStatus& task : status.tasks) {
      if (task.status != state::complete && !stopped()) run_one(task, status);
    }
    if (!all_complete(status.tasks)) return;
    status.status = state::complete;
    status.tasks.clear();
  }

  void run_one(TaskStatus& task, StepStatus& step) {
    place_.task = task.name;
    try {
      const Waiting waiting = run_(place_, task.status == state::in_progress);
      task.status = waiting ? state::in_progress : state::complete;
      result_.finished_task = !waiting;
      if (waiting && step.message.empty()) step.message = storable(*waiting);
    } catch (const FatalError& error) {
      task.status = state::fatal_error;
      step.message = storable("A fatal error when executing task " + place_.str() + ". " + error.what());
      result_.fatal.emplace(error.reason(), step.message);
    } catch (const tenancy::Postponed& postponed) {
      step.message = postponed.what();
      throw;
    } catch (const NotReady& error) {
      if (!error.is_loading()) step.message = storable(error.what());
      throw;
    } catch (const Cancelled&) {
      throw;
    } catch (const Error& error) {
      result_.must_retry = true;
      if (step.status == state::error) return;
      step.status = state::error;
      step.message =
          storable("A transient error when executing task " + place_.str() + ". Will retry. " + error.what());
    }
  }

  const RunTask& run_;
  Place place_;
  WalkResult result_;
};

}  // namespace

void align(PlanStatus& status, const Plan& plan, const std::string& initial) {
  align_entries(status.phases, plan.phases, &Phase::name, initial);
  for (std::size_t i = 0; i < plan.phases.size(); ++i) {
    align_entries(status.phases[i].steps, plan.phases[i].steps, &Step::name, initial);
  }
}

WalkResult walk(const Plan& plan, PlanStatus& status, const RunTask& run) {
  align(status, plan, state::pending);
  return Walker(run).walk_plan(plan, status);
}

bool all_phases_complete(const PlanStatus& status) { return all_complete(status.phases); }

void abort_plan(PlanStatus& status, const std::string& message) {
  const auto abort = [](std::string& member) {
    if (member == state::in_progress || member == state::error) member = state::fatal_error;
  };
  status.status = state::fatal_error;
  status.message = storable(message);
  for (PhaseStatus& phase : status.phases) {
    abort(phase.status);
    for (StepStatus& step : phase.steps) abort(step.status);
  }
}

void add_remark(PlanStatus& status, const Place& place, const std::string& remark) {
  for (PhaseStatus& phase : status.phases) {
    for (StepStatus& step : phase.steps) {
      if (phase.name == place.phase && step.name == place.step && step.message.empty()) step.message = storable(remark);
    }
  }
}

std::string leading_message(const PlanStatus& status) {
  if (!status.message.empty()) return status.message;
  for (const char* wanted : {state::fatal_error, state::error, state::in_progress}) {
    for (const PhaseStatus& phase : status.phases) {
      for (const StepStatus& step : phase.steps) {
        if (step.status == wanted && !step.message.empty()) return step.message;
      }
    }
  }
  return "";
}

}  // namespace skeg::plans
