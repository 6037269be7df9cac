// What widget-operator costs.

#include <atomic>
#include <csignal>

#include <skeg/cache/watcher.hpp>
#include <skeg/model/json_fields.hpp>

#include "measure/readings.hpp"
#include "program.hpp"
#include "sections.hpp"
#include "stage.hpp"
#include "support/text/text.hpp"

namespace skeg::bench {
namespace {

struct OperatorCost {
  double cpu_seconds = 0;
  double peak_mib = 0;
  double passes = 0;
  double writes = 0;
};

/// One side's operator, for the Widgets of one namespace.
class WidgetRun {
 public:
  WidgetRun(const Stage& stage, Side side, std::string namespace_name)
      : stage_(stage),
        side_(side),
        namespace_(std::move(namespace_name)),
        writes_before_(stage.operator_writes()),
        program_(side == Side::skeg ? operator_command("widget-operator", namespace_)
                                    : std::vector<std::string>{"bench-peer", "widgets", namespace_},
                 stage.cluster().kubeconfig()) {
    program_.await_line(" is running");
  }

  const Program& program() const { return program_; }

  /// Creates Widgets, and waits until all are ready.
  void serve(int count) const {
    std::atomic<int> ready = 0;
    const auto is_ready = [](const Object* object) {
      return object != nullptr && value_at(object->fields, "status.ready") == true &&
             integer_at(object->fields, "status.observedGeneration") == object->metadata.generation;
    };
    const Watcher<> widgets(client_of("skeg.example/v1", "Widget"),
                            {.on_change = [&](const Object* before, const Object* after) {
                              if (is_ready(after) && !is_ready(before)) ++ready;
                            }});
    widgets.wait_until_synced();
    stage_.create(count, [&](int number) { return widget(namespace_, number); });
    program_.await("make every Widget ready", [&] { return ready == count; });
  }

  /// Deletes them and then their children, as the garbage collector would.
  void clear(int count) const {
    stage_.remove(count, [&](int number) { return widget(namespace_, number); });
    stage_.remove(count, [&](int number) {
      return Specimen{"/api/v1/namespaces/" + namespace_ + "/configmaps", widget(namespace_, number).name};
    });
  }

  /// Once it has come to rest, and has done its work for `count` Widgets. The peer ends with this call.
  OperatorCost cost(int count) const {
    program_.await_idle();
    const OperatorCost cost{program_.cpu_seconds(), program_.peak_mib(), passes(),
                            stage_.operator_writes() - writes_before_};
    int children = 0;
    for (const Object& child : client_of("v1", "ConfigMap").list()) {
      const bool holds_both =
          text_at(child.fields, "data.replicas") == "3" && !text_at(child.fields, "data.message").empty();
      if (holds_both && child.metadata.ownerReferences.size() == 1) ++children;
    }
    if (children != count || cost.passes < count) {
      throw Error(detail::format("{} Widgets got {} passes and {} ConfigMaps", count, cost.passes, children));
    }
    return cost;
  }

 private:
  Client client_of(std::string_view api_version, std::string_view kind) const {
    return stage_.client().in(namespace_).of(stage_.client().resolve(api_version, kind));
  }

  double passes() const {
    if (side_ == Side::client_go) {
      program_.process().signal(SIGTERM);
      return std::stod(program_.await_line("PASSES "));
    }
    const Client listener(Config{.server = program_.await_line("serving metrics at ")});
    return measure::sum_of(listener.request({.path = "/metrics"}), "controller_runtime_reconcile_total");
  }

  const Stage& stage_;
  Side side_;
  std::string namespace_;
  double writes_before_;
  Program program_;
};

OperatorCost serve_new_widgets(const Stage& stage, Side side, const std::string& namespace_, int count) {
  const WidgetRun run(stage, side, namespace_);
  run.serve(count);
  const OperatorCost cost = run.cost(count);
  if (cost.writes < 2 * count) throw Error(detail::format("the server's metrics show only {} writes", cost.writes));
  return cost;
}

}  // namespace

Rows compare_operators(const Settings& settings) {
  const Stage stage;
  const int count = settings.scaled(2'000);
  const std::string widgets = counted(count) + " new Widgets: ";
  Row cpu{.work = widgets + "CPU", .unit = "s", .target = {"at most 0.6", 0.6}, .charted = true};
  Row memory{.work = widgets + "peak memory", .unit = "MiB", .target = {"at most 1/2", 0.5}, .charted = true};
  Row passes{.work = widgets + "passes for each", .target = {.text = "1", .value = 1}};
  Row writes{.work = widgets + "writes for each", .target = {.text = "2", .value = 2}};
  Row restart{.work = "A restart over those Widgets: writes", .target = {.text = "0", .value = 0}};
  Row idle{
      .work = "An idle operator: resident memory", .unit = "MiB", .target = {.text = "at most 12 MiB", .value = 12}};
  Row idle_peak{.work = "An idle operator: peak memory, at its start", .unit = "MiB"};
  for (int round = 0; round < settings.rounds; ++round) {
    const auto [their_idle, our_idle] = in_turn(round, [&](Side side) {
      const WidgetRun run(stage, side, stage.cluster().make_namespace("idle"));
      run.program().await_idle(std::chrono::seconds{1});
      return std::pair(run.program().resident_mib(), run.program().peak_mib());
    });
    idle.add(their_idle.first, our_idle.first);
    idle_peak.add(their_idle.second, our_idle.second);
    progress(detail::format("serving {} Widgets, round {}", counted(count), round + 1));
    const auto [theirs, ours] = in_turn(round, [&](Side side) {
      const std::string home = stage.cluster().make_namespace("widgets");
      const OperatorCost first = serve_new_widgets(stage, side, home, count);
      return std::pair(first, WidgetRun(stage, side, home).cost(count));
    });
    cpu.add(theirs.first.cpu_seconds, ours.first.cpu_seconds);
    memory.add(theirs.first.peak_mib, ours.first.peak_mib);
    passes.add(theirs.first.passes / count, ours.first.passes / count);
    writes.add(theirs.first.writes / count, ours.first.writes / count);
    restart.add(theirs.second.writes, ours.second.writes);
  }
  return {cpu, memory, passes, writes, restart, idle, idle_peak};
}

Rows grow_operator(const Settings& settings) {
  const int count = settings.scaled(2'000);
  const std::string widgets = detail::format("From {} to {} Widgets: ", counted(count), counted(10 * count));
  Row memory{.work = widgets + "peak memory", .unit = "MiB", .target = {"at most 10", 10}};
  Row cpu{.work = widgets + "CPU", .unit = "s", .target = memory.target};
  Row each = memory_of_each(widgets + "memory for each");
  Row emptied;
  for (int round = 0; round < settings.slow_rounds(); ++round) {
    const auto [small, large] = at_both_sizes(round, count, [&](int size) {
      progress(detail::format("serving {} Widgets, round {}", counted(size), round + 1));
      const Stage stage;  // A server that holds the objects of earlier runs is slower, and sends smaller batches.
      const WidgetRun run(stage, Side::skeg, stage.cluster().make_namespace("widgets"));
      // The pages of its code come and go, and say nothing of what it keeps.
      const auto heap_mib = [&] {
        return static_cast<double>(measure::process_status(run.program().process().pid(), "RssAnon")) / 1024;
      };
      const double empty_mib = heap_mib();
      run.serve(size);
      const OperatorCost cost = run.cost(size);
      const double full_mib = heap_mib();
      if (round == 0 && size > count) {
        run.clear(size);
        run.program().await_idle(std::chrono::seconds{3});
        emptied = memory_kept(counted(size) + " Widgets", empty_mib, full_mib, heap_mib());
      }
      return std::pair(cost, 1024 * (full_mib - empty_mib) / size);
    });
    memory.add(small.first.peak_mib, large.first.peak_mib);
    cpu.add(small.first.cpu_seconds, large.first.cpu_seconds);
    each.add(small.second, large.second);
  }
  return {memory, cpu, each, emptied};
}

}  // namespace skeg::bench
