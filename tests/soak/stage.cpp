#include "soak/stage.hpp"

#include <fstream>

#include <skeg/model/detail/format.hpp>

#include "testing/control_plane.hpp"

namespace skeg::soak {

Stage::Stage(const std::vector<Workload>& workloads, const std::filesystem::path& programs,
             const std::filesystem::path& logs)
    : workloads_(workloads),
      cluster_({.audit = true, .kubelet = testing::KubeletOptions{}, .api_servers = 2}),
      api_(cluster_.client()) {
  for (const Workload& workload : workloads) {
    const test::Installation installation = test::install(cluster_, programs / workload.program, workload.flags);
    for (int index = 0; index < replica_count; ++index) {
      replicas_.push_back(std::make_unique<Replica>(cluster_, workload, installation, index, logs));
    }
  }
  // The long-lived replicas start first, and so begin as the leaders.
  for (int index = 0; index < replica_count; ++index) {
    for (Replica* replica : replicas(index)) replica->start();
    for (const Replica* replica : replicas(index)) replica->await_start();
  }
  cluster_.restart_controller_manager();
}

std::vector<Replica*> Stage::replicas(int index) const {
  std::vector<Replica*> chosen;
  for (std::size_t i = index; i < replicas_.size(); i += replica_count) chosen.push_back(replicas_[i].get());
  return chosen;
}

std::vector<Replica*> Stage::all_replicas() const {
  std::vector<Replica*> all;
  all.reserve(replicas_.size());
  for (const auto& replica : replicas_) all.push_back(replica.get());
  return all;
}

Problems Stage::problems(std::size_t* compared) const {
  Problems found;
  std::size_t count = 0;
  for (const Workload& workload : workloads_) {
    const Inspection inspection(api_, workload);
    found.insert(found.end(), inspection.problems().begin(), inspection.problems().end());
    count += inspection.compared();
  }
  if (compared != nullptr) *compared = count;
  for (const auto& replica : replicas_) {
    for (std::string& problem : replica->problems()) found.push_back(std::move(problem));
  }
  return found;
}

Problems Stage::writes_during(const std::function<void()>& wait) const {
  // The servers append, so emptying the file loses only the past, and keeps a long soak from filling the disk.
  const std::filesystem::path log = detail::ControlPlane::of(cluster_).audit_log();
  std::filesystem::resize_file(log, 0);
  wait();
  Problems found;
  for (const Json& event : cluster_.audited_writes()) {
    const std::string user = text(event, "/user/username");
    const std::string target = text(event, "/requestURI");
    if (!user.starts_with("system:serviceaccount:") || text(event, "/objectRef/resource") == "leases" ||
        target.find("dryRun=") != std::string::npos) {
      continue;
    }
    found.push_back(detail::format("restless: {} sent {} {}", user, text(event, "/verb"), target));
  }
  return found;
}

}  // namespace skeg::soak
