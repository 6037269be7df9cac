#include "harness/evidence.hpp"

#include <algorithm>
#include <vector>

#include <skeg/client/pod.hpp>

#include "support/text/text.hpp"

namespace skeg::harness {
namespace {

using detail::ConfigNode;

void log_pods(const Collector& collector, const Client& client, const Log& log) {
  const auto pods = find_objects(client, client.resolve("v1", "Pod"), collector.pod, collector.selector);
  if (pods.empty()) log("no Pod to collect logs from");
  for (const Json& object : pods) {
    const ConfigNode pod(object, "a Pod");
    const std::string name = pod["metadata"]["name"].text();
    for (const char* list : {"initContainers", "containers"}) {
      for (const ConfigNode& entry : pod["spec"][list].items()) {
        const std::string container = entry["name"].text();
        if (!collector.container.empty() && container != collector.container) continue;
        const std::string prefix = detail::format("[{}/{}] ", name, container);
        try {
          log(prefixed(prefix, read_logs(client, name, {.container = container, .tail = collector.tail})));
        } catch (const ApiError& error) {
          log(prefix + error.what());
        }
      }
    }
  }
}

}  // namespace

void log_events(const Client& client, const std::string& about, const Log& log) try {
  std::vector<std::string> lines;
  for (const Json& object : find_objects(client, client.resolve("v1", "Event"), {}, {})) {
    const ConfigNode event(object, "an Event");
    const ConfigNode subject = event["involvedObject"];
    if (!about.empty() && subject["name"].text() != about) continue;
    lines.push_back(detail::format("event {} {} {} {} {}: {}", event["metadata"]["creationTimestamp"].text(),
                                   event["type"].text(), subject["kind"].text(), subject["name"].text(),
                                   event["reason"].text(), event["message"].text()));
  }
  const auto time_of = [](const std::string& line) { return line.substr(0, line.find('Z')); };
  std::ranges::stable_sort(lines, {}, time_of);
  for (const std::string& line : lines) log(line);
} catch (const Error& error) {
  log(std::string("cannot show events: ") + error.what());
}

void run_collector(const Collector& collector, const Scope& scope, const Shell& shell, Duration timeout,
                   const Log& log) try {
  const std::string& own = collector.pod.namespace_;
  const Client client = scope.stoppable().with_timeout(timeout).in(own.empty() ? scope.namespace_name : own);
  if (collector.type == Collector::Type::pod) return log_pods(collector, client, log);
  if (collector.type == Collector::Type::events) return log_events(client, collector.pod.name, log);
  log("collecting " + collector.command.title());
  const CommandResult result = run_command(collector.command, shell, detail::now() + timeout.value());
  log(result.output);
  log(result.failure);
} catch (const Error& error) {
  log(std::string("a collector failed: ") + error.what());
}

}  // namespace skeg::harness
