#include "control/status/status.hpp"

#include <algorithm>

#include <skeg/model/codec.hpp>
#include <skeg/model/time.hpp>

#include "control/events/reason.hpp"
#include "control/pass/preconditions.hpp"
#include "model/json/outline.hpp"
#include "model/json/patch.hpp"
#include "support/text/json.hpp"
#include "support/text/utf8.hpp"

namespace skeg::detail {
namespace {

constexpr std::size_t longest_message = 2048;

Json stored_status(const Record& record, const KindInfo& kind) {
  if (record.format == Format::protobuf) {
    const Json object = tree_of(record, kind.resource, kind.type);
    const Json& status = member(object, "status");
    return status.is_object() ? status : Json::object();
  }
  std::string scratch;
  const std::string_view status = member_text(record.bytes.view(scratch), "status");
  return status.starts_with('{') ? parse_json(status) : Json::object();
}

/// Conditions that the pass left alone may be somebody else's.
void mask_conditions(Redactor& redactor, const Json& before, Json& after) {
  const auto conditions = after.find("conditions");
  if (conditions == after.end() || !conditions->is_array()) return;
  const Json& earlier = member(before, "conditions");
  for (Json& condition : *conditions) {
    const Json& message = member(condition, "message");
    if (!message.is_string() || std::find(earlier.begin(), earlier.end(), condition) != earlier.end()) continue;
    condition["message"] = redactor.clean(message.get<std::string>());
  }
}

}  // namespace

void store_status(const Primary& primary, const Client& client, const StatusChange& change, Redactor& redactor) {
  const auto& [original, edited, progress, time, is_interim] = change;
  const StatusShape& shape = primary.spec.status;
  if (shape.type == nullptr) return;
  const bool automatic = primary.spec.is_own_kind();
  if ((!automatic || is_interim) && (original == nullptr || equal_values(*shape.type, original, edited))) return;

  StatusEdit edit{.generation = primary.record->generation,
                  .sets_observed_generation = automatic && !is_interim && shape.has_observed_generation,
                  .stamps_conditions = automatic && shape.has_conditions,
                  .now = shape.has_conditions ? Time(time).str() : ""};
  if (edit.stamps_conditions && !is_interim && !primary.spec.own_conditions) {
    edit.progress = {progress.state, as_reason(progress.reason), to_valid_utf8(progress.message, longest_message)};
  }
  Json stored = stored_status(*primary.record, *primary.spec.kind);
  if (original != nullptr) {
    edit.before = encode_tree(*shape.type, original);
    edit.after = encode_tree(*shape.type, edited);
    mask_conditions(redactor, edit.before, edit.after);
    if (automatic) edit.before = only_stored(std::move(edit.before), stored);
  }

  RecordPtr current = primary.newest();
  for (int attempt = 1; current; ++attempt) {
    if (current->version != primary.record->version) stored = stored_status(*current, *primary.spec.kind);
    Json difference = merge_diff(stored, merge_status(edit, stored));
    if (difference.empty()) return;
    // The server ignores a UID here, so only the version keeps the status off a successor.
    Json patch;
    patch["metadata"]["resourceVersion"] = current->version;
    patch["metadata"]["uid"] = current->uid;
    patch["status"] = std::move(difference);
    try {
      send(client, {.resource = primary.resource(),
                    .verb = Verb::patch,
                    .key = primary.key(),
                    .subresource = "status",
                    .body = dump_json(patch)});
      return;
    } catch (const ApiError& error) {
      if (!is_outdated(error) || attempt == most_conflicts) throw;
      current = primary.refresh(client);
      if (error.code() == 404 && current) {
        throw Error(
            format("{} has no status subresource: install the CRD that `crds` prints", primary.resource().full_name()));
      }
    }
  }
}

}  // namespace skeg::detail
