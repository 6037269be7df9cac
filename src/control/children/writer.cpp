#include "control/children/writer.hpp"

#include "control/children/applier.hpp"
#include "control/children/expiry.hpp"
#include "control/children/inheritance.hpp"
#include "control/children/rules/drift.hpp"
#include "control/children/rules/normalise.hpp"
#include "control/children/rules/refusals.hpp"
#include "control/children/target.hpp"
#include "control/sources/live.hpp"
#include "control/sources/marks.hpp"
#include "model/types/stored.hpp"
#include "support/hash.hpp"

namespace skeg::detail {
namespace {

void check_in_scope(const Binding& binding, const Key& key, const Json& body) {
  const Scope& scope = binding.scope();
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

/// For the calls that only find out whose the child is.
void refuse_options_of_apply(const ChildOptions& options, std::string_view call) {
  const char* given = !options.initial.empty()            ? "initial"
                      : options.reset_initial             ? "reset_initial"
                      : options.inherit_fields            ? "inherit_fields"
                      : options.reset_status              ? "reset_status"
                      : options.replace != Replace::never ? "replace"
                                                          : nullptr;
  if (given != nullptr) throw UsageError(format("{} cannot honour the option .{}, which is for apply", call, given));
}

/// One child that a pass asks for by name.
class NamedChild {
 public:
  NamedChild(const Writing& writing, const KindInfo& kind, Key name, const ChildOptions& options)
      : binding(declared_binding(writing.reader, writing.owner.spec, kind, name, &Use::owns, "owns")),
        key(std::move(name)),
        id(writing.id_of(kind.resource, key)),
        owner(options.owner == Owner::reference && writing.is_elsewhere() ? Owner::label : options.owner),
        writing_(writing),
        primary_(writing.owner),
        kind_(kind),
        options_(options) {
    writing_.handled.kept.insert(id);
    // What an orphaning delete has let go of must not be tied again by the cleanup.
    const RecordPtr cached = primary_.record->deleting ? writing.reader.read_cached(binding, key) : nullptr;
    if (!cached) return;
    const ObjectMeta metadata = metadata_in(*cached);
    if (has_lost_reference(parent_of(primary_), kind.resource, metadata) || ownership_of(metadata) == Owner::mark)
      owner = Owner::mark;
  }

  /// Calls `write` with the child and its metadata once it is known to be ours, or with null if there is none, unless
  /// `finished` gives a Job that was meant to go.
  RecordPtr write(const std::function<RecordPtr()>& finished,
                  const std::function<RecordPtr(const RecordPtr&, const ObjectMeta&)>& write) {
    return until_current(writing_.reader, binding, key, found(), [&](const RecordPtr& current) {
      const ObjectMeta metadata = current ? metadata_in(*current) : ObjectMeta{};
      if (current && !is_ours_without_reference(metadata))
        claim(parent_of(writing_), kind_.resource, metadata, options_);
      if (!current || current->deleting) {
        if (RecordPtr job = finished()) return job;
      }
      const bool is_tied = owner == Owner::reference || owner == Owner::label;
      // The collector may have deleted or orphaned the child before the owner's own deletion
      // reached the cache.
      if (!current || (is_tied && current->owner_uid() != primary_.record->uid)) {
        confirm_owner(primary_, current || primary_.memory().applied.contains(id));
      }
      prepare_owner(writing_, kind_, key, owner, current != nullptr, options_.recognises != nullptr);
      RecordPtr child = write(current, metadata);
      writing_.handled.tied.insert(child->uid);
      return note_if_finished(writing_.client(), primary_, kind_, id.second, child);
    });
  }

  /// The child, if an earlier pass left it settled for the same `given`, and at most its status has changed since. That
  /// is the usual case, and needs no tree of what is wanted.
  RecordPtr unchanged(std::size_t given) {
    Applied* const applied = can_stay_settled() ? known() : nullptr;
    if (applied == nullptr || applied->given != given || !found()) return nullptr;
    const RecordPtr& current = found();
    if (current->version != applied->version && hash_of(*current) != applied->bytes) return nullptr;
    applied->version = current->version;
    prepare_owner(writing_, kind_, key, owner, true, options_.recognises != nullptr);
    writing_.handled.tied.insert(current->uid);
    forget_job(primary_, kind_.resource, id.second);
    return current;
  }

  void note_settled(std::size_t given, const Record& result) {
    Applied* const applied = known();
    const bool is_tied = owner == Owner::reference || owner == Owner::label;
    if (applied == nullptr || applied->version != result.version || !can_stay_settled()) return;
    if ((is_tied && result.owner_uid() != primary_.record->uid) || has_expiry(kind_.resource, result)) return;
    applied->given = given;
    applied->bytes = hash_of(result);
  }

  const Binding& binding;
  const Key key;
  const ObjectId id;
  Owner owner;

 private:
  const RecordPtr& found() {
    if (!found_) found_ = writing_.reader.read_for_write(binding, key);
    return *found_;
  }

  Applied* known() const {
    const auto entry = primary_.memory().applied.find(id);
    return entry == primary_.memory().applied.end() ? nullptr : &entry->second;
  }

  /// Otherwise the answer depends on more than the child: on its owner's deletion, or on its notes.
  bool can_stay_settled() const {
    return !primary_.record->deleting && !writing_.is_elsewhere() && !options_.reset_initial;
  }

  std::size_t hash_of(const Record& record) const {
    std::string scratch;
    return hash_without_status(kind_.type, record.format, record.bytes.view(scratch));
  }

  /// A cleanup may still use an orphan. And a child that was restored alone has lost its reference by nobody's wish.
  bool is_ours_without_reference(const ObjectMeta& metadata) const {
    const Parent parent = parent_of(primary_);
    return has_lost_reference(parent, kind_.resource, metadata) && is_made_by(parent, metadata) &&
           (primary_.record->deleting
                ? owner == Owner::mark
                : !was_written_by(writing_.client(), primary_.spec.name, kind_.resource, metadata));
  }

  const Writing& writing_;
  Primary& primary_;
  const KindInfo& kind_;
  const ChildOptions& options_;
  std::optional<RecordPtr> found_;
};

/// Deletes a child that cannot be changed, and makes it again if it went at once.
RecordPtr replace(const Writing& writing, const NamedChild& child, const RecordPtr& current, Applier& applier,
                  const Json& body, Replace how) {
  if (current->deleting) return current;
  if (const auto objection = applier.sender().objection_to_creating(body)) throw ApiError(*objection);
  const Resource& resource = child.binding.kind.resource;
  delete_version(writing.client(), writing.notices.log(), resource, *current,
                 how == Replace::orphaning ? Propagation::orphan : Propagation::background);
  writing.notices.send_event("Replaced",
                             describe(resource, child.key) + " is deleted and made again, to change an immutable field",
                             {.action = "Apply"});
  const RecordPtr going = writing.reader.reread(child.binding, child.key);
  return going && going->uid == current->uid ? going : applier.create(body);
}

RecordPtr apply_tree(const Writing& writing, const KindInfo& kind, NamedChild& child, Json object,
                     const ChildOptions& options, ChildValue& value) {
  Primary& primary = writing.owner;
  const Resource& resource = kind.resource;
  Json wanted = apply_body(std::move(object), resource, child.key);
  std::vector<std::string> initial = paths_in_body(options.initial, resource);
  const std::string job_digest = postpone_expiry(resource, wanted, writing.notices, writing.fingerprint);
  if (!job_digest.empty()) initial.push_back(time_to_live_path);
  add_ties(parent_of(primary), resource, child.key, child.owner, wanted["metadata"]);
  check_in_scope(child.binding, child.key, wanted);

  std::optional<Json> with_initial;
  if (!initial.empty()) wanted = without_fields(with_initial.emplace(std::move(wanted)), initial);
  const auto mark = [&, digest = public_digest(wanted)](Json& body) {
    body["metadata"]["annotations"][applied_annotation] = digest;
    add_marks(parent_of(primary), resource, child.key, child.owner, body["metadata"]);
  };
  mark(wanted);
  if (with_initial) mark(*with_initial);
  Applier applier(writing, child.binding, child.key, child.id, std::move(wanted), primary.spec.name, true, value);
  const Json& body = with_initial ? *with_initial : applier.wanted();

  const auto finished = [&] {
    return job_digest.empty() ? nullptr
                              : finished_job(primary, writing.fingerprint, resource, child.id.second, job_digest, body);
  };
  return child.write(finished, [&](RecordPtr current, const ObjectMeta& metadata) {
    if (!current) return applier.create(body);
    // An apply adds ties, but removes only those that it alone owns.
    if (metadata.annotations.contains(child_annotation) && ownership_of(metadata) != child.owner) {
      current = update_marks(writing.client(), primary, resource, current, child.owner);
    }
    if (job_digest.empty() && metadata.annotations.contains(expiring_annotation))
      current = cancel_expiry(writing.client(), resource, current);
    if (options.inherit_fields && !metadata.annotations.contains(applied_annotation)) {
      current = inherit_fields(writing.client(), primary, resource, current, body);
    }
    try {
      return applier.update(current, {.initial = initial,
                                      .initial_values = options.reset_initial ? &body : nullptr,
                                      .reset_status = options.reset_status});
    } catch (const ImmutableChange&) {
      if (options.replace == Replace::never ||
          asks_for_new_address(resource, body, tree_of(*current, resource, kind.type)))
        throw;
      return replace(writing, child, current, applier, body, options.replace);
    }
  });
}

}  // namespace

void apply_child(const Writing& writing, const KindInfo& kind, const void* object, const ChildOptions& options,
                 void* out) {
  const std::string text = encode_text(kind.type, object);
  NamedChild child(writing, kind, key_in(writing.owner, kind.resource, metadata_of(kind.type, object)), options);
  std::size_t given = mix_text(static_cast<std::size_t>(child.owner), text);
  for (const std::string& path : options.initial) given = mix_text(given, path);

  ChildValue value(kind, out);
  RecordPtr result = child.unchanged(given);
  if (!result) {
    result = apply_tree(writing, kind, child, parse_json(text), options, value);
    child.note_settled(given, *result);
  }
  value.of(result);
}

RecordPtr create_child_once(const Writing& writing, const KindInfo& kind, const Key& name,
                            const std::function<Json()>& make, const ChildOptions& options) {
  refuse_options_of_apply(options, "create_once");
  Primary& primary = writing.owner;
  const Resource& resource = kind.resource;
  NamedChild child(writing, kind, primary.full_key(resource, name), options);
  const auto finished = [&] {
    return finished_job(primary, writing.fingerprint, resource, child.id.second, "",
                        apply_body(Json::object(), resource, child.key));
  };
  RecordPtr result = child.write(finished, [&](const RecordPtr& current, const ObjectMeta&) {
    if (current) return update_marks(writing.client(), primary, resource, current, child.owner);
    Json body = apply_body(make(), resource, child.key);
    postpone_expiry(resource, body, writing.notices, writing.fingerprint);
    add_ties(parent_of(primary), resource, child.key, child.owner, body["metadata"]);
    add_marks(parent_of(primary), resource, child.key, child.owner, body["metadata"]);
    check_in_scope(child.binding, child.key, body);
    const Reply reply =
        send(writing.client(), {.resource = resource, .verb = Verb::create, .key = child.key, .body = dump_json(body)});
    return record_in(reply);
  });
  primary.memory().applied.try_emplace(child.id);
  return result;
}

bool remove_child(const Writing& writing, const KindInfo& kind, const Key& name, const ChildOptions& options,
                  Propagation propagation) {
  refuse_options_of_apply(options, "remove");
  if (options.adopt) throw UsageError("remove cannot honour the option .adopt: it deletes only what is ours already");
  Primary& primary = writing.owner;
  const Key key = primary.full_key(kind.resource, name);
  const Binding& binding = declared_binding(writing.reader, writing.owner.spec, kind, key, &Use::owns, "owns");
  forget_job(primary, kind.resource, writing.qualified(key));
  const auto remove = [&](const RecordPtr& current) -> RecordPtr {
    if (!current) return nullptr;
    claim(parent_of(writing), kind.resource, metadata_in(*current), options);
    if (current->deleting) return current;
    if (current->attributes.controller_uid() != primary.record->uid) confirm_owner(primary, true);
    delete_version(writing.client(), writing.notices.log(), kind.resource, *current, propagation);
    return writing.reader.read_cached(binding, key);
  };
  return !until_current(writing.reader, binding, key, writing.reader.read_for_write(binding, key), remove);
}

}  // namespace skeg::detail
