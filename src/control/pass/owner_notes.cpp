#include "control/pass/owner_notes.hpp"

#include <algorithm>
#include <array>
#include <sstream>

#include <skeg/model/json_fields.hpp>

#include "control/sources/live.hpp"
#include "control/sources/marks.hpp"
#include "support/text/json.hpp"

namespace skeg::detail {
namespace {

const std::string orphan_claim = R"(v:"orphan")";

std::array<std::string, 3> list_names(const Primary& primary) {
  return {kinds_annotation(primary.spec.name), finished_annotation(primary.spec.name),
          places_annotation(primary.spec.name)};
}

bool is_notes_entry(const Json& entry) { return member(entry, "manager") == notes_manager; }

Json managers_of(const Primary& primary, const Client& client) {
  return value_at(read_with_managers(client, primary.resource(), primary.key()), "metadata.managedFields");
}

/// Null if the object has no such entry.
Json claims_in(const Json& managers) {
  const auto entry = std::find_if(managers.begin(), managers.end(), is_notes_entry);
  return entry == managers.end() ? Json() : value_at(*entry, "fieldsV1.f:metadata");
}

std::string claim_prefix(const std::string& list) { return "f:" + list + "="; }

std::set<std::string> items_claimed(const Json& claims, const std::string& list) {
  const std::string prefix = claim_prefix(list);
  std::set<std::string> items;
  for (const auto& [claim, below] : member(claims, "f:annotations").items()) {
    if (claim.starts_with(prefix)) items.insert(claim.substr(prefix.size()));
  }
  return items;
}

// Controllers of one kind share the entry.
Json with_claims(Json managers, const Resource& resource, const OwnerNotes& notes, bool deleting) {
  Json claims = claims_in(managers);
  if (claims.is_null() || !deleting) claims["f:finalizers"][orphan_claim] = Json::object();
  Json& annotations = claims["f:annotations"];
  annotations["f:" + notes_manager] = Json::object();  // The server drops an entry that claims nothing.
  for (const auto& [list, items] : notes) {
    const std::string prefix = claim_prefix(list);
    std::erase_if(annotations.get_ref<Json::object_t&>(),
                  [&](const auto& claim) { return claim.first.starts_with(prefix); });
    for (const std::string& item : items) annotations[prefix + item] = Json::object();
  }
  if (managers.is_null()) managers = Json::array();
  std::erase_if(managers.get_ref<Json::array_t&>(), is_notes_entry);
  managers.push_back({{"manager", notes_manager},
                      {"operation", "Apply"},
                      {"apiVersion", resource.api_version()},
                      {"fieldsType", "FieldsV1"},
                      {"fieldsV1", {{"f:metadata", std::move(claims)}}}});
  return managers;
}

}  // namespace

OwnerNotes& notes_of(Primary& primary) {
  if (primary.own.notes) return *primary.own.notes;
  std::optional<OwnerNotes>& claimed = primary.memory().notes;
  if (primary.record->notes != NotesHint::with_lists || !claimed) {
    const Json claims =
        primary.record->notes == NotesHint::with_lists ? claims_in(managers_of(primary, primary.client)) : Json();
    claimed.emplace();
    for (const std::string& list : list_names(primary)) {
      if (std::set<std::string> items = items_claimed(claims, list); !items.empty())
        (*claimed)[list] = std::move(items);
    }
  }
  OwnerNotes& notes = primary.own.notes.emplace(*claimed);
  const ObjectMeta& metadata = primary.metadata(primary.record);
  for (const std::string& list : list_names(primary)) {
    if (!metadata.annotations.contains(list)) continue;
    std::set<std::string>& items = notes[list];
    std::istringstream text(metadata.annotations.at(list));
    for (std::string item; std::getline(text, item, ',');) items.insert(item);
  }
  return notes;
}

Json changes_to_notes(Primary& primary, const Client& client, const Record& record, const ObjectMeta& metadata,
                      bool holds_finalizer, const std::optional<std::string>& selection) {
  const OwnerNotes& notes = notes_of(primary);
  Json changes;
  bool is_outdated = selection || (holds_finalizer && record.notes == NotesHint::none);
  const OwnerNotes& claimed = *primary.memory().notes;
  for (const auto& [list, items] : notes) {
    is_outdated |= claimed.contains(list) ? claimed.at(list) != items : !items.empty();
    std::string text;
    for (const std::string& item : items) text += (text.empty() ? "" : ",") + item;
    const auto stored = metadata.annotations.find(list);
    if (stored != metadata.annotations.end() ? stored->second == text : text.empty()) continue;
    changes["annotations"][list] = text.empty() ? Json() : Json(text);
  }
  if (!is_outdated) return changes;
  OwnerNotes claims = notes;
  if (selection)
    claims[selection_annotation(primary.spec.name)] =
        selection->empty() ? std::set<std::string>() : std::set{*selection};
  changes["managedFields"] = with_claims(managers_of(primary, client), primary.resource(), claims, record.deleting);
  primary.memory().noted_selection.reset();
  return changes;
}

const std::string& noted_selection(Primary& primary) {
  std::optional<std::string>& selection = primary.memory().noted_selection;
  if (!selection) {
    const auto items =
        items_claimed(claims_in(managers_of(primary, primary.client)), selection_annotation(primary.spec.name));
    selection = items.empty() ? "" : *items.begin();
  }
  return *selection;
}

bool is_orphaning(Primary& primary) {
  const Record& owner = *primary.record;
  if (!owner.deleting) return false;
  if (owner.has_finalizer("orphan") || owner.notes == NotesHint::none) return owner.has_finalizer("orphan");
  if (!primary.own.orphaning) {
    const Json claims = claims_in(managers_of(primary, primary.client));
    primary.own.orphaning = !claims.is_null() && !member(claims, "f:finalizers").contains(orphan_claim);
  }
  return *primary.own.orphaning;
}

}  // namespace skeg::detail
