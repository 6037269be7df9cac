#include "control/pass/preconditions.hpp"

#include <algorithm>

#include <skeg/model/json_fields.hpp>

#include "support/text/json.hpp"

namespace skeg::detail {
namespace {

bool is_json_patch(const Call& call) { return call.verb == Verb::patch && call.patch_type == PatchType::json; }

const char* conditions_member(const Call& call) { return call.verb == Verb::remove ? "preconditions" : "metadata"; }

}  // namespace

void require_identity(const Call& call, Json& body, const std::string& uid, const std::string& version) {
  if (call.verb == Verb::create || required_version(call, body) == "") return;
  if (!call.subresource.empty() && call.subresource != "status") return;  // Its body is of another kind.
  if (is_json_patch(call)) {
    if (body.is_array()) body.insert(body.begin(), Json{{"op", "test"}, {"path", "/metadata/uid"}, {"value", uid}});
    return;
  }
  if (!body.is_object()) return;
  Json& conditions = body[conditions_member(call)];
  if (!conditions.is_null() && !conditions.is_object()) return;  // The server refuses it, and says why.
  if (text_at(conditions, "uid").empty()) conditions["uid"] = uid;
  if (call.subresource == "status" && text_at(conditions, "resourceVersion").empty()) {
    conditions["resourceVersion"] = version;
  }
}

std::optional<std::string> required_version(const Call& call, const Json& body) {
  if (call.verb == Verb::create) return "";
  std::string version;
  if (is_json_patch(call)) {
    for (const Json& operation : body) {
      if (member(operation, "path") == "/metadata/resourceVersion") version = text_at(operation, "value");
    }
  } else {
    version = text_at(member(body, conditions_member(call)), "resourceVersion");
  }
  if (version.empty()) return std::nullopt;
  return version == only_if_absent && call.patch_type == PatchType::apply ? "" : version;
}

bool was_removed(const Call& call, const ObjectMeta& reply) {
  if (reply.deletionTimestamp.empty()) return call.verb == Verb::remove;
  // A Namespace also waits for the finalizers in its spec.
  const bool is_namespace = call.resource.group.empty() && call.resource.plural == "namespaces";
  return reply.finalizers.empty() && reply.deletionGracePeriodSeconds.value_or(0) == 0 && !is_namespace;
}

bool is_outdated(const ApiError& error) {
  if (error.code() == 409 || (error.code() == 404 && !error.kind_missing())) return true;
  const auto& details = error.status().details;
  return error.code() == 422 && details && std::ranges::count(details->causes, "metadata.uid", &StatusCause::field) > 0;
}

}  // namespace skeg::detail
