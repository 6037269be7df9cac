// When passes start: after an edit, after a change that many read, and across replicas.

#include <list>
#include <map>
#include <sstream>
#include <thread>

#include "program.hpp"
#include "sections.hpp"
#include "stage.hpp"
#include "support/text/text.hpp"

namespace skeg::bench {
namespace {

using namespace std::chrono_literals;

std::int64_t wall_nanoseconds() {
  return std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
}

/// A namespace of Widgets, and the ConfigMap "shared". An edit sets a message to the time at which it was sent.
class Crowd {
 public:
  Crowd(const Stage& stage, int count) : stage_(stage), count_(count), home_(stage.cluster().make_namespace("crowd")) {
    progress(detail::format("loading {} Widgets", counted(count)));
    stage.create(count, [&](int number) { return widget(home_, number); });
    stage.client().request({.method = "POST",
                            .path = config_maps(),
                            .body = R"({"metadata": {"name": "shared"}, "data": {"message": "0"}})"});
  }

  int size() const { return count_; }
  const std::string& home() const { return home_; }

  /// An operator that prints the start of each pass and then waits.
  Program start(Side side, const std::string& wait, const std::vector<std::string>& flags = {}) const {
    if (side == Side::client_go) return {{"bench-peer", "passes", home_, wait}, stage_.cluster().kubeconfig()};
    std::vector<std::string> argv = operator_command("bench-operator", home_);
    argv.push_back("--wait=" + wait);
    argv.insert(argv.end(), flags.begin(), flags.end());
    return {argv, stage_.cluster().kubeconfig()};
  }

  std::int64_t edit(int number) const {
    const Specimen object = widget(home_, number);
    return stamp(object.collection + "/" + object.name, "spec");
  }

  std::int64_t edit_shared() const { return stamp(config_maps() + "/shared", "data"); }

 private:
  std::string config_maps() const { return "/api/v1/namespaces/" + home_ + "/configmaps"; }

  std::int64_t stamp(const std::string& path, const char* field) const {
    const std::int64_t time = wall_nanoseconds();
    stage_.merge(path, detail::format(R"({{"{}": {{"message": "{}"}}}})", field, time));
    return time;
  }

  const Stage& stage_;
  int count_;
  std::string home_;
};

/// For each pass so far that saw an edit sent at `since` or later: when that was sent, and when the pass started.
std::multimap<std::int64_t, std::int64_t> passes_since(const Program& program, std::int64_t since) {
  std::multimap<std::int64_t, std::int64_t> passes;
  std::istringstream lines(program.process().output());
  for (std::string line; std::getline(lines, line) && !lines.eof();) {
    char* message = nullptr;
    const std::int64_t started = std::strtoll(line.c_str(), &message, 10);
    if (const std::int64_t sent = std::strtoll(message, nullptr, 10); sent >= since) passes.emplace(sent, started);
  }
  return passes;
}

void await_first_passes(const Program& program, const Crowd& crowd) {
  program.await("see every Widget", [&] { return std::ssize(passes_since(program, 0)) >= crowd.size(); });
  program.await_idle(100ms);
}

double p99_milliseconds(const Program& program, const std::vector<std::int64_t>& edits) {
  std::multimap<std::int64_t, std::int64_t> passes;
  program.await("see every edit", [&] {
    passes = passes_since(program, edits.front());
    return std::ranges::all_of(edits, [&](std::int64_t sent) { return passes.contains(sent); });
  });
  Samples delays;
  for (const std::int64_t sent : edits) delays.push_back(static_cast<double>(passes.lower_bound(sent)->second - sent));
  return percentile(delays, 0.99) / 1e6;
}

/// The server's pauses make most of the tail, so both sides watch the same edits. It tells the older watch first.
std::pair<double, double> idle_latency(const Crowd& crowd, int round) {
  std::map<Side, Program> programs;
  in_turn(round, [&](Side side) {
    await_first_passes(programs.emplace(side, crowd.start(side, "0s")).first->second, crowd);
    return side;
  });
  std::vector<std::int64_t> edits;
  for (int number = 0; number < crowd.size(); ++number) {
    std::this_thread::sleep_for(2ms);
    edits.push_back(crowd.edit(number));
  }
  return {p99_milliseconds(programs.at(Side::client_go), edits), p99_milliseconds(programs.at(Side::skeg), edits)};
}

double busy_latency(const Crowd& crowd, Side side) {
  const Program program = crowd.start(side, "4ms");
  program.await_line(" is running");
  std::vector<std::int64_t> edits;
  for (int number = 0; number < crowd.size(); number += 50) edits.push_back(crowd.edit(number));
  const bool is_quick_try = crowd.size() < 5'000;
  if (std::ssize(passes_since(program, 0)) >= crowd.size() && !is_quick_try) {
    throw Error("the queue ran dry before the last edit");
  }
  return p99_milliseconds(program, edits);
}

/// Edits the shared ConfigMap, and gives the seconds until the last Widget's pass has started with it.
double spread(const Crowd& crowd, const std::list<Program>& replicas) {
  const std::int64_t sent = crowd.edit_shared();
  std::int64_t last = 0;
  replicas.front().await("see the shared edit for every Widget", [&] {
    int seen = 0;
    for (const Program& replica : replicas) {
      for (const auto& [edit, started] : passes_since(replica, sent)) {
        last = std::max(last, started);
        ++seen;
      }
    }
    return seen >= crowd.size();
  });
  return static_cast<double>(last - sent) / 1e9;
}

/// Whether the shards' Leases are spread evenly over this many replicas.
bool is_balanced(const Stage& stage, const Crowd& crowd, int shards, int replicas) {
  const Client& client = stage.client();
  std::map<std::string, int> held;
  for (const Object& lease : client.in(crowd.home()).of(client.resolve("coordination.k8s.io/v1", "Lease")).list()) {
    if (lease.metadata.name.find(".shard-") == std::string::npos) continue;
    ++held[lease.fields.at("spec").value("holderIdentity", "")];
  }
  const auto has_share = [&](const auto& holder) { return holder.second == shards / replicas; };
  return !held.contains("") && std::ssize(held) == replicas && std::ranges::all_of(held, has_share);
}

}  // namespace

Rows compare_latency(const Settings& settings) {
  const Stage stage;
  const Crowd calm(stage, settings.scaled(1'000));
  const Crowd queued(stage, settings.scaled(10'000));
  const std::string work = "From an edit to its pass, p99";
  Row idle{.work = work, .unit = "ms", .target = {"no longer", 1}, .charted = true};
  Row busy{
      .work = work + ", " + counted(queued.size()) + " queued", .unit = "ms", .target = idle.target, .charted = true};
  for (int round = 0; round < 2 * settings.rounds; ++round) {  // Each side is told first as often as the other.
    const auto delays = idle_latency(calm, round);
    idle.add(delays.first, delays.second);
  }
  for (int round = 0; round < settings.slow_rounds(); ++round) {
    const auto delays = in_turn(round, [&](Side side) { return busy_latency(queued, side); });
    busy.add(delays.first, delays.second);
  }
  return {idle, busy};
}

Rows grow_fan_out(const Settings& settings) {
  const Stage stage;
  const int count = settings.scaled(1'000);
  const std::string readers =
      detail::format("One ConfigMap read by {}, then by {} passes: ", counted(count), counted(10 * count));
  Row memory{.work = readers + "peak memory", .unit = "MiB", .target = {"at most 10", 10}};
  Row cpu{.work = readers + "CPU for a change", .unit = "ms", .target = memory.target};
  std::map<int, Crowd> crowds;
  for (const int size : {count, 10 * count}) crowds.try_emplace(size, stage, size);
  for (int round = 0; round < settings.rounds; ++round) {
    const auto [small, large] = at_both_sizes(round, count, [&](int size) {
      const Crowd& crowd = crowds.at(size);
      std::list<Program> alone;
      const Program& program = alone.emplace_back(crowd.start(Side::skeg, "0s", {"--shared=shared"}));
      await_first_passes(program, crowd);
      const double before = program.cpu_seconds();
      spread(crowd, alone);
      return std::pair(program.peak_mib(), 1000 * (program.cpu_seconds() - before));
    });
    memory.add(small.first, large.first);
    cpu.add(small.second, large.second);
  }
  return {memory, cpu};
}

Rows grow_replicas(const Settings& settings) {
  constexpr int shards = 16;
  const Stage stage;
  const Crowd crowd(stage, settings.scaled(2'000));
  const std::vector<std::string> flags{"--shared=shared", "--namespace=" + crowd.home(),
                                       "--shards=" + std::to_string(shards)};
  std::list<Program> replicas;
  Samples alone;
  Rows rows;
  for (const int count : {1, 2, 4}) {
    while (std::ssize(replicas) < count) replicas.push_back(crowd.start(Side::skeg, "20ms", flags));
    replicas.back().await(
        "get its share of the shards", [&] { return is_balanced(stage, crowd, shards, count); }, 500ms);
    spread(crowd, replicas);  // Ends only when every shard is being worked on.
    for (const Program& replica : replicas) replica.await_idle();
    const Samples rate{crowd.size() / spread(crowd, replicas)};
    if (count == 1) {
      alone = rate;
    } else {
      rows.push_back({.work = detail::format("From 1 to {} sharded replicas, 20 ms a pass: passes a second", count),
                      .base = alone,
                      .measured = rate});
    }
  }
  return rows;
}

}  // namespace skeg::bench
