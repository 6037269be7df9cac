#pragma once

// Keeps the values of Secrets out of errors and warnings. The server quotes what it cannot accept, and for a patch
// that can be the whole stored object.

#include <string>
#include <string_view>

#include "client/requests/call.hpp"
#include "support/text/secret_mask.hpp"

namespace skeg::detail {

inline const Resource secret_resource{.version = "v1", .kind = "Secret", .plural = "secrets"};

inline bool is_secret(const Resource& resource) { return resource.group.empty() && resource.plural == "secrets"; }

/// Adds the values of a Secret, or of a patch of one.
void add_values_of(const Json& secret, SecretMask& mask);

/// `text` without the values that the call sends, in plain or in base64, if it writes a Secret.
std::string without_secret_values(const Call& call, std::string_view text);

/// Takes out all that may quote a value, sent or stored, if the call writes a Secret. Fields and reasons stay.
void withhold_secret_values(const Call& call, Status& status);

}  // namespace skeg::detail
