#include "control/children/inheritance.hpp"

#include <utility>

#include <skeg/model/codec.hpp>
#include <skeg/model/json_fields.hpp>

#include "control/sources/live.hpp"
#include "support/text/json.hpp"

namespace skeg::detail {
namespace {

// The server's name for all who wrote an object before it kept track of fields.
constexpr std::string_view unknown_writers = "before-first-apply";

Json managers_among(const Json& object) { return value_at(object, "metadata.managedFields"); }

bool is_predecessor(const Json& entry, const std::string& owner_uid) {
  const Json& references = member(member(member(entry, "fieldsV1"), "f:metadata"), "f:ownerReferences");
  return text_at(entry, "manager") == unknown_writers || references.contains(R"(k:{"uid":")" + owner_uid + "\"}");
}

/// Takes out of an entry what is ours from now on: the labels, the owners, and the top-level fields and annotations
/// that `body` has. The rest stays, since it may be data that a person put there before handing the object over.
Json take_fields(Json& entry, const Json& body) {
  Json& fields = entry["fieldsV1"];
  Json taken = Json::object();
  const auto take = [&](const Json::json_pointer& place) {
    if (!fields.contains(place)) return;
    taken[place] = fields.at(place);
    fields.at(place.parent_pointer()).erase(place.back());
  };
  for (const auto& [name, value] : body.items()) {
    if (name != "metadata" && name != "status") take(Json::json_pointer() / ("f:" + name));
  }
  const Json::json_pointer metadata("/f:metadata");
  take(metadata / "f:labels");
  take(metadata / "f:ownerReferences");
  for (const auto& [name, value] : member(member(body, "metadata"), "annotations").items()) {
    take(metadata / "f:annotations" / ("f:" + name));
  }
  if (member(fields, "f:metadata").empty()) fields.erase("f:metadata");
  return taken;
}

}  // namespace

RecordPtr inherit_fields(const Client& client, const Primary& owner, const Resource& resource, const RecordPtr& current,
                         Json body) {
  const std::string& manager = owner.spec.name;
  Json entries = managers_among(read_with_managers(client, resource, current->key));
  if (entries.empty()) {
    // The first apply gives every existing field to the unknown writers, and a dry run shows how.
    body["metadata"]["uid"] = current->uid;
    const Reply trial = send(client, {.resource = resource,
                                      .verb = Verb::patch,
                                      .key = current->key,
                                      .patch_type = PatchType::apply,
                                      .body = dump_json(body),
                                      .dry_run = true,
                                      .force = true,
                                      .field_manager = manager});
    entries = managers_among(parse_json(trial.body));
  }

  Json heir{{"manager", manager}, {"operation", "Apply"}, {"fieldsType", "FieldsV1"}, {"fieldsV1", Json::object()}};
  Json managers = Json::array();
  bool inherits = false;
  for (Json& entry : entries) {
    const bool is_ours = text_at(entry, "manager") == manager && text_at(entry, "operation") == "Apply";
    // Fields can be merged only within one API version.
    const bool fits = !heir.contains("apiVersion") || member(heir, "apiVersion") == member(entry, "apiVersion");
    if (fits && !entry.contains("subresource") && (is_ours || is_predecessor(entry, owner.record->uid))) {
      heir["apiVersion"] = member(entry, "apiVersion");
      heir["fieldsV1"].update(is_ours ? std::exchange(entry["fieldsV1"], Json::object()) : take_fields(entry, body),
                              true);
      inherits |= !is_ours;
    }
    if (!member(entry, "fieldsV1").empty()) managers.push_back(std::move(entry));
  }
  if (!inherits) return current;

  managers.push_back(std::move(heir));
  return patch_metadata_of(client, resource, *current, {{"managedFields", std::move(managers)}});
}

}  // namespace skeg::detail
