#include "bundles/src/kinds.hpp"

#include <algorithm>
#include <cctype>

#include <skeg/model/json_fields.hpp>

#include "bundles/src/failure.hpp"

namespace skeg::bundles {
namespace {

Resource crd_kind() {
  return {.group = "apiextensions.k8s.io",
          .version = "v1",
          .kind = "CustomResourceDefinition",
          .plural = "customresourcedefinitions",
          .namespaced = false,
          .has_status = true};
}

/// The versions that a CRD says it serves, in its order.
std::vector<Resource> served_versions(const Client& client, const std::string& crd_name) {
  const Json spec = value_at(client.of(crd_kind()).get(crd_name).value_or(Object{}).fields, "spec");
  std::vector<Resource> served;
  for (const Json& version : items_at(spec, "versions")) {
    if (value_at(version, "served") != true) continue;
    served.push_back({.group = text_at(spec, "group"),
                      .version = text_at(version, "name"),
                      .kind = text_at(spec, "names.kind"),
                      .plural = text_at(spec, "names.plural"),
                      .namespaced = text_at(spec, "scope") == "Namespaced",
                      .has_status = value_at(version, "subresources").contains("status")});
  }
  return served;
}

bool is_enabled(const ObjectMeta& crd) {
  const auto support = crd.annotations.find(smith("SupportEnabled"));
  return support != crd.annotations.end() && support->second == "true";
}

// Discovery lags behind a CRD, and no event says when it has caught up.
bool is_about_to_be_served(PassBase& pass, const Target& target) {
  const auto is_wanted = [&](const Resource& resource) {
    return resource.kind == target.kind && resource.api_version() == target.api_version;
  };
  const auto same_letter = [](unsigned char a, unsigned char b) { return std::tolower(a) == std::tolower(b); };
  // A group may have a hundred large CRDs. Only those whose plural begins like the kind are fetched.
  const std::string stem = target.kind.substr(0, target.kind.size() / 2);
  return std::ranges::any_of(pass.of(crd_kind()).list_metadata(), [&](const ObjectMeta& crd) {
    return crd.name.ends_with("." + target.group()) && crd.deletionTimestamp.empty() &&
           std::ranges::equal(stem, crd.name.substr(0, stem.size()), same_letter) &&
           std::ranges::any_of(served_versions(pass.client(), crd.name), is_wanted);
  });
}

}  // namespace

Resource usable_kind(PassBase& pass, const Target& target) try {
  Resource resource = pass.client().resolve(target.api_version, target.kind);
  if (resource.namespaced) return resource;
  throw Failure("a " + target.kind + " has no namespace, and a Bundle has objects only in its own");
} catch (const ApiError& error) {
  if (!error.kind_missing()) throw;
  throw Failure(error.what(), {.retriable = is_about_to_be_served(pass, target)});
}

std::map<std::string, std::string> consenting_crd(PassBase& pass, const Resource& resource) {
  if (resource.group.find('.') == std::string::npos) return {};
  auto annotations = pass.of(crd_kind()).get_metadata(resource.full_name()).value_or(ObjectMeta{}).annotations;
  const auto support = annotations.find(smith("SupportEnabled"));
  if (support != annotations.end() && support->second != "true") {
    throw Failure("the CRD " + resource.full_name() + " bars Bundles with its annotation " + support->first);
  }
  return annotations;
}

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
  std::erase_if(kinds, [&](const Resource& kind) {
    return is_set_aside({"", kind.full_name()}, pass.now()) || is_set_aside({bundle_uid, kind.full_name()}, pass.now());
  });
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
