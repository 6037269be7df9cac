#pragma once

// Keeps the values of Secrets out of errors and warnings. The server quotes what it cannot accept, and for a patch
// that can be the whole stored object.

#include <string>
#include <string_view>

#include "client/requests/call.hpp"

namespace skeg::detail {

/// `text` without the values that the call sends, in plain or in base64, if it writes a Secret.
std::string without_secret_values(const Call& call, std::string_view text);

/// Takes out all that may quote a value, sent or stored, if the call writes a Secret. Fields and reasons stay.
void withhold_secret_values(const Call& call, Status& status);

}  // namespace skeg::detail
