#include "control/children/rules/refusals.hpp"

#include <algorithm>

#include <skeg/model/detail/format.hpp>

#include "cache/record.hpp"
#include "control/children/rules/drift.hpp"
#include "support/text/json.hpp"
#include "support/text/text.hpp"

namespace skeg::detail {
namespace {

bool is_within(std::string_view path, std::string_view outer) {
  return path.starts_with(outer) &&
         (path.size() == outer.size() || path[outer.size()] == '.' || path[outer.size()] == '[');
}

/// 0 if the cause is in the leftover itself, and higher the further their places are apart.
std::optional<std::size_t> distance(const Leftover& leftover, const std::string& field) {
  constexpr std::ptrdiff_t furthest = 3;
  if (leftover.parent.empty() || leftover.parent == "metadata" || !is_within(field, leftover.parent))
    return std::nullopt;
  if (is_within(field, leftover.path)) return 0;
  const auto steps =
      std::ranges::count_if(field.substr(leftover.parent.size()), [](char c) { return c == '.' || c == '['; });
  return steps <= furthest ? std::optional<std::size_t>(steps + 1) : std::nullopt;
}

/// Some kinds blame their whole spec, and list in the message what may change.
std::vector<std::string> fields_meant_by(const StatusCause& cause, const Json& body, const Json& live) {
  std::vector<std::string> fields;
  if (cause.field == "spec") {
    const std::string_view message = std::string_view(cause.message).substr(0, cause.message.find('\n'));
    for (const auto& [name, value] : member(body, "spec").items()) {
      const bool may_change = message.find("'" + name + "'") != std::string_view::npos;
      if (!may_change && !covers(member(member(live, "spec"), name), value)) fields.push_back("spec." + name);
    }
  }
  if (fields.empty()) fields.push_back(cause.field);
  return fields;
}

}  // namespace

std::vector<StatusCause> causes_of(const ApiError& error) {
  return error.status().details ? error.status().details->causes : std::vector<StatusCause>{};
}

bool is_refused_only_as_apply(const ApiError& error) {
  if (error.refusal() != ApiError::Refusal::invalid) return false;
  const std::string_view phrase = error.code() == 422 ? R"(Invalid value: "null")" : ": duplicate entries for key [";
  return error.status().message.find(phrase) != std::string::npos;
}

std::vector<Leftover> suspects(std::vector<Leftover> leftovers, const std::vector<StatusCause>& causes) {
  const auto nearest = [&](const Leftover& leftover) {
    std::size_t least = SIZE_MAX;
    for (const StatusCause& cause : causes) least = std::min(least, distance(leftover, cause.field).value_or(SIZE_MAX));
    return least;
  };
  std::erase_if(leftovers, [&](const Leftover& leftover) { return nearest(leftover) == SIZE_MAX; });
  std::ranges::stable_sort(leftovers, {}, nearest);
  return leftovers;
}

ImmutableChange immutable_change(const ApiError& error, const Resource& resource, const Key& key, const Json& body,
                                 const Json& live) {
  Status status = error.status();
  std::vector<StatusCause>& causes = status.details.ensure().causes;
  std::vector<std::string> fields;
  for (const StatusCause& cause : std::exchange(causes, {})) {
    for (const std::string& field : fields_meant_by(cause, body, live)) {
      if (std::ranges::count(causes, field, &StatusCause::field) > 0) continue;
      causes.push_back({.field = field, .message = "field is immutable", .reason = cause.reason});
      fields.push_back(field);
    }
  }
  const std::string message =
      format("{}: the change to {} cannot be made, as it is immutable; undo it, or have the object replaced",
             describe(resource, key), joined(fields));
  status.message = message;
  return {message, std::move(status), false, ApiError::Refusal::immutable};
}

}  // namespace skeg::detail
