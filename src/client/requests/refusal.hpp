#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

#include "client/requests/call.hpp"

namespace skeg::detail {

/// The error for a reply of 300 or more, whose body is a Status in JSON or protobuf, or any text.
ApiError refusal(const Call& call, int code, std::string_view body,
                 std::optional<std::chrono::seconds> retry_after = {});

/// The error for a Status from the server.
ApiError refusal(const Call& call, Status status);

/// Text from the server about a call, on one line, of bounded length, and without the values of a Secret in the call.
std::string printable(const Call& call, std::string_view text);

}  // namespace skeg::detail
