#include "bundles/src/takeover/smith_kinds.hpp"

#include "bundles/src/bundle.hpp"
#include "bundles/src/kinds.hpp"

namespace skeg::bundles {
namespace {

bool is_enabled(const ObjectMeta& crd) {
  const auto support = crd.annotations.find(smith("SupportEnabled"));
  return support != crd.annotations.end() && support->second == "true";
}

}  // namespace

std::vector<Resource> SmithKinds::all(PassBase& pass, const std::string& bundle_uid) {
  std::vector<Resource> kinds{{"", "v1", "ConfigMap", "configmaps", true, false},
                              {"", "v1", "Secret", "secrets", true, false},
                              {"", "v1", "Service", "services", true, true},
                              {"", "v1", "ServiceAccount", "serviceaccounts", true, false},
                              {"apps", "v1", "Deployment", "deployments", true, true},
                              {"autoscaling", "v2", "HorizontalPodAutoscaler", "horizontalpodautoscalers", true, true},
                              {"networking.k8s.io", "v1", "Ingress", "ingresses", true, true},
                              {"policy", "v1", "PodDisruptionBudget", "poddisruptionbudgets", true, true},
                              resource_of<Bundle>()};
  for (const std::string& name : enabled_crds(pass)) {
    const std::optional<ObjectMeta> crd = pass.of(crd_kind()).get_metadata(name);
    if (!crd || !is_enabled(*crd)) continue;
    if (std::optional<Resource> custom = defined_by(*crd, pass.client())) kinds.push_back(std::move(*custom));
  }
  const std::scoped_lock lock(mutex_);
  std::erase_if(kinds, [&](const Resource& kind) { return is_set_aside({bundle_uid, kind.full_name()}, pass.now()); });
  return kinds;
}

bool SmithKinds::is_set_aside(const BundleAndKind& which, Moment now) {
  if (now >= next_sweep_) {
    std::erase_if(set_aside_until_, [&](const auto& entry) { return entry.second <= now; });
    next_sweep_ = now + std::chrono::minutes{1};
  }
  const auto found = set_aside_until_.find(which);
  return found != set_aside_until_.end() && now < found->second;
}

void SmithKinds::set_aside(const Resource& resource, const std::string& bundle_uid, Moment until) {
  const std::scoped_lock lock(mutex_);
  set_aside_until_[{bundle_uid, resource.full_name()}] = until;
}

// Not from the pass's cache, or a change to any CRD would wake every Bundle.
std::vector<std::string> SmithKinds::enabled_crds(const PassBase& pass) {
  const std::scoped_lock lock(listing_mutex_);
  if (std::chrono::abs(pass.now() - listed_at_) < std::chrono::minutes{1}) return enabled_crds_;
  std::vector<std::string> names;
  try {
    for (const ObjectMeta& crd : pass.client().of(crd_kind()).list_metadata()) {
      if (is_enabled(crd)) names.push_back(crd.name);
    }
  } catch (const Cancelled&) {
    throw;
  } catch (const Error&) {
    if (listed_at_ == decltype(listed_at_){}) throw;
    names = enabled_crds_;  // The last list serves another minute, or each waiting pass would try in turn.
  }
  listed_at_ = pass.now();
  return enabled_crds_ = std::move(names);
}

std::optional<Resource> SmithKinds::defined_by(const ObjectMeta& crd, const Client& client) {
  std::unique_lock lock(mutex_);
  if (const Custom& known = by_crd_name_[crd.name]; known.crd_version == crd.resourceVersion) return known.resource;
  lock.unlock();
  Custom found{.crd_version = crd.resourceVersion};
  if (const auto served = served_versions(client, crd.name); !served.empty()) found.resource = served.front();
  lock.lock();
  return (by_crd_name_[crd.name] = std::move(found)).resource;
}

}  // namespace skeg::bundles
