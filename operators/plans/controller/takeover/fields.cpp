#include "plans/controller/tasks/writer.hpp"

#include <skeg/model/bytes.hpp>
#include <skeg/model/codec.hpp>
#include <skeg/model/object.hpp>

#include "plans/controller/objects/decoration.hpp"
#include "plans/controller/objects/dependency_hash.hpp"
#include "plans/controller/objects/field_sets.hpp"
#include "plans/controller/objects/fields.hpp"
#include "plans/controller/tasks/result.hpp"

namespace skeg::plans {
namespace {

// The server stores `stringData` as `data`, and would not remove a key that a later apply leaves out.
void fold_string_data(Json& secret) {
  const Json plain = value_at(secret, "stringData");
  if (!plain.is_object()) return;
  for (const auto& [key, value] : plain.items()) {
    if (!value.is_string()) {
      throw FatalError("TaskRenderingError", kind_and_name(secret) + ": stringData." + key + " is not a string");
    }
    secret["data"][key] = encode(Bytes(value.get<std::string>()));
  }
  secret.erase("stringData");
}

/// What KUDO last applied, or null.
Json kudos_copy(const Json& live) try {
  const Json& text = annotation(live, last_applied_annotation);
  Json copy = text.is_string() ? parse_json(text.get_ref<const std::string&>()) : Json();
  return value_at(copy, "metadata").is_object() ? copy : Json();
} catch (const ParseError&) {
  return nullptr;
}

/// An apply removes only what the same manager applied, so the fields that plans wrote in other ways become ours first.
/// Returns them all.
Json claim_fields(const Client& objects, const Json& live) {
  Json copy = kudos_copy(live);
  Json patch;
  if (!copy.is_null()) {
    // The copy goes, since it repeats a Secret's values. Its digest stays, in case the apply that follows fails.
    copy["apiVersion"] = value_at(live, "apiVersion");
    copy["kind"] = value_at(live, "kind");
    Json marks = copy;
    marks["metadata"]["annotations"] = Json::object();
    note_digest(marks);
    patch["metadata"]["annotations"] = marks["metadata"]["annotations"];
    if (qualified_kind(copy) == "Secret") fold_string_data(copy);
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
  if (!needed) return ours;
  entries.push_back(Json{{"manager", field_manager},
                         {"operation", "Apply"},
                         {"apiVersion", value_at(live, "apiVersion")},
                         {"fieldsType", "FieldsV1"},
                         {"fieldsV1", ours}});
  patch["metadata"]["resourceVersion"] = value_at(live, "metadata.resourceVersion");
  patch["metadata"]["managedFields"] = std::move(entries);
  patch["metadata"]["annotations"][last_applied_annotation] = nullptr;
  patch["metadata"]["annotations"][run_annotation] = "";  // It must still be known as a plan's.
  objects.patch(text_at(live, "metadata.name"), Patch::merge(std::move(patch)));
  return ours;
}

// The server's default for `rollingUpdate` has no manager, so no apply removes it, yet it must not stay.
void leave_rolling_update(const Client& objects, const Json& object, const Json& live) {
  if (value_at(object, "spec.strategy.type") != "Recreate" || value_at(live, "spec.strategy.rollingUpdate").is_null())
    return;
  Json patch;
  patch["spec"]["strategy"] = {{"type", "Recreate"}, {"rollingUpdate", nullptr}};
  objects.patch(text_at(object, "metadata.name"), Patch::merge(std::move(patch)));
}

/// Removes the fields that `complaint` calls unknown, and says whether there were any.
bool erase_unknown(Json& value, const std::string& path, const std::string& complaint) {
  if (!value.is_structured() || complaint.find("unknown field \"" + path) == std::string::npos) return false;
  bool erased = false;
  std::size_t index = 0;
  for (auto item = value.begin(); item != value.end(); ++index) {
    std::string below = path;
    below += value.is_array() ? "[" + std::to_string(index) + "]" : (path.empty() ? "" : ".") + item.key();
    if (value.is_object() && complaint.find("unknown field \"" + below + '"') != std::string::npos) {
      item = value.erase(item);
      erased = true;
    } else {
      erased |= erase_unknown(*item++, below, complaint);
    }
  }
  return erased;
}

Object as_object(const Json& rendered) {
  return rendering([&] { return decode<Object>(rendered); });
}

/// Only the server knows a kind's fields, and a strict dry run makes it name the others. Empty if it can read the
/// object.
std::string decoding_complaint(const Client& objects, const Json& object) {
  try {
    objects.create(as_object(object), {.dry_run = true, .validation = Validation::strict});
  } catch (const ApiError& error) {
    if (error.code() == 400) return error.status().message;
  }
  return "";
}

bool does_not_fit_schema(const ApiError& error) {
  return error.status().message.find("failed to create typed patch") != std::string::npos;
}

}  // namespace

Json read_object(const Client& objects, const std::string& name) {
  const std::optional<Object> found = objects.get(name);
  return found ? encode(*found) : Json();
}

Json write_object(const Client& objects, Json object, const Json& live) {
  const std::string name = text_at(object, "metadata.name");
  const std::string kind = qualified_kind(object);
  if (kind == "Secret") fold_string_data(object);
  const Json owned = claim_fields(objects, live);
  if (kind == "Deployment.apps") leave_rolling_update(objects, object, live);
  std::string complaint;
  do {
    try {
      return encode(objects.patch(name, Patch::apply(object), {.force = true}));
    } catch (const ApiError& error) {
      // The server's words about a Secret are withheld, so there the dry run must tell a misfit from a passing fault.
      if (error.code() != 500 || (kind != "Secret" && !does_not_fit_schema(error))) throw;
      complaint = decoding_complaint(objects, object);
      if (kind == "Secret" && complaint.empty()) throw;
    }
  } while (erase_unknown(object, "", complaint));

  // What is left is a list with a repeated key, such as a variable that is set twice, which only an apply refuses; or a
  // value of the wrong type, which these calls report better.
  const WriteOptions lenient{.validation = Validation::ignore};
  if (live.is_null()) return encode(objects.create(as_object(object), lenient));
  if (!owned.empty()) object = with_removals(std::move(object), owned, live);
  return encode(objects.patch(name, Patch::merge(std::move(object)), lenient));
}

}  // namespace skeg::plans
