#include "control/children.hpp"

#include <algorithm>

#include <skeg/model/json_fields.hpp>

#include "control/applier.hpp"
#include "control/drift.hpp"
#include "control/inheritance.hpp"
#include "control/marks.hpp"
#include "control/ownership.hpp"
#include "model/json_walk.hpp"

namespace skeg::detail {
namespace {

Key key_in(const PassState& pass, const Resource& resource, const Json& object) {
  const Json& metadata = member(object, "metadata");
  const std::string name = text_at(metadata, "name");
  if (name.empty()) throw UsageError(format("a {} cannot be applied without metadata.name", resource.kind));
  return full_key(pass, resource, {text_at(metadata, "namespace"), name});
}

const Binding& declared_binding(Gateway& gateway, const KindInfo& kind, bool Use::* right,
                                std::string_view declaration) {
  const auto is_declared = [&](const Use& use) { return use.kind->resource == kind.resource && use.*right; };
  if (&kind.type != &type_of<Object>() && std::ranges::none_of(gateway.pass.spec.uses, is_declared)) {
    throw UsageError(format("the controller {0} writes {1} without declaring it: add .{2}<{1}>()",
                            gateway.pass.spec.name, kind.resource.kind, declaration));
  }
  return binding_of(gateway, kind);
}

void check_in_scope(const Binding& binding, const Key& key, const Json& body) {
  const Scope& scope = binding.source_for(key.namespace_).scope();
  if ((scope.labels.empty() && scope.fields.empty()) || scope.selects(*record_of(Format::json, dump_json(body))))
    return;
  throw UsageError(
      format("{} would be outside the cache of {}, which would then never see it: make it match, or widen "
             ".owns<{}>()",
             describe(scope.resource, key), scope.str(), scope.resource.kind));
}

Json without_fields(Json body, const std::vector<std::string>& paths) {
  for (const std::string& path : paths) {
    if (!path.starts_with('/'))
      throw UsageError(format("the initial field \"{}\" must be like \"/spec/replicas\"", path));
    const Json::json_pointer pointer(path);
    if (!body.contains(pointer)) continue;
    Json& parent = body.at(pointer.parent_pointer());
    if (!parent.is_object()) throw UsageError(format("the initial field \"{}\" must not be an item of a list", path));
    parent.erase(pointer.back());
  }
  return body;
}

/// Runs `attempt` on the cached object, and again on the live one for as long as it turns out to be outdated.
RecordPtr until_current(Gateway& gateway, const Binding& binding, const Key& key,
                        const std::function<RecordPtr(const RecordPtr&)>& attempt) {
  gateway.pass.kept.insert({binding.kind.resource.full_name(), key});
  RecordPtr current = read_for_write(gateway, binding, key);
  for (int attempts = 1;; ++attempts) {
    try {
      RecordPtr result = attempt(current);
      gateway.pass.redactor.saw(binding.kind, result);
      return result;
    } catch (const ApiError& error) {
      // For a creation, 404 means that the namespace is missing.
      if (!is_outdated(error) || attempts == most_conflicts || (!current && error.code() == 404)) throw;
    }
    current = reread(gateway, binding, key);
  }
}

// Several objects may contribute to one, and must not withdraw each other's fields.
std::string contributor_name(const PassState& pass) {
  constexpr std::size_t longest_manager = 128;
  std::string name = pass.spec.name + "/" + pass.key().str();
  if (name.size() <= longest_manager) return name;
  const std::string digest = public_digest(name);
  return name.substr(0, longest_manager - digest.size()) + digest;
}

}  // namespace

RecordPtr apply_child(Gateway& gateway, const KindInfo& kind, Json child, const ChildOptions& options) {
  PassState& pass = gateway.pass;
  const Binding& binding = declared_binding(gateway, kind, &Use::owns, "owns");
  const Key key = key_in(pass, kind.resource, child);
  Json wanted = apply_body(std::move(child), kind.resource, key);
  mark_as_child(pass, kind.resource, key, options.owner, wanted["metadata"]);
  check_in_scope(binding, key, wanted);

  const std::vector<std::string> initial = paths_in_body(options.initial, kind.resource);
  std::optional<Json> with_initial;
  if (!initial.empty()) wanted = without_fields(with_initial.emplace(std::move(wanted)), initial);
  const std::string digest = public_digest(wanted);
  wanted["metadata"]["annotations"][applied_annotation] = digest;
  if (with_initial) (*with_initial)["metadata"]["annotations"][applied_annotation] = digest;
  Applier applier(gateway, binding, key, std::move(wanted), pass.spec.name, true);
  const Json& body = with_initial ? *with_initial : applier.wanted();

  return until_current(gateway, binding, key, [&](const RecordPtr& current) {
    const bool ours = current && check_ownership(pass, kind.resource, *current, options);
    // The collector may have deleted or orphaned the child before the owner's own deletion reached the cache.
    if (!ours) confirm_owner(pass, current || applier.was_applied_before());
    prepare_owner(gateway, kind, options.owner);
    if (!current) return applier.create(body);
    const bool inherits = options.inherit_fields && !metadata_in(*current).annotations.contains(applied_annotation);
    return applier.update(inherits ? inherit_fields(gateway, kind.resource, current, body) : current,
                          {.initial = initial,
                           .initial_values = options.reset_initial ? &body : nullptr,
                           .reset_status = options.reset_status});
  });
}

RecordPtr create_child_once(Gateway& gateway, const KindInfo& kind, const Key& name, const std::function<Json()>& make,
                            const ChildOptions& options) {
  PassState& pass = gateway.pass;
  const Binding& binding = declared_binding(gateway, kind, &Use::owns, "owns");
  const Key key = full_key(pass, kind.resource, name);
  const ObjectId id{kind.resource.full_name(), key};

  RecordPtr child = until_current(gateway, binding, key, [&](const RecordPtr& current) {
    if (current && check_ownership(pass, kind.resource, *current, options)) return current;
    confirm_owner(pass, current || pass.memory().applied.contains(id));
    prepare_owner(gateway, kind, options.owner);

    Call call{.resource = kind.resource, .verb = current ? Verb::patch : Verb::create, .key = key};
    Json body = current ? Json() : apply_body(make(), kind.resource, key);
    if (current) {
      body["metadata"]["resourceVersion"] = current->version;
      for (const OwnerReference& other : metadata_in(*current).ownerReferences) {
        body["metadata"]["ownerReferences"].push_back(encode(other));
      }
    }
    mark_as_child(pass, kind.resource, key, options.owner, body["metadata"]);
    if (!current) check_in_scope(binding, key, body);
    call.body = dump_json(body);
    const Reply reply = send(gateway.client, std::move(call));
    return record_of(reply.format, reply.body);
  });
  pass.memory().applied.try_emplace(id);
  return child;
}

RecordPtr contribute_fields(Gateway& gateway, const KindInfo& kind, Json partial) {
  PassState& pass = gateway.pass;
  const Binding& binding = declared_binding(gateway, kind, &Use::contributes, "contributes");
  const Key key = key_in(pass, kind.resource, partial);
  Applier applier(gateway, binding, key, apply_body(std::move(partial), kind.resource, key), contributor_name(pass),
                  false);
  return until_current(gateway, binding, key,
                       [&](const RecordPtr& current) { return current ? applier.update(current) : nullptr; });
}

}  // namespace skeg::detail
