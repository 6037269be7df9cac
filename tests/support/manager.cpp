#include "support/manager.hpp"

#include <skeg/model/object.hpp>

#include "support/paths.hpp"

namespace skeg::test {
namespace {

std::vector<std::string> with_webhooks_at(const detail::Descriptor& port, std::vector<std::string> arguments) {
  const std::string address = "127.0.0.1:" + std::to_string(detail::port_of(port));
  arguments.insert(arguments.end(), {"--webhook-bind-address=" + address, "--webhook-url=https://" + address});
  return arguments;
}

}  // namespace

Manager::Manager(const testing::Cluster& cluster, const std::vector<std::string>& flags,
                 std::vector<std::string> arguments)
    : installation(install(cluster, program_path("skeg-plans"), flags)),
      process(start(cluster, installation, with_webhooks_at(port, std::move(arguments)))) {
  const std::string watched = "--watch-namespace=";
  const bool is_confined = !flags.empty() && flags[0].starts_with(watched);
  bool has_warned = false;
  const Client client(cluster.config(), {.on_warning = [&](std::string_view) { has_warned = true; }});
  const Object probe{
      .apiVersion = "kudo.dev/v1beta1",
      .kind = "Instance",
      .metadata = {.name = "probe", .namespace_ = is_confined ? flags[0].substr(watched.size()) : "default"},
      .fields = {{"spec", {{"operatorVersion", {{"name", "missing"}}}}}}};
  if (!testing::eventually([&] { return client.create(probe, {.dry_run = true}), has_warned; })) {
    throw Error("the webhooks of skeg-plans are not called: " + process.errors());
  }
}

}  // namespace skeg::test
