#pragma once

#include <skeg/testing/relay.hpp>

#include "net/server/http_server.hpp"

namespace skeg::detail {

/// Reads a request as the API server would.
testing::RelayedRequest describe_request(const HttpRequest& request);

/// Whether a boolean query parameter is on.
bool has_flag(const HttpRequest& request, const std::string& name);

}  // namespace skeg::detail
