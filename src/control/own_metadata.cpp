#include "control/own_metadata.hpp"

#include <algorithm>

#include "control/live.hpp"
#include "control/marks.hpp"
#include "control/owner_notes.hpp"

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
  const bool has_children_by_label = std::ranges::count(finalizers, children_finalizer(pass.spec.name)) > 0;
  Json changes = changes_to_notes(pass, client, record, metadata, has_children_by_label);
  if (finalizers != record.finalizers) changes["finalizers"] = finalizers;

  const auto annotate = [&](const std::string& name, const std::string& value) {
    const auto stored = metadata.annotations.find(name);
    if (stored == metadata.annotations.end() || stored->second != value) changes["annotations"][name] = value;
  };
  for (const auto& [name, value] : pass.own.annotations) annotate(name, value);
  if (pass.spec.has_selection() && !pass.report.cleanup && holds_our_finalizer(pass.spec, finalizers)) {
    // Only once, or two deployments whose selections overlap would take turns for ever.
    const std::string name = selection_annotation(pass.spec.name);
    if (!pass.memory().selection_stored || !metadata.annotations.contains(name)) annotate(name, pass.selection);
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
  if (result->may_have_notes) memory.notes = pass.own.notes;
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
    Json changes{{"finalizers", finalizers}};
    if (!record.deleting && !holds_our_finalizer(pass.spec, finalizers)) {
      changes["annotations"][selection_annotation(pass.spec.name)] = nullptr;
    }
    return changes;
  });
}

bool was_selected_here(const PassState& pass) {
  const ObjectMeta metadata = metadata_in(*pass.record);
  const auto stored = metadata.annotations.find(selection_annotation(pass.spec.name));
  return stored == metadata.annotations.end() || stored->second == pass.selection;
}

}  // namespace skeg::detail
