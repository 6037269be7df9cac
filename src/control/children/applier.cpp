#include "control/applier.hpp"

#include <algorithm>

#include "client/backoff.hpp"
#include "control/drift.hpp"
#include "control/marks.hpp"
#include "control/preconditions.hpp"
#include "model/base64.hpp"
#include "model/json_walk.hpp"

namespace skeg::detail {
namespace {

using namespace std::chrono_literals;

constexpr unsigned repairs_before_yielding = 3;
constexpr Backoff fight_backoff{1s, 5min};
constexpr auto fight_forgotten_after = 1min;

const Json& digest_in(const Json& object) {
  return member(member(member(object, "metadata"), "annotations"), applied_annotation);
}

bool agree_at(const std::vector<std::string>& paths, const Json& wanted, const Json& live) {
  return std::ranges::all_of(paths, [&](const std::string& path) {
    const Json::json_pointer pointer(path);
    return !wanted.contains(pointer) || (live.contains(pointer) && live.at(pointer) == wanted.at(pointer));
  });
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
  if (metadata.contains("annotations")) metadata["annotations"].erase(applied_annotation);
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
  return object;
}

std::vector<std::string> paths_in_body(std::vector<std::string> paths, const Resource& resource) {
  constexpr std::string_view string_data = "/stringData";
  for (std::string& path : paths) {
    if (is_secret(resource) && path.starts_with(string_data)) path.replace(0, string_data.size(), "/data");
  }
  return paths;
}

Applier::Applier(Gateway& gateway, const Binding& binding, Key key, Json wanted, std::string manager, bool marked)
    : gateway_(gateway),
      binding_(binding),
      key_(std::move(key)),
      wanted_(std::move(wanted)),
      wanted_hash_(json_hash(wanted_)),
      manager_(std::move(manager)),
      marked_(marked) {}

bool Applier::was_applied_before() const {
  return gateway_.pass.memory().applied.contains({binding_.kind.resource.full_name(), key_});
}

RecordPtr Applier::create(Json body) {
  body["metadata"]["resourceVersion"] = only_if_absent;
  RecordPtr created = send_apply(body, false);
  return remember(created, tree(*created));
}

RecordPtr Applier::update(const RecordPtr& current, const UpdateRules& rules) {
  const bool resets =
      rules.initial_values != nullptr && !agree_at(rules.initial, *rules.initial_values, tree(*current));
  const bool same_wish = !resets && was_applied_before() && memory().wanted == wanted_hash_;
  if (same_wish && memory().version == current->version) return current;

  const Json live = tree(*current);
  const bool maybe_settled =
      same_wish || (!resets && !was_applied_before() && (!marked_ || digest_in(live) == digest_in(wanted_)));
  if (same_wish ? memory().content == content_hash(live, wanted_) : maybe_settled && marked_ && covers(live, wanted_)) {
    return remember(current, live);
  }

  Json body = wanted_;
  const Json& values = resets ? *rules.initial_values : live;
  for (const std::string& path : rules.initial) {
    // Leaving the field out would remove it, unless someone else has taken it over by now.
    if (const Json::json_pointer pointer(path); values.contains(pointer)) body[pointer] = values.at(pointer);
  }
  body["metadata"]["uid"] = current->uid;
  body["metadata"]["resourceVersion"] = current->version;

  // Only the server knows which differences are its own rewriting and which fields are other people's.
  if (maybe_settled && (marked_ || same_wish || covers(live, wanted_))) {
    if (same_content(tree(*send_apply(body, true)), live)) return remember(current, live);
    if (same_wish && must_yield(body)) return current;
  }
  if (rules.reset_status) remove_outdated_status(body, live);
  RecordPtr applied = send_apply(body, false);
  if (same_wish) {
    ++memory().repairs;
    memory().last_repair = gateway_.pass.now();
  }
  return remember(applied, tree(*applied));
}

Applied& Applier::memory() const { return gateway_.pass.memory().applied[{binding_.kind.resource.full_name(), key_}]; }

Json Applier::tree(const Record& record) const {
  try {
    return tree_of(record, binding_.kind.resource, binding_.kind.type);
  } catch (const ParseError&) {
    return Json::object();  // It has drifted out of its type, which an apply may well mend.
  }
}

RecordPtr Applier::send_apply(const Json& body, bool dry_run, bool force) const {
  const auto mask = [this](std::string text) { return gateway_.pass.redactor.clean(std::move(text)); };
  const Reply reply = send(gateway_.client, {.resource = binding_.kind.resource,
                                             .verb = Verb::patch,
                                             .key = key_,
                                             .patch_type = PatchType::apply,
                                             .body = dump_json(body),
                                             .dry_run = dry_run,
                                             .force = force,
                                             .field_manager = manager_,
                                             .mask = mask});
  return record_of(reply.format, reply.body);
}

RecordPtr Applier::remember(RecordPtr record, const Json& live) {
  Applied& applied = memory();
  applied.wanted = wanted_hash_;
  applied.version = record->version;
  applied.content = content_hash(live, wanted_);
  return record;
}

// An apply cannot remove another writer's field. So the status goes first, and the apply names the version without it:
// neither a crash nor a quick controller can leave an old status beside the new spec.
void Applier::remove_outdated_status(Json& body, const Json& live) const {
  if (binding_.kind.resource.has_status || !live.contains("status")) return;
  Json changed = tree(*send_apply(body, true));
  changed["metadata"] = member(live, "metadata");
  if (same_content(changed, live)) return;
  Json& version = body["metadata"]["resourceVersion"];
  const Reply reply =
      send(gateway_.client, {.resource = binding_.kind.resource,
                             .verb = Verb::patch,
                             .key = key_,
                             .body = dump_json({{"metadata", {{"resourceVersion", version}}}, {"status", nullptr}})});
  version = record_of(reply.format, reply.body)->version;
}

bool Applier::must_yield(const Json& body) {
  Applied& applied = memory();
  const bool fighting = applied.repairs >= repairs_before_yielding;
  const auto pause = fighting ? fight_backoff.delay(applied.repairs - repairs_before_yielding + 1, 0) : 0ns;
  const Instant resume = applied.last_repair + pause;
  if (gateway_.pass.now() > resume + fight_forgotten_after) applied.repairs = 0;
  if (gateway_.pass.now() >= resume) return false;
  warn_of_fight(body);
  gateway_.pass.wake_at(resume);
  return true;
}

// Without force the server refuses, and names each field with its manager.
void Applier::warn_of_fight(const Json& body) const {
  std::string fields;
  try {
    send_apply(body, true, false);
  } catch (const ApiError& error) {
    if (!error.status().details) return;
    for (const StatusCause& cause : error.status().details->causes) {
      if (cause.reason != "FieldManagerConflict") continue;
      fields += format("{}{} ({})", fields.empty() ? ": " : ", ", cause.field, cause.message);
    }
  }
  const std::string message = format("another writer keeps changing {}, so repairs are slowed{}",
                                     describe(binding_.kind.resource, key_), fields);
  gateway_.pass.log.warning("{}", message);
  gateway_.pass.send_event("FieldFight", message, {.warning = true, .action = "Apply"});
}

}  // namespace skeg::detail
