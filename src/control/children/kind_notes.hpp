#pragma once

#include <optional>
#include <set>
#include <string>

#include <skeg/model/kind.hpp>

// The entries of `kinds_annotation`.
namespace skeg::detail {

struct KindName {
  std::string api_version{};
  std::string kind{};
};

/// Adds "apps/v1/Deployment", unless the kind is there already. False if it is.
///
/// A caller that `takes_over` an earlier operator's objects gets "Deployment.v1.apps", which the first release skips.
/// Its skeg-plans prunes whatever is noted and not kept, and keeps none of a plan's objects. A replica of it may lead
/// again during a roll, or after a rollback.
bool note_kind(std::set<std::string>& entries, const Resource& resource, bool takes_over);

/// Reads either form.
std::optional<KindName> kind_in_note(const std::string& entry);

}  // namespace skeg::detail
