#include "control/children/writer.hpp"

#include "control/children/applier.hpp"
#include "control/children/expiry.hpp"
#include "control/children/inheritance.hpp"
#include "control/children/rules/drift.hpp"
#include "control/children/rules/normalise.hpp"
#include "control/children/rules/refusals.hpp"
#include "control/children/target.hpp"
#include "control/sources/marks.hpp"

namespace skeg::detail {
namespace {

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

/// One child that a pass asks for by name.
class NamedChild {
 public:
  NamedChild(AccessState& gateway, const KindInfo& kind, Key name, const ChildOptions& options)
      : binding(declared_binding(gateway, kind, name, &Use::owns, "owns")),
        key(std::move(name)),
        id(kind.resource.full_name(), key),
        owner(options.owner),
        gateway_(gateway),
        pass_(gateway.pass),
        kind_(kind),
        options_(options) {
    pass_.handled.kept.insert(id);
    // What an orphaning delete has let go of must not be tied again by the cleanup.
    const RecordPtr cached = pass_.record->deleting ? read_cached(gateway, binding, key) : nullptr;
    if (!cached) return;
    const ObjectMeta metadata = metadata_in(*cached);
    if (has_lost_reference(parent_of(pass_), kind.resource, metadata) || ownership_of(metadata) == Owner::mark)
      owner = Owner::mark;
  }

  /// Calls `write` with the child and its metadata once it is known to be ours, or with null if there is none, unless
  /// `finished` gives a Job that was meant to go.
  RecordPtr write(const std::function<RecordPtr()>& finished,
                  const std::function<RecordPtr(const RecordPtr&, const ObjectMeta&)>& write) {
    return until_current(gateway_, binding, key, read_for_write(gateway_, binding, key), [&](const RecordPtr& current) {
      const ObjectMeta metadata = current ? metadata_in(*current) : ObjectMeta{};
      if (current && !is_ours_without_reference(metadata)) claim(parent_of(pass_), kind_.resource, metadata, options_);
      if (!current || current->deleting) {
        if (RecordPtr job = finished()) return job;
      }
      const bool is_tied = owner == Owner::reference || owner == Owner::label;
      // The collector may have deleted or orphaned the child before the owner's own deletion reached the cache.
      if (!current || (is_tied && current->owner_uid() != pass_.record->uid)) {
        confirm_owner(pass_, current || pass_.memory().applied.contains(id));
      }
      prepare_owner(gateway_, kind_, owner, current != nullptr);
      RecordPtr child = write(current, metadata);
      pass_.handled.tied.insert(child->uid);
      return note_if_finished(gateway_, kind_, child);
    });
  }

  const Binding& binding;
  const Key key;
  const ObjectId id;
  Owner owner;

 private:
  /// A cleanup may still use an orphan. And a child that was restored alone has lost its reference by nobody's wish.
  bool is_ours_without_reference(const ObjectMeta& metadata) const {
    const Parent parent = parent_of(pass_);
    return has_lost_reference(parent, kind_.resource, metadata) && is_made_by(parent, metadata) &&
           (pass_.record->deleting ? owner == Owner::mark : !was_written_by_us(gateway_, kind_.resource, metadata));
  }

  AccessState& gateway_;
  PassState& pass_;
  const KindInfo& kind_;
  const ChildOptions& options_;
};

/// Deletes a child that cannot be changed, and makes it again if it went at once.
RecordPtr replace(AccessState& gateway, const NamedChild& child, const RecordPtr& current, Applier& applier,
                  const Json& body, Replace how) {
  if (current->deleting) return current;
  if (const auto objection = applier.sender().objection_to_creating(body)) throw ApiError(*objection);
  const Resource& resource = child.binding.kind.resource;
  delete_version(gateway, resource, *current,
                 how == Replace::orphaning ? Propagation::orphan : Propagation::background);
  gateway.pass.send_event("Replaced",
                          describe(resource, child.key) + " is deleted and made again, to change an immutable field",
                          {.action = "Apply"});
  const RecordPtr going = reread(gateway, child.binding, child.key);
  return going && going->uid == current->uid ? going : applier.create(body);
}

}  // namespace

RecordPtr apply_child(AccessState& gateway, const KindInfo& kind, Json object, const ChildOptions& options) {
  PassState& pass = gateway.pass;
  const Resource& resource = kind.resource;
  NamedChild child(gateway, kind, key_in(pass, resource, object), options);
  Json wanted = apply_body(std::move(object), resource, child.key);
  std::vector<std::string> initial = paths_in_body(options.initial, resource);
  const std::string job_digest = postpone_expiry(pass, resource, wanted);
  if (!job_digest.empty()) initial.push_back(time_to_live_path);
  add_ties(parent_of(pass), resource, child.key, child.owner, wanted["metadata"]);
  check_in_scope(child.binding, child.key, wanted);

  std::optional<Json> with_initial;
  if (!initial.empty()) wanted = without_fields(with_initial.emplace(std::move(wanted)), initial);
  const auto mark = [&, digest = public_digest(wanted)](Json& body) {
    body["metadata"]["annotations"][applied_annotation] = digest;
    add_marks(parent_of(pass), resource, child.key, child.owner, body["metadata"]);
  };
  mark(wanted);
  if (with_initial) mark(*with_initial);
  Applier applier(gateway, child.binding, child.id, std::move(wanted), pass.spec.name, true);
  const Json& body = with_initial ? *with_initial : applier.wanted();

  const auto finished = [&] {
    return job_digest.empty() ? nullptr : finished_job(pass, resource, child.key, job_digest, body);
  };
  return child.write(finished, [&](RecordPtr current, const ObjectMeta& metadata) {
    if (!current) return applier.create(body);
    // An apply adds ties, but removes only those that it alone owns.
    if (metadata.annotations.contains(child_annotation) && ownership_of(metadata) != child.owner) {
      current = update_marks(gateway, resource, current, child.owner);
    }
    if (job_digest.empty() && metadata.annotations.contains(expiring_annotation))
      current = cancel_expiry(gateway, resource, current);
    if (options.inherit_fields && !metadata.annotations.contains(applied_annotation)) {
      current = inherit_fields(gateway, resource, current, body);
    }
    try {
      return applier.update(current, {.initial = initial,
                                      .initial_values = options.reset_initial ? &body : nullptr,
                                      .reset_status = options.reset_status});
    } catch (const ImmutableChange&) {
      if (options.replace == Replace::never ||
          asks_for_new_address(resource, body, tree_of(*current, resource, kind.type)))
        throw;
      return replace(gateway, child, current, applier, body, options.replace);
    }
  });
}

RecordPtr create_child_once(AccessState& gateway, const KindInfo& kind, const Key& name,
                            const std::function<Json()>& make, const ChildOptions& options) {
  PassState& pass = gateway.pass;
  const Resource& resource = kind.resource;
  NamedChild child(gateway, kind, full_key(pass, resource, name), options);
  const auto finished = [&] {
    return finished_job(pass, resource, child.key, "", apply_body(Json::object(), resource, child.key));
  };
  RecordPtr result = child.write(finished, [&](const RecordPtr& current, const ObjectMeta&) {
    if (current) return update_marks(gateway, resource, current, child.owner);
    Json body = apply_body(make(), resource, child.key);
    postpone_expiry(pass, resource, body);
    add_ties(parent_of(pass), resource, child.key, child.owner, body["metadata"]);
    add_marks(parent_of(pass), resource, child.key, child.owner, body["metadata"]);
    check_in_scope(child.binding, child.key, body);
    const Reply reply =
        send(gateway.client, {.resource = resource, .verb = Verb::create, .key = child.key, .body = dump_json(body)});
    return record_of(reply.format, reply.body);
  });
  pass.memory().applied.try_emplace(child.id);
  return result;
}

bool remove_child(AccessState& gateway, const KindInfo& kind, const Key& name, const ChildOptions& options,
                  Propagation propagation) {
  PassState& pass = gateway.pass;
  const Key key = full_key(pass, kind.resource, name);
  const Binding& binding = declared_binding(gateway, kind, key, &Use::owns, "owns");
  forget_job(pass, kind.resource, key);
  const auto remove = [&](const RecordPtr& current) -> RecordPtr {
    if (!current) return nullptr;
    claim(parent_of(pass), kind.resource, metadata_in(*current),
          {.owner = options.owner, .recognises = options.recognises});
    if (current->deleting) return current;
    if (current->controller_uid != pass.record->uid) confirm_owner(pass, true);
    delete_version(gateway, kind.resource, *current, propagation);
    return read_cached(gateway, binding, key);
  };
  return !until_current(gateway, binding, key, read_for_write(gateway, binding, key), remove);
}

}  // namespace skeg::detail
