#include "soak/faults.hpp"

#include <chrono>
#include <csignal>
#include <thread>
#include <utility>

#include "testing/control_plane.hpp"

namespace skeg::soak {
namespace {

/// Longer than a Lease, so that others take over from a replica that is still alive.
constexpr std::chrono::seconds partition_time{11};

void replace(const std::vector<Replica*>& victims, int signal) {
  for (const Replica* replica : victims) replica->process().signal(signal);
  for (Replica* replica : victims) replica->await_end(signal == SIGTERM ? 0 : 128 + signal);
  for (Replica* replica : victims) replica->start();
  for (const Replica* replica : victims) replica->await_start();
}

void partition(const std::vector<Replica*>& victims) {
  for (Replica* replica : victims) replica->network().freeze_all();
  std::this_thread::sleep_for(partition_time);
  for (Replica* replica : victims) replica->network().thaw();
}

}  // namespace

std::vector<Fault> faults_of_round(Stage& stage, int round, Dice& dice) {
  // Nothing else in the round touches the frozen connections, so their replicas must notice for themselves.
  const int frozen = (round - 1) % Stage::replica_count;
  const auto other_than = [&](int spared) {
    return (spared + 1 + static_cast<int>(dice.below(Stage::replica_count - 1))) % Stage::replica_count;
  };
  const auto on = [&stage](const std::string& name, int index, void (*action)(const std::vector<Replica*>&)) {
    return Fault{name + " replica " + std::to_string(index),
                 [action, victims = stage.replicas(index)] { action(victims); }};
  };
  const auto mortal = [&] { return frozen == 0 ? other_than(0) : Stage::replica_count - frozen; };

  std::vector<Fault> faults{
      on("freeze", frozen,
         [](const std::vector<Replica*>& victims) {
           for (Replica* replica : victims) replica->network().freeze();
         }),
      on("partition", other_than(frozen), partition),
      on("cut", other_than(frozen),
         [](const std::vector<Replica*>& victims) {
           for (Replica* replica : victims) replica->network().cut();
         }),
      on("kill", mortal(), [](const std::vector<Replica*>& victims) { replace(victims, SIGKILL); }),
      on("terminate", mortal(), [](const std::vector<Replica*>& victims) { replace(victims, SIGTERM); }),
      {"rotate tokens",
       [&stage] {
         for (Replica* replica : stage.all_replicas()) replica->rotate_token();
       }},
      {"restart etcd", [&stage] { detail::ControlPlane::of(stage.cluster()).restart_etcd(); }},
      {"restart the API servers", [&stage] {
         stage.cluster().restart_api_server();
         // Its backoff is no part of what is judged, and would only draw out the wait for garbage collection.
         stage.cluster().restart_controller_manager();
       }}};

  // A freeze takes longest to notice, so the short form, which is one round, begins with it.
  const std::size_t first = round == 1 ? 1 : 0;
  for (std::size_t i = first; i < faults.size(); ++i) std::swap(faults[i], faults[i + dice.below(faults.size() - i)]);

  // The restart has brought every connection to the second server. That stays cut off while the round is judged.
  faults.insert(faults.begin(), {"lead new connections to the second API server", [&stage] {
                                   stage.cluster().reconnect_to_etcd(1);
                                   stage.cluster().balance_to(1);
                                 }});
  faults.push_back({"cut the second API server off from etcd", [&stage] {
                      stage.cluster().balance_to(0);
                      stage.cluster().cut_off_from_etcd(1);
                    }});
  return faults;
}

}  // namespace skeg::soak
