#include "control/pass/own_metadata.hpp"

#include <algorithm>

#include "control/pass/owner_notes.hpp"
#include "control/sources/live.hpp"
#include "control/sources/marks.hpp"

namespace skeg::detail {
namespace {

/// `edit` gives the members of `metadata` to set, or null if the record needs no change.
RecordPtr patch_metadata(PassState& pass, const Client& client, const std::function<Json(const Record&)>& edit) {
  RecordPtr current = pass.newest();
  for (int attempt = 1; current; ++attempt) {
    Json metadata = edit(*current);
    if (metadata.is_null()) return current;
    try {
      return patch_metadata_of(client, pass.resource(), *current, std::move(metadata));
    } catch (const ApiError& error) {
      if (!is_outdated(error) || attempt == most_conflicts) throw;
    }
    current = pass.refresh(client);
  }
  return nullptr;
}

Json own_changes(PassState& pass, const Client& client, const Record& record) {
  ObjectMeta metadata = metadata_in(record);
  std::vector<std::string>& finalizers = metadata.finalizers;
  for (const std::string& name : pass.own.finalizers) {
    if (!record.deleting && std::ranges::count(finalizers, name) == 0) finalizers.push_back(name);
  }
  const auto differs = [&](const std::string& name, const std::string& value) {
    const auto stored = metadata.annotations.find(name);
    return stored == metadata.annotations.end() || stored->second != value;
  };
  const bool holds_finalizer = holds_our_finalizer(pass.spec, finalizers);
  const std::string selection_name = selection_annotation(pass.spec.name);
  std::optional<std::string> selection;
  if (pass.spec.has_selection() && !pass.report.cleanup && holds_finalizer) {
    // Only once, or two deployments whose selections overlap would take turns for ever.
    const bool is_lost = !metadata.annotations.contains(selection_name) || record.notes == NotesHint::none;
    if (is_lost || (!pass.memory().selection_stored && differs(selection_name, pass.selection)))
      selection = pass.selection;
  }

  Json changes = changes_to_notes(pass, client, record, metadata, holds_finalizer && !record.deleting, selection);
  if (finalizers != record.finalizers) changes["finalizers"] = finalizers;
  if (selection) changes["annotations"][selection_name] = *selection;
  for (const auto& [name, value] : pass.own.annotations) {
    if (differs(name, value)) changes["annotations"][name] = value;
  }
  return changes;
}

}  // namespace

bool holds_our_finalizer(const ControllerSpec& spec, const std::vector<std::string>& finalizers) {
  return std::ranges::any_of(finalizers, [&](const std::string& name) {
    return name == children_finalizer(spec.name) ||
           std::ranges::any_of(spec.finalizers, [&](const auto& declared) { return declared.first == name; });
  });
}

RecordPtr store_own_metadata(PassState& pass, const Client& client) {
  Memory& memory = pass.memory();
  RecordPtr result = patch_metadata(pass, client, [&](const Record& record) {
    return record.deleting && !pass.record->deleting ? Json() : own_changes(pass, client, record);
  });
  if (!result || (result->deleting && !pass.record->deleting)) return nullptr;
  memory.notes = notes_of(pass);
  std::erase_if(*memory.notes, [](const auto& list) { return list.second.empty(); });
  memory.selection_stored = !pass.report.cleanup && holds_our_finalizer(pass.spec, result->finalizers);
  if (std::ranges::all_of(pass.own.finalizers, [&](const std::string& name) { return result->has_finalizer(name); })) {
    return result;
  }
  throw Error(format("cannot add a finalizer to {}: it is being deleted, or a webhook removes it",
                     describe(pass.resource(), pass.key())));
}

void remove_finalizer(PassState& pass, const Client& client, const std::string& name) {
  patch_metadata(pass, client, [&](const Record& record) {
    std::vector<std::string> finalizers = record.finalizers;
    if (std::erase(finalizers, name) == 0) return Json();
    Json changes;
    if (!record.deleting && !holds_our_finalizer(pass.spec, finalizers)) {
      changes = changes_to_notes(pass, client, record, metadata_in(record), false, "");
      changes["annotations"][selection_annotation(pass.spec.name)] = nullptr;
    }
    changes["finalizers"] = finalizers;
    return changes;
  });
}

bool has_lost_finalizers(PassState& pass) {
  if (pass.record->deleting || pass.record->notes == NotesHint::none ||
      holds_our_finalizer(pass.spec, pass.record->finalizers)) {
    pass.memory().noted_selection.reset();
    return false;
  }
  return noted_selection(pass) == pass.selection;
}

bool was_selected_here(const PassState& pass) {
  const ObjectMeta metadata = metadata_in(*pass.record);
  const auto stored = metadata.annotations.find(selection_annotation(pass.spec.name));
  return stored == metadata.annotations.end() || stored->second == pass.selection;
}

}  // namespace skeg::detail
