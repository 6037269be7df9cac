#include "bundles/src/rollout/manifest.hpp"

#include <set>

#include <skeg/model/json_fields.hpp>

#include "bundles/src/failure.hpp"
#include "support/text/json.hpp"

namespace skeg::bundles {
namespace {

constexpr std::string_view opted_out = "disabled";

// A create takes null for "unset", as in `creationTimestamp: null`. An apply refuses it.
void drop_nulls(Json& value) {
  if (value.is_object()) {
    std::erase_if(value.get_ref<Json::object_t&>(), [](const auto& member) { return member.second.is_null(); });
  }
  if (!value.is_structured()) return;
  for (Json& member : value) drop_nulls(member);
}

Object object_of(const Json& manifest) try { return decode<Object>(manifest); } catch (const ParseError& error) {
  throw Failure(error.what());
}

/// The map at `name`, which is made if it is missing.
Json& map_in(Json& parent, const char* name) {
  Json& map = parent[name];
  if (map.is_null()) map = Json::object();
  if (!map.is_object()) throw Failure(std::string("the field ") + name + " must be a map, but is " + map.type_name());
  return map;
}

std::vector<OwnerReference> owners_for(std::vector<OwnerReference> owners, const Bundle& bundle,
                                       const std::vector<const Json*>& dependencies) {
  std::set<std::string> uids;
  for (const OwnerReference& owner : owners) {
    if (owner.controller.value_or(false)) {
      throw Failure("the manifest has a controller among its ownerReferences, but that must be the Bundle");
    }
    uids.insert(owner.uid);
  }
  const auto add = [&](OwnerReference owner) {
    if (uids.insert(owner.uid).second) owners.push_back(std::move(owner));
  };
  add({.uid = bundle.metadata.uid});  // Holds the place of the reference that `apply` writes.
  for (const Json* dependency : dependencies) {
    if (text_at(*dependency, "metadata.uid").empty()) continue;  // A Job that has finished and gone.
    add({.name = text_at(*dependency, "metadata.name"),
         .apiVersion = text_at(*dependency, "apiVersion"),
         .kind = text_at(*dependency, "kind"),
         .uid = text_at(*dependency, "metadata.uid")});
  }
  for (OwnerReference& owner : owners) owner.blockOwnerDeletion = true;
  return owners;
}

// The count is set only when the manifest changes it, and otherwise belongs to whoever scales the Deployment.
void follow_replica_rule(Wish& wish, const std::optional<Object>& live) {
  Json& replicas = map_in(wish.object.fields, "spec")["replicas"];
  if (replicas.is_null()) replicas = 1;
  if (!replicas.is_number_integer()) throw Failure("spec.replicas must be an integer");

  const std::string name = smith("LastAppliedReplicas");
  std::string& record = wish.object.metadata.annotations[name];
  if (record == opted_out) return;
  record = replicas.dump();
  wish.options.initial = {"/spec/replicas"};
  wish.options.reset_initial =
      live && (!live->metadata.annotations.contains(name) || live->metadata.annotations.at(name) != record);
}

void complete_pod_template(Json& pod, const std::optional<Object>& live, ConfigHasher& hasher) {
  Json& spec = map_in(pod, "spec");
  Json& hash = map_in(map_in(pod, "metadata"), "annotations")[smith("envRefHash")];
  if (hash == Json(opted_out)) return;
  const Json stored = live ? value_at(live->fields, "spec.template.metadata.annotations") : Json();
  hash = hasher.hash_of(spec, stored.is_object() ? stored.value(smith("envRefHash"), "") : "");
}

// Smith keeps a Service's address, whatever the manifest says.
void keep_address(Json& spec, const std::optional<Object>& live) {
  for (const char* name : {"clusterIP", "clusterIPs"}) {
    if (!live || value_at(spec, name).empty() || value_at(spec, name) == Json("")) continue;
    if (const Json& stored = value_at(value_at(live->fields, "spec"), name); !stored.is_null()) spec[name] = stored;
  }
}

Replace replacement_for(const ObjectMeta& metadata) try {
  const auto how = metadata.annotations.find("skeg.dev/replace");
  return how == metadata.annotations.end() ? Replace::never : decode<Replace>(Json(how->second));
} catch (const ParseError& error) {
  throw Failure(std::string("the annotation skeg.dev/replace: ") + error.what());
}

}  // namespace

Wish make_wish(Json manifest, const Bundle& bundle, const std::vector<const Json*>& dependencies,
               const std::optional<Object>& live, ConfigHasher& hasher) {
  drop_nulls(manifest);
  manifest.erase("status");
  Wish wish{.object = object_of(manifest)};
  Object& object = wish.object;
  object.fields.erase("metadata");  // What is left there is obsolete, such as `initializers`.

  ObjectMeta& given = object.metadata;
  if (!given.namespace_.empty() && given.namespace_ != bundle.metadata.namespace_) {
    throw Failure("metadata.namespace must be the Bundle's, " + detail::json_quoted(bundle.metadata.namespace_) +
                  ", or left out");
  }
  if (given.annotations.contains(smith("deletionTimestamp"))) {
    throw Failure("only the operator may set the annotation " + smith("deletionTimestamp"));
  }
  object.metadata = ObjectMeta{.name = std::move(given.name),
                               .annotations = std::move(given.annotations),
                               .finalizers = std::move(given.finalizers),
                               .labels = std::move(given.labels),
                               .namespace_ = bundle.metadata.namespace_,
                               .ownerReferences = owners_for(std::move(given.ownerReferences), bundle, dependencies)};

  wish.options.replace = replacement_for(object.metadata);
  if (object.apiVersion == "apps/v1" && object.kind == "Deployment") {
    follow_replica_rule(wish, live);
    complete_pod_template(map_in(object.fields["spec"], "template"), live, hasher);
  } else if (object.apiVersion == "v1" && object.kind == "Service" && wish.options.replace == Replace::never) {
    keep_address(map_in(object.fields, "spec"), live);
  }
  return wish;
}

}  // namespace skeg::bundles
