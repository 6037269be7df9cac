#include "testing/explorer/authorship.hpp"

#include <algorithm>
#include <string>

#include <skeg/model/codec.hpp>
#include <skeg/model/json_fields.hpp>

#include "support/text/json.hpp"

namespace skeg::detail {
namespace {

using ValuePointers = std::vector<Json::json_pointer>;

Json scenario_fields(const LedgerObject& object) {
  Json all = Json::object();
  for (const Json& entry : items_at(object.content, "metadata.managedFields")) {
    if (object.scenario_managers.contains(text_at(entry, "manager"))) all.merge_patch(entry.value("fieldsV1", all));
  }
  return all;
}

void add_values_below(const Json& value, const Json::json_pointer& at, ValuePointers& found) {
  if (!value.is_structured()) {
    if (!value.is_null()) found.push_back(at);
    return;
  }
  for (const auto& item : value.items()) add_values_below(item.value(), at / item.key(), found);
}

bool has_list_keys(const Json& item, const Json& keys) {
  return std::ranges::all_of(keys.get_ref<const Json::object_t&>(),
                             [&](const auto& key) { return member(item, key.first) == key.second; });
}

// An item whose key is edited is another item, which an apply rightly leaves alone.
void add_owned_values(const Json& fields, const Json& value, const Json& keys, const Json::json_pointer& at,
                      ValuePointers& found) {
  for (const auto& field : fields.items()) {
    const std::string name = field.key().substr(std::min<std::size_t>(2, field.key().size()));
    if (field.key().starts_with("f:") && !keys.contains(name)) {
      if (field.value().empty()) add_values_below(member(value, name), at / name, found);
      add_owned_values(field.value(), member(value, name), {}, at / name, found);
    } else if (field.key().starts_with("k:") && value.is_array()) {
      const Json item_keys = parse_json(name);
      for (std::size_t i = 0; i < value.size(); ++i) {
        if (has_list_keys(value[i], item_keys)) add_owned_values(field.value(), value[i], item_keys, at / i, found);
      }
    }
  }
}

}  // namespace

Json authored_metadata(const LedgerObject& object) {
  const Json fields = member(scenario_fields(object), "f:metadata");
  Json metadata = object.content.at("metadata");
  const auto keep_authored = [&](const std::string& part, const auto& field_of) {
    if (!metadata.contains(part)) return;
    Json& all = metadata[part];
    for (auto item = all.begin(); item != all.end();) {
      item = member(fields, "f:" + part).contains(field_of(item)) ? std::next(item) : all.erase(item);
    }
    if (all.empty()) metadata.erase(part);
  };
  for (const char* part : {"labels", "annotations"}) {
    keep_authored(part, [](const Json::iterator& item) { return "f:" + item.key(); });
  }
  keep_authored("finalizers", [](const Json::iterator& item) { return "v:" + item->dump(); });
  keep_authored("ownerReferences",
                [](const Json::iterator& item) { return "k:" + Json{{"uid", item->at("uid")}}.dump(); });
  return metadata;
}

bool scenario_wrote_status(const LedgerObject& object) { return scenario_fields(object).contains("f:status"); }

bool scenario_wrote_more_than_status(const LedgerObject& object) {
  const Json fields = scenario_fields(object);
  return fields.size() > fields.count("f:status");
}

std::vector<Json> applied_field_sets(const LedgerObject& object) {
  std::vector<Json> sets;
  for (const Json& entry : items_at(object.content, "metadata.managedFields")) {
    if (text_at(entry, "operation") != "Apply" || entry.contains("subresource")) continue;
    if (!object.scenario_managers.contains(text_at(entry, "manager"))) sets.push_back(member(entry, "fieldsV1"));
  }
  return sets;
}

std::vector<Json::json_pointer> applied_values(const LedgerObject& object) {
  ValuePointers found;
  for (Json fields : applied_field_sets(object)) {
    if (!fields.is_object()) continue;
    if (object.resource.full_name() == "secrets" && fields.contains("f:stringData")) {
      fields["f:data"].merge_patch(Json(fields["f:stringData"]));
    }
    fields.erase("f:metadata");
    fields.erase("f:status");
    add_owned_values(fields, object.content, {}, Json::json_pointer(), found);
  }
  return found;
}

}  // namespace skeg::detail
