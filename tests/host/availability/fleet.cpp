#include "host/availability/fleet.hpp"

#include <algorithm>
#include <fstream>
#include <utility>

#include <skeg/k8s/coordination/v1.hpp>
#include <skeg/model/codec.hpp>
#include <skeg/model/yaml.hpp>

#include "control/engine/engine.hpp"
#include "host/availability/lease_names.hpp"
#include "support/client_helpers.hpp"
#include "support/paths.hpp"
#include "testing/control_plane.hpp"

namespace skeg::test {
namespace {

using k8s::core::v1::ConfigMap;
using testing::eventually;

const testing::Cluster& cluster() {
  static const testing::Cluster instance{{.controller_manager = false, .audit = true}};
  return instance;
}

std::string ticker() { return program_path("../tests/ticker-operator"); }

}  // namespace

Fleet::Fleet(std::size_t shard_count)
    : namespace_(cluster().make_namespace()), client_(cluster().client().in(namespace_)), objects_(shard_count) {
  for (int i = 0; std::ranges::count(objects_, "") > 0; ++i) {
    const std::string name = "object-" + std::to_string(i);
    objects_[detail::shard_of({namespace_, name}, shard_count)] = name;
  }
  for (const std::string& name : objects_) client_.create(config_map(name));
}

void Fleet::grant_rights(const std::string& flag) {
  if (!granted_.insert(flag).second) return;
  const testing::ProcessResult printed =
      testing::Process({ticker(), "manifests", "--image=x", "-n", namespace_, "--watch-namespace", namespace_, flag})
          .wait();
  const std::string name = "role-" + std::to_string(granted_.size());
  for (Json object : parse_yaml(printed.output)) {
    const std::string kind = object["kind"];
    if (!kind.starts_with("Role")) continue;
    object["metadata"]["name"] = name;
    if (kind == "RoleBinding") {
      object["roleRef"]["name"] = name;
      object["subjects"][0] = {{"kind", "Group"}, {"name", "system:serviceaccounts:" + namespace_}};
    }
    client_.of(client_.resolve("rbac.authorization.k8s.io/v1", kind)).patch(name, Patch::apply(object));
  }
}

Replica& Fleet::start(const ReplicaOptions& options) {
  const std::string flag = options.shards == 0 ? "--leader-elect" : "--shards=" + std::to_string(options.shards);
  grant_rights(flag);
  const std::string account = "replica-" + std::to_string(replicas_.size());
  const Config config = cluster().service_account({namespace_, account});
  if (!eventually([&] { return Client(config).get<ConfigMap>({namespace_, objects_[0]}).has_value(); })) {
    throw Error("the replica has no rights");
  }
  auto relay = options.relayed ? std::make_unique<testing::Relay>(config) : nullptr;
  testing::Process process({ticker(), flag, "--kubeconfig", relay ? relay->kubeconfig() : cluster().kubeconfig(config),
                            "-n", namespace_, "--watch-namespace", namespace_, "--metrics-bind-address=0",
                            "--health-probe-bind-address=0", "--debug-bind-address=0", "--retry-period=300ms",
                            options.expires ? "--lease-duration=5s" : "--lease-duration=1h",
                            options.expires ? "--renew-deadline=3s" : "--renew-deadline=50m", "--shutdown-timeout",
                            options.shutdown_timeout});
  if (!process.wait_for_output(" is running against ")) throw Error("the ticker did not start: " + process.errors());
  replicas_.push_back(
      {"system:serviceaccount:" + namespace_ + ":" + account, options.shards, std::move(relay), std::move(process)});
  return replicas_.back();
}

// Reads only what is new: `Cluster::audited_writes` in a polling loop would starve the replicas of CPU.
const std::vector<Fleet::Write>& Fleet::writes() const {
  std::ifstream log(detail::ControlPlane::of(cluster()).audit_log());
  log.seekg(audit_read_);
  for (std::string line; std::getline(log, line) && !log.eof(); audit_read_ = log.tellg()) {
    if (line.find("system:serviceaccount:" + namespace_) == std::string::npos) continue;
    const Json event = parse_json(line);
    const auto by = std::ranges::find(replicas_, event["user"].value("username", ""), &Replica::user);
    if (by == replicas_.end() || event["verb"] == "delete") continue;
    const bool on_lease = event["objectRef"]["resource"] == "leases";
    if (on_lease && event["responseStatus"]["code"] >= 300) continue;
    const Write write{event["requestReceivedTimestamp"], &*by, on_lease, event["objectRef"].value("name", "")};
    writes_.insert(std::ranges::upper_bound(writes_, write.time, {}, &Write::time), write);
  }
  return writes_;
}

std::map<const Replica*, std::size_t> Fleet::workers_since(const std::string& time) const {
  std::map<std::string, const Replica*> last_writers;
  for (const Write& write : writes()) {
    if (!write.on_lease && write.time > time) last_writers[write.name] = write.by;
  }
  std::map<const Replica*, std::size_t> counts;
  for (const auto& [object, writer] : last_writers) ++counts[writer];
  return counts;
}

bool Fleet::settles(const std::map<const Replica*, std::size_t>& objects) const {
  const std::string start = MicroTime::now().str();
  return eventually([&] { return workers_since(start) == objects; });
}

bool Fleet::settles_evenly(const std::vector<const Replica*>& replicas) const {
  const std::string start = MicroTime::now().str();
  return eventually([&] {
    auto counts = workers_since(start);
    std::size_t total = 0;
    for (const Replica* replica : replicas) {
      if (counts[replica] < objects_.size() / replicas.size()) return false;
      total += std::min(counts[replica], objects_.size() / replicas.size() + 1);
    }
    return total == objects_.size();
  });
}

const Replica* Fleet::sole_worker() const {
  const std::string start = MicroTime::now().str();
  std::map<const Replica*, std::size_t> counts;
  const bool found = eventually([&] {
    counts = workers_since(start);
    return counts.size() == 1 && counts.begin()->second == objects_.size();
  });
  return found ? counts.begin()->first : nullptr;
}

std::size_t Fleet::most_stray_writes() const {
  std::map<std::string, const Replica*> last_writers;
  std::map<std::pair<const Replica*, std::string>, std::size_t> strays;
  std::size_t most = 0;
  for (const Write& write : writes()) {
    if (write.on_lease) {
      last_writers[write.name] = write.by;
      continue;
    }
    const std::size_t count = write.by->shards;
    const std::string lease =
        count == 0 ? "ticker"
                   : detail::shard_lease_name("ticker", detail::shard_of({namespace_, write.name}, count), count);
    const Replica* at_the_gate = last_writers["ticker"];
    if (last_writers[lease] != write.by || at_the_gate == nullptr || at_the_gate->shards != write.by->shards) {
      most = std::max(most, ++strays[{write.by, write.name}]);
    }
  }
  return most;
}

bool Fleet::goes_on_renewing(const Replica& replica, std::size_t count) const {
  const std::string start = MicroTime::now().str();
  const auto is_renewal = [&](const Write& write) {
    return write.on_lease && write.by == &replica && write.time > start;
  };
  return eventually([&] { return std::cmp_greater_equal(std::ranges::count_if(writes(), is_renewal), count); });
}

void Fleet::block(std::size_t shard) const {
  const std::string file = folder_.write("blocker", "");
  client_.patch<ConfigMap>(objects_[shard], Patch::merge({{"data", {{"blocker", file}}}}));
}

void Fleet::unblock() const { std::filesystem::remove(folder_.path() / "blocker"); }

std::map<std::string, std::string> Fleet::lease_holders() const {
  std::map<std::string, std::string> holders;
  for (const auto& lease : client_.list<k8s::coordination::v1::Lease>()) {
    holders[lease.metadata.name] = encode(lease.spec).value("holderIdentity", "");
  }
  return holders;
}

std::string Fleet::logs() const {
  std::string text;
  for (const Replica& replica : replicas_) text += "\n" + replica.user + ":\n" + replica.process.errors();
  return text;
}

}  // namespace skeg::test
