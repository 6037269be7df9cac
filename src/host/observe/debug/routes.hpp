#pragma once

#include <string>

#include "host/observe/debug/diagnostics.hpp"
#include "net/server/http_server.hpp"

namespace skeg::detail {

/// Answers a request to the debug address. `bind_address` is what the listener was asked to bind.
HttpResponse answer_debug(const HttpRequest& request, const std::string& bind_address, const Diagnostics& diagnostics);

}  // namespace skeg::detail
