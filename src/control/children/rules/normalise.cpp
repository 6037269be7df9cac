#include "control/children/rules/normalise.hpp"

#include <algorithm>
#include <array>

#include <skeg/model/detail/format.hpp>
#include <skeg/model/error.hpp>
#include <skeg/model/json_fields.hpp>

#include "cache/record.hpp"
#include "client/requests/secret_text.hpp"
#include "control/children/rules/drift.hpp"
#include "control/children/rules/field_sets.hpp"
#include "control/sources/marks.hpp"
#include "support/text/base64.hpp"
#include "support/text/json.hpp"

namespace skeg::detail {
namespace {

enum class Trait {
  pod_spec,      ///< Where the kind has one.
  filled_in,     ///< The server or a controller sets it, and manifests spell "not mine to say" as an empty value.
  empty_denies,  ///< The kind's lists grant something, so an empty one is meant, unless the object has this field.
};

struct KindFact {
  std::string_view resource;
  Trait trait;
  std::string_view path;  ///< A list on the way stands for each of its items.
};

constexpr std::array<KindFact, 24> kind_facts{{
    {"cronjobs.batch", Trait::pod_spec, "spec.jobTemplate.spec.template.spec"},
    {"daemonsets.apps", Trait::pod_spec, "spec.template.spec"},
    {"deployments.apps", Trait::pod_spec, "spec.template.spec"},
    {"jobs.batch", Trait::pod_spec, "spec.template.spec"},
    {"podtemplates", Trait::pod_spec, "template.spec"},
    {"replicasets.apps", Trait::pod_spec, "spec.template.spec"},
    {"replicationcontrollers", Trait::pod_spec, "spec.template.spec"},
    {"statefulsets.apps", Trait::pod_spec, "spec.template.spec"},
    {"apiservices.apiregistration.k8s.io", Trait::filled_in, "spec.caBundle"},
    {"customresourcedefinitions.apiextensions.k8s.io", Trait::filled_in,
     "spec.conversion.webhook.clientConfig.caBundle"},
    {"mutatingwebhookconfigurations.admissionregistration.k8s.io", Trait::filled_in, "webhooks.clientConfig.caBundle"},
    {"validatingwebhookconfigurations.admissionregistration.k8s.io", Trait::filled_in,
     "webhooks.clientConfig.caBundle"},
    {"persistentvolumeclaims", Trait::filled_in, "spec.volumeName"},
    {"pods", Trait::filled_in, "spec.nodeName"},
    {"secrets", Trait::filled_in, "type"},
    {"services", Trait::filled_in, "spec.clusterIP"},
    {"services", Trait::filled_in, "spec.healthCheckNodePort"},
    {"services", Trait::filled_in, "spec.loadBalancerIP"},
    {"services", Trait::filled_in, "spec.ports.nodePort"},
    {"clusterrolebindings.rbac.authorization.k8s.io", Trait::empty_denies, ""},
    {"clusterroles.rbac.authorization.k8s.io", Trait::empty_denies, "aggregationRule"},
    {"networkpolicies.networking.k8s.io", Trait::empty_denies, ""},
    {"rolebindings.rbac.authorization.k8s.io", Trait::empty_denies, ""},
    {"roles.rbac.authorization.k8s.io", Trait::empty_denies, ""},
}};

template <class Visit>
void for_each_fact(const Resource& resource, Trait trait, Visit visit) {
  const std::string name = resource.full_name();
  for (const KindFact& fact : kind_facts) {
    if (fact.trait == trait && fact.resource == name) visit(fact.path);
  }
}

/// Visits what is at the path, if anything is.
template <class Visit>
void visit_at(Json& value, std::string_view path, const Visit& visit) {
  if (value.is_array()) {
    for (Json& item : value) visit_at(item, path, visit);
  } else if (path.empty()) {
    if (value.is_object()) visit(value);
  } else if (const auto found = value.find(path.substr(0, path.find('.'))); found != value.end()) {
    visit_at(*found, path.find('.') == std::string_view::npos ? "" : path.substr(path.find('.') + 1), visit);
  }
}

void drop_if_blank(Json& object, std::string_view path) {
  const std::size_t dot = path.rfind('.');
  const std::string name(path.substr(dot + 1));
  visit_at(object, path.substr(0, dot == std::string_view::npos ? 0 : dot), [&](Json& parent) {
    // "Cg==" is a line break, which generators write where a certificate is to be injected.
    const Json& value = member(parent, name);
    if (value == 0 || value == Json("") || value == Json("Cg==")) parent.erase(name);
  });
}

/// Items are paired by their keys where `ours` knows them, and otherwise by place.
const Json& counterpart(const Json& body, std::size_t index, const Json& live, const Json& ours) {
  static const Json& absent = *new Json();
  const std::string key = item_key(ours, body[index]);
  if (key.empty()) return index < live.size() ? live[index] : absent;
  const auto found =
      std::find_if(live.begin(), live.end(), [&](const Json& item) { return item_key(ours, item) == key; });
  return found == live.end() ? absent : *found;
}

bool is_filled(const Json& wanted, const Json& live) {
  return wanted.is_array() && wanted.empty() && live.is_array() && !live.empty();
}

bool has_filled(const Json& wanted, const Json& live) {
  if (is_filled(wanted, live)) return true;
  if (!wanted.is_structured() || wanted.type() != live.type()) return false;
  std::size_t index = 0;
  for (auto item = wanted.begin(); item != wanted.end(); ++item, ++index) {
    if (wanted.is_object() ? has_filled(*item, member(live, item.key()))
                           : index < live.size() && has_filled(*item, live[index]))
      return true;
  }
  return false;
}

}  // namespace

Json apply_body(Json object, const Resource& resource, const Key& key) {
  object["apiVersion"] = resource.api_version();
  object["kind"] = resource.kind;
  if (resource.has_status) object.erase("status");

  Json metadata;
  metadata["name"] = key.name;
  if (resource.namespaced) metadata["namespace"] = key.namespace_;
  for (const char* name : {"labels", "annotations", "ownerReferences", "finalizers"}) {
    if (const Json& value = member(member(object, "metadata"), name); !value.empty()) metadata[name] = value;
  }
  // A copy of another object must not bring along the marks that tie that one to its owner.
  if (member(object, "metadata").contains("uid")) {
    metadata.erase("ownerReferences");
    metadata.erase("finalizers");
  }
  if (metadata.contains("labels")) metadata["labels"].erase(owner_label);
  for (const std::string* name :
       {&applied_annotation, &child_annotation, &expiring_annotation, &expiry_annotation, &owner_annotation}) {
    if (metadata.contains("annotations")) metadata["annotations"].erase(*name);
  }
  for (const char* name : {"labels", "annotations"}) {
    if (member(metadata, name).empty()) metadata.erase(name);  // An empty one makes every apply count as a change.
  }
  object["metadata"] = std::move(metadata);

  if (is_secret(resource)) {
    const Json plain = member(object, "stringData");
    for (const auto& [name, value] : plain.items()) {
      if (!value.is_string())
        throw UsageError(format("{}: stringData.{} must be a string", describe(resource, key), name));
      object["data"][name] = base64_encode(value.get_ref<const std::string&>());
    }
    object.erase("stringData");
  }
  for_each_fact(resource, Trait::filled_in, [&](std::string_view path) { drop_if_blank(object, path); });
  return object;
}

std::vector<std::string> paths_in_body(std::vector<std::string> paths, const Resource& resource) {
  constexpr std::string_view string_data = "/stringData";
  for (std::string& path : paths) {
    if (is_secret(resource) && path.starts_with(string_data)) path.replace(0, string_data.size(), "/data");
  }
  return paths;
}

bool has_mirrored_fields(const Resource& resource) {
  bool has_them = false;
  for_each_fact(resource, Trait::pod_spec, [&](std::string_view) { has_them = true; });
  return has_them;
}

void add_mirrored_fields(Json& body, const Resource& resource, const Json& live) {
  for_each_fact(resource, Trait::pod_spec, [&](std::string_view path) {
    visit_at(body, path, [&](Json& pod) {
      std::string account = text_member(pod, "serviceAccountName");
      if (account.empty()) account = text_member(pod, "serviceAccount");
      if (!account.empty()) pod["serviceAccountName"] = account;
      if (!account.empty() || value_at(live, path).contains("serviceAccount")) pod["serviceAccount"] = account;
    });
  });
}

bool has_filled_placeholders(const Json& body, const Resource& resource, const Json& live) {
  bool denies = false;
  for_each_fact(resource, Trait::empty_denies, [&](std::string_view unless) { denies = !body.contains(unless); });
  return !denies && has_filled(body, live);
}

void drop_filled_placeholders(Json& body, const Json& live, const Json& ours) {
  if (is_owned_whole(ours) || body.type() != live.type()) return;
  if (body.is_array()) {
    for (std::size_t i = 0; i < body.size(); ++i) {
      drop_filled_placeholders(body[i], counterpart(body, i, live, ours), member(ours, item_key(ours, body[i])));
    }
  } else if (body.is_object()) {
    for (auto item = body.begin(); item != body.end();) {
      const Json& other = member(live, item.key());
      const Json& owned = member(ours, "f:" + item.key());
      drop_filled_placeholders(*item, other, owned);
      item = is_filled(*item, other) && owned.is_null() ? body.erase(item) : std::next(item);
    }
  }
}

void accept_rewrites(Json& wanted, const Json& admitted, const Json& live) {
  if (wanted.is_object() && admitted.is_object() && live.is_object()) {
    for (auto item = wanted.begin(); item != wanted.end();) {
      const Json& rewritten = member(admitted, item.key());
      const Json& stored = member(live, item.key());
      accept_rewrites(*item, rewritten, stored);
      if (is_atomic_map(item.key()) && rewritten == stored) *item = stored;
      item = item->is_null() ? wanted.erase(item) : std::next(item);
    }
  } else if (wanted.is_array() && admitted.is_array() && live.is_array()) {
    const std::size_t shared = std::min({wanted.size(), admitted.size(), live.size()});
    for (std::size_t i = 0; i < shared; ++i) accept_rewrites(wanted[i], admitted[i], live[i]);
  }
  if (admitted == live && !covers(admitted, wanted)) wanted = live;
}

bool is_headless(const Resource& resource, const Json& object) {
  return resource.full_name() == "services" && text_at(object, "spec.clusterIP") == "None";
}

bool asks_for_new_address(const Resource& resource, const Json& body, const Json& live) {
  if (resource.full_name() != "services") return false;
  const auto is_new_port = [&](const Json& port) {
    const auto is_same = [&](const Json& other) { return member(other, "nodePort") == member(port, "nodePort"); };
    return port.contains("nodePort") && std::ranges::none_of(items_at(live, "spec.ports"), is_same);
  };
  const std::string address = text_at(body, "spec.clusterIP");
  return (!address.empty() && address != "None" && address != text_at(live, "spec.clusterIP")) ||
         std::ranges::any_of(items_at(body, "spec.ports"), is_new_port);
}

}  // namespace skeg::detail
