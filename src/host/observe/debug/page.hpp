#pragma once

#include <string>

#include "net/server/http_server.hpp"

namespace skeg::detail {

/// page.html, with page.css and page.js inside it.
HttpResponse diagnostics_page();

/// Lets a browser use that very style and script, call this address, and do nothing else.
const std::string& content_security_policy();

}  // namespace skeg::detail
