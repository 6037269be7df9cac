#include "plans/controller/takeover/earlier_objects.hpp"

#include <algorithm>

#include <skeg/model/codec.hpp>
#include <skeg/model/object.hpp>

#include "plans/controller/objects/decoration.hpp"
#include "plans/controller/objects/dependency_hash.hpp"
#include "plans/controller/objects/fields.hpp"

namespace skeg::plans {
namespace {

/// An item may leave a key, such as a port's protocol, to the server.
bool has_keys(const Json& item, const Json& keys) {
  for (const auto& [name, value] : keys.items()) {
    if (item.contains(name) && item.at(name) != value) return false;
  }
  return true;
}

bool owns_annotation(const Json& fields, const char* name) {
  return value_at(fields, "f:metadata.f:annotations").contains(std::string("f:") + name);
}

/// The part of the `fieldsV1` of an entry of `managedFields` that `value` sets.
Json fields_present_in(const Json& fields, const Json& value) {
  Json present = Json::object();
  for (const auto& [key, below] : fields.items()) {
    if (key.starts_with("f:")) {
      if (const auto found = value.find(key.substr(2)); found != value.end()) {
        present[key] = fields_present_in(below, *found);
      }
    } else if (key.starts_with("k:")) {
      const Json keys = Json::parse(key.substr(2));
      const auto found =
          std::find_if(value.begin(), value.end(), [&](const Json& item) { return has_keys(item, keys); });
      if (found != value.end()) present[key] = fields_present_in(below, *found);
    } else {
      present[key] = below;
    }
  }
  return present;
}

/// What KUDO last applied, or null.
Json kudos_copy(const Json& live) try {
  const Json& text = annotation(live, last_applied_annotation);
  Json copy = text.is_string() ? parse_json(text.get_ref<const std::string&>()) : Json();
  return value_at(copy, "metadata").is_object() ? copy : Json();
} catch (const ParseError&) {
  return nullptr;
}

bool may_have_namesake(const Run& run) try {
  const FieldSelector named =
      FieldSelector{}.where("metadata.name", FieldSelector::Op::equals, run.instance.metadata.name);
  return run.pass.client().list_metadata<Instance>({.fields = named, .all_namespaces = true}).to_vector().size() > 1;
} catch (const ApiError& error) {
  if (error.code() != 403) throw;
  return true;  // The operator is confined to some namespaces.
}

/// The server stores those in `data`.
void count_string_data(Json& secret) {
  const Json plain = value_at(secret, "stringData");
  for (const auto& [key, text] : plain.items()) secret["data"][key] = "";
}

Json applied_entry(const Json& live, Json fields) {
  return {{"manager", field_manager},
          {"operation", "Apply"},
          {"apiVersion", value_at(live, "apiVersion")},
          {"fieldsType", "FieldsV1"},
          {"fieldsV1", std::move(fields)}};
}

}  // namespace

bool is_of_own_run(const Instance& instance, const ObjectMeta& object) {
  const auto uid = object.annotations.find(run_annotation);
  return uid != object.annotations.end() && std::ranges::any_of(instance.status.planStatus, [&](const auto& plan) {
           return plan.second.uid == uid->second;
         });
}

bool is_earlier_object(const Run& run, const ObjectMeta& object) {
  const ObjectMeta& instance = run.instance.metadata;
  if (std::ranges::count(object.ownerReferences, instance.uid, &OwnerReference::uid) > 0) return true;
  const auto has_label = [&](const char* name, const std::string& value) {
    return object.labels.contains(name) && object.labels.at(name) == value;
  };
  if (!has_label(heritage_label, "kudo") || !has_label(instance_label, instance.name) ||
      !has_label(operator_label, run.version.operator_.name)) {
    return false;
  }
  return !object.namespace_.empty() || is_of_own_run(run.instance, object) || !may_have_namesake(run);
}

void take_over_fields(const Client& objects, const std::string& name) {
  const Json live = encode(objects.get(name).value_or(Object{}));
  Json copy = kudos_copy(live);
  Json patch;
  if (!copy.is_null()) {
    // The copy goes, since it repeats a Secret's values. Its digest stays, in case the apply that follows fails.
    copy["apiVersion"] = value_at(live, "apiVersion");
    copy["kind"] = value_at(live, "kind");
    Json marks = copy;
    marks["metadata"]["annotations"] = Json::object();
    note_plain_digest(marks);
    patch["metadata"]["annotations"] = marks["metadata"]["annotations"];
    count_string_data(copy);
  }

  Json ours = Json::object();
  Json entries = Json::array();
  bool needed = !annotation(live, last_applied_annotation).is_null();
  for (const Json& entry : items_at(live, "metadata.managedFields")) {
    const Json fields = entry.value("fieldsV1", Json::object());
    const bool applied = value_at(entry, "operation") == "Apply";
    const bool by_us = value_at(entry, "manager") == field_manager;
    const bool by_kudo = !applied && owns_annotation(fields, last_applied_annotation);
    if (!text_at(entry, "subresource").empty() || !(by_us || by_kudo)) {
      entries.push_back(entry);
      continue;
    }
    needed |= !applied;
    // KUDO's entry also has the server's defaults, which might come out otherwise if they were dropped and set anew.
    ours.update(by_kudo && !copy.is_null() ? fields_present_in(fields, copy) : fields, true);
  }
  if (!needed) return;
  entries.push_back(applied_entry(live, std::move(ours)));
  patch["metadata"]["resourceVersion"] = value_at(live, "metadata.resourceVersion");
  patch["metadata"]["managedFields"] = std::move(entries);
  patch["metadata"]["annotations"][last_applied_annotation] = nullptr;
  objects.patch(name, Patch::merge(std::move(patch)));
}

void reclaim_restored_fields(const Client& objects, Json rendered) {
  const std::string name = text_at(rendered, "metadata.name");
  const Json live = encode(objects.get(name).value_or(Object{}));
  Json::array_t entries = items_at(live, "metadata.managedFields");
  const auto restorer = std::find_if(entries.begin(), entries.end(), [](const Json& entry) {
    return text_at(entry, "manager") != field_manager && text_at(entry, "subresource").empty() &&
           owns_annotation(value_at(entry, "fieldsV1"), run_annotation) &&
           owns_annotation(value_at(entry, "fieldsV1"), "skeg.dev/applied");
  });
  if (restorer == entries.end()) return;
  count_string_data(rendered);
  *restorer = applied_entry(live, fields_present_in(value_at(*restorer, "fieldsV1"), rendered));
  const Json changes{{"resourceVersion", value_at(live, "metadata.resourceVersion")},
                     {"managedFields", std::move(entries)}};
  objects.patch(name, Patch::merge({{"metadata", changes}}));
}

}  // namespace skeg::plans
