#include "bundles/src/kinds.hpp"

#include <algorithm>
#include <cctype>

#include <skeg/model/json_fields.hpp>

#include "bundles/src/failure.hpp"

namespace skeg::bundles {
namespace {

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

Resource crd_kind() {
  return {.group = "apiextensions.k8s.io",
          .version = "v1",
          .kind = "CustomResourceDefinition",
          .plural = "customresourcedefinitions",
          .namespaced = false,
          .has_status = true};
}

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

}  // namespace skeg::bundles
