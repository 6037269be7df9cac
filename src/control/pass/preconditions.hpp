#pragma once

#include <optional>
#include <string>

#include <skeg/model/meta.hpp>

#include "client/requests/call.hpp"

// What a write's body demands of the stored object, and what its reply says about it.
namespace skeg::detail {

/// As the version of an apply it means "create, or fail": no object has it, and an absent one is not checked.
inline const std::string only_if_absent = "1";

/// Makes a write fail unless the object has this UID. `version` is used where the server ignores the UID.
void require_identity(const Call& call, Json& body, const std::string& uid, const std::string& version);

/// The only version that the write can succeed on: empty for a creation, nothing if it is unconditional.
std::optional<std::string> required_version(const Call& call, const Json& body);

/// Whether the object in the reply to a write has been removed by that write.
bool was_removed(const Call& call, const ObjectMeta& reply);

/// How often a write is tried when others keep changing the object under it.
constexpr int most_conflicts = 5;

/// Whether a write failed because the object is not in the version, or of the UID, that it was meant for.
bool is_outdated(const ApiError& error);

}  // namespace skeg::detail
