#include "soak/soak.hpp"

#include <algorithm>
#include <cstdio>
#include <thread>

#include <skeg/model/detail/format.hpp>

#include "soak/churn.hpp"
#include "soak/faults.hpp"
#include "soak/plants.hpp"
#include "soak/usage.hpp"
#include "support/system/scratch_folder.hpp"
#include "support/text/text.hpp"

namespace skeg::soak {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

/// Only a failing soak waits so long.
constexpr auto patience = 5min;

/// Kubernetes' garbage collector can miss a foreground deletion until it starts again (kubernetes/kubernetes#77081).
constexpr auto collector_patience = 2min;

bool waits_for_collector(const Problems& problems) {
  return std::ranges::any_of(problems, [](const auto& one) { return one.ends_with(R"(for ["foregroundDeletion"])"); });
}

long seconds_since(Clock::time_point start) { return (Clock::now() - start) / 1s; }

void fail_on(const Problems& problems) {
  if (problems.empty()) return;
  std::string message = std::to_string(problems.size()) + " problems";
  for (const std::string& problem : problems) message += "\n  " + problem;
  throw Error(message);
}

/// Looks until there is nothing to find. A look is dear, so the pauses grow.
void await_none(const std::function<Problems()>& look) {
  const Clock::time_point start = Clock::now();
  for (Clock::time_point told = start;;) {
    Problems problems;
    try {
      problems = look();
    } catch (const Error& error) {
      problems = {error.what()};
    }
    const bool crashed = std::ranges::any_of(problems, [](const auto& one) { return one.starts_with("crashed: "); });
    if (problems.empty() || crashed || Clock::now() - start > patience) return fail_on(problems);
    if (Clock::now() - told > 30s) {
      told = Clock::now();
      std::printf("        waiting on %zu, such as %s\n", problems.size(), problems.front().c_str());
    }
    std::this_thread::sleep_for(1s + (Clock::now() - start) / 20);
  }
}

class Soak {
 public:
  Soak(const Settings& settings, const std::vector<Workload>& workloads)
      : length_(settings.length),
        dice_(settings.seed),
        stage_(workloads, settings.programs, settings.logs),
        churn_(Api(Client(stage_.cluster().config(), {.timeout = 10s, .retries = 0, .on_warning = [](auto) {}})),
               workloads, dice_.split()),
        samples_(workloads.size()) {}

  void run() {
    await_none([&] { return stage_.problems(); });
    sample();
    say(detail::format("{} operators run, with {} replicas each", samples_.size(), Stage::replica_count));
    int round = 0;
    do {
      disturb(++round);
      settle(round);
    } while (Clock::now() - start_ < length_);
    fail_on(report());
    say(detail::format("every replica stopped cleanly, and the checks found all {} planted faults",
                       plant_faults(stage_)));
  }

 private:
  bool brief() const { return length_ == 0min; }

  void say(const std::string& line) const {
    const long seconds = seconds_since(start_);
    std::printf("%3ld:%02ld  %s\n", seconds / 60, seconds % 60, line.c_str());
  }

  void disturb(int round) {
    const std::jthread changes([this](const std::stop_token& stop) { churn_.run(stop); });
    for (const Fault& fault : faults_of_round(stage_, round, dice_)) {
      const Clock::time_point began = Clock::now();
      say(fault.name);
      fault.inflict();
      // Some faults follow each other closely, and some meet a system that has recovered.
      std::this_thread::sleep_until(began + 1s * static_cast<long>(brief() ? 1 : 2 + dice_.below(24)));
    }
  }

  // A later change or a new leader would mend a lost wake-up before the end, so every round is judged.
  void settle(int round) {
    const Clock::time_point began = Clock::now();
    bool has_restarted = false;
    await_none([&] {
      Problems problems = stage_.problems();
      if (Clock::now() - began > collector_patience && waits_for_collector(problems) && !has_restarted) {
        has_restarted = true;
        say("restart the controller manager, for " + detail::joined(problems, "; "));
        stage_.cluster().restart_controller_manager();
      }
      return problems;
    });
    const long took = seconds_since(began);
    const auto silence = brief() ? 5s : 15s;
    await_none([&] { return stage_.writes_during([&] { std::this_thread::sleep_for(silence); }); });
    std::size_t compared = 0;
    await_none([&] { return stage_.problems(&compared); });
    sample();
    say(detail::format("round {}: {} objects converged in {} s, and then nothing was written for {} s", round, compared,
                       took, silence.count()));
  }

  void sample() {
    const std::vector<Replica*> long_lived = stage_.replicas(0);
    for (std::size_t i = 0; i < long_lived.size(); ++i) samples_[i].push_back(usage_of(long_lived[i]->process().pid()));
  }

  Problems report() const {
    Problems problems;
    std::printf("\n%-18s %7s %7s | replica 0: %6s %14s %9s %11s\n", "operator", "changes", "failed", "passes",
                "memory, KiB", "threads", "descriptors");
    for (std::size_t i = 0; i < samples_.size(); ++i) {
      const std::string& program = stage_.workloads()[i].program;
      const Churn::Tally& tally = churn_.tally(program);
      const Trend trend(samples_[i]);
      std::printf("%-18s %7zu %7zu | %17ld %6ld > %5ld %4ld > %2ld %6ld > %2ld\n", program.c_str(), tally.made,
                  tally.failed, stage_.replicas(0)[i]->passes(), trend.early.memory_kib, trend.late.memory_kib,
                  trend.early.threads, trend.late.threads, trend.early.descriptors, trend.late.descriptors);
      for (std::string& problem : trend.problems(program)) problems.push_back(std::move(problem));
      if (tally.made == 0) problems.push_back("idle: no change for " + program + " was taken: " + tally.last_failure);
    }
    std::puts("\nmemory of replica 0 in KiB, at the start and after each round");
    for (std::size_t i = 0; i < samples_.size(); ++i) {
      std::printf("%-18s", stage_.workloads()[i].program.c_str());
      for (const Usage& usage : samples_[i]) std::printf(" %5ld", usage.memory_kib);
      std::puts(i + 1 == samples_.size() ? "\n" : "");
    }
    return problems;
  }

  const Clock::time_point start_ = Clock::now();
  const std::chrono::minutes length_;
  Dice dice_;
  Stage stage_;
  Churn churn_;
  /// Of each operator's long-lived replica, when all is settled.
  std::vector<std::vector<Usage>> samples_;
};

}  // namespace

void run_soak(const Settings& settings) {
  const detail::ScratchFolder buckets;
  std::filesystem::create_directory(buckets.path() / "buckets");
  std::vector<Workload> workloads = example_workloads(buckets.path() / "buckets");
  for (Workload& workload : shipped_workloads()) workloads.push_back(std::move(workload));
  for (const std::string& name : settings.only) {
    if (std::ranges::count(workloads, name, &Workload::program) == 0) throw UsageError("there is no operator " + name);
  }
  if (!settings.only.empty()) {
    std::erase_if(workloads, [&](const Workload& one) { return std::ranges::count(settings.only, one.program) == 0; });
  }
  Soak(settings, workloads).run();
}

}  // namespace skeg::soak
