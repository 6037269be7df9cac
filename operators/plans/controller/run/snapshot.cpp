#include "plans/controller/run/snapshot.hpp"

#include <algorithm>

#include <skeg/control/sha256.hpp>
#include <skeg/k8s/apps/v1.hpp>
#include <skeg/model/json_fields.hpp>

namespace skeg::plans {
namespace {

using k8s::apps::v1::ControllerRevision;

constexpr const char* snapshot_label = "skeg.dev/plans-snapshot";

// With a part of the UID, so that the copy of a deleted namesake is never in the way.
std::string snapshot_name(const Instance& instance, const std::string& digest) {
  std::string stem = instance.metadata.name.substr(0, 200);
  stem.erase(stem.find_last_not_of(".-") + 1);
  return stem + "-" + Sha256(instance.metadata.uid + digest).hex().substr(0, 10);
}

// A dump has its members in order and one spelling for each value, however the API server wrote them.
std::string digest_of_spec(const Json& spec) { return Sha256(spec.dump()).hex(); }

bool has_snapshot(const std::vector<ObjectMeta>& snapshots, const std::string& name) {
  return std::ranges::count(snapshots, name, &ObjectMeta::name) > 0;
}

// Checked as it is stored: the release that wrote it may have had other members than this one's struct.
std::optional<OperatorVersionSpec> spec_in(const ControllerRevision& snapshot, const std::string& digest) {
  const Json& spec = value_at(snapshot.data, "spec");
  return digest_of_spec(spec) == digest ? std::optional(decode<OperatorVersionSpec>(spec)) : std::nullopt;
}

}  // namespace

void declare_snapshots(Controller<Instance>& controller) {
  controller.owns<ControllerRevision>({.labels = snapshot_label, .on_demand = true});
}

std::string version_digest(const OperatorVersionSpec& version) { return digest_of_spec(encode(version)); }

void save_snapshot(PassBase& pass, const Instance& instance, const OperatorVersionSpec& version) {
  const std::string name = snapshot_name(instance, version_digest(version));
  if (has_snapshot(pass.owned_metadata<ControllerRevision>(), name)) return;  // Spares fetching it.
  pass.create_once<ControllerRevision>(name, [&] {
    return ControllerRevision{
        .metadata = {.labels = {{snapshot_label, "true"}}}, .data = Json{{"spec", encode(version)}}, .revision = 1};
  });
}

std::optional<OperatorVersionSpec> load_snapshot(PassBase& pass, const Instance& instance, const std::string& digest) {
  if (const auto snapshot = pass.get<ControllerRevision>(snapshot_name(instance, digest)))
    return spec_in(*snapshot, digest);
  // After a restore, its name is of the Instance's earlier UID.
  for (const ControllerRevision& snapshot : pass.owned<ControllerRevision>()) {
    if (auto spec = spec_in(snapshot, digest)) return spec;
  }
  return std::nullopt;
}

void prune_snapshots(PassBase& pass, const Instance& instance, const std::string& kept_digest) {
  const std::string kept = snapshot_name(instance, kept_digest);
  const std::vector<ObjectMeta> snapshots = pass.owned_metadata<ControllerRevision>();
  if (!has_snapshot(snapshots, kept)) return;
  for (const ObjectMeta& snapshot : snapshots) {
    if (snapshot.name != kept) pass.remove<ControllerRevision>(snapshot.name);
  }
}

}  // namespace skeg::plans
