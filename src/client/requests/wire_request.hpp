#pragma once

// How a call looks in HTTP. No I/O.

#include <string>
#include <string_view>

#include "client/requests/call.hpp"
#include "net/http/headers.hpp"

namespace skeg::detail {

const char* method_of(Verb verb);
std::string accept_of(const Call& call);
std::string_view content_type_of(const Call& call);

/// The path and the query, escaped. Throws UsageError for a name that the server would read as something else.
std::string request_target(const Call& call);

/// Whether the call does no harm if the server carries it out twice.
inline bool is_repeatable(const Call& call) { return !call.is_write() || call.dry_run; }

/// Throws UsageError if a part would not arrive as it is, or if there are parts but no user.
HttpHeaders impersonation_headers(const Impersonation& identity);

/// Throws UsageError unless the value can be sent in a header and be read back the same.
void check_header(std::string_view name, std::string_view value);

}  // namespace skeg::detail
