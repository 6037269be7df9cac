// Runs in one cluster, the hub, and writes to others. A Bulletin becomes a ConfigMap in each spoke that it names, under
// the same namespace and name. A spoke is a labelled Secret beside the Bulletin, so each tenant brings its own rights:
//
//   kubectl create secret generic eu --from-file=kubeconfig=eu.yaml
//   kubectl label secret eu skeg.example/spoke=

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <skeg/k8s/core/v1.hpp>
#include <skeg/skeg.hpp>

using skeg::k8s::core::v1::ConfigMap;
using skeg::k8s::core::v1::Secret;

struct BulletinSpec {
  std::vector<std::string> spokes{};
  std::map<std::string, std::string> data{};
};

struct BulletinStatus {
  std::int64_t observedGeneration{};
  skeg::Conditions conditions{};
};

struct Bulletin {
  static constexpr skeg::Kind skeg_kind{.group = "skeg.example", .version = "v1", .kind = "Bulletin"};
  skeg::ObjectMeta metadata{};
  BulletinSpec spec{};
  BulletinStatus status{};
};

// The read is remembered, so new credentials take effect at once. Without the Secret, a Bulletin that is deleted leaves
// its ConfigMap in that spoke. To throw would keep the Bulletin, and a namespace that is being deleted, for ever.
std::optional<skeg::Config> find_spoke(const Bulletin&, skeg::Pass<Bulletin>& pass, const std::string& name) {
  std::optional<Secret> secret = pass.get<Secret>(name);
  if (!secret) return std::nullopt;
  return skeg::parse_kubeconfig(secret->data["kubeconfig"].str());
}

skeg::Outcome reconcile(const Bulletin& bulletin, skeg::Pass<Bulletin>& pass) {
  std::string problems;
  for (const std::string& spoke : bulletin.spec.spokes) {
    try {
      pass.cluster(spoke).apply(ConfigMap{.metadata = {.name = bulletin.metadata.name}, .data = bulletin.spec.data});
    } catch (const skeg::Error& error) {  // One spoke must not keep the news from the others.
      problems += (problems.empty() ? "" : "; ") + spoke + ": " + error.what();
    }
  }
  if (!problems.empty()) return skeg::waiting("NotDelivered", problems).retry_after(std::chrono::seconds{30});
  pass.prune();  // In the spokes that it no longer names.
  return skeg::done();
}

skeg::Operator make_operator() {
  skeg::Operator op{"hub-and-spoke"};
  // The label keeps a Bulletin's author from using a kubeconfig that is there for another purpose.
  op.control<Bulletin>(reconcile).clusters(find_spoke).reads<Secret>({.labels = "skeg.example/spoke"});
  return op;
}

int main(int argc, char** argv) { return make_operator().main(argc, argv); }
