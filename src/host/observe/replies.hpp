#pragma once

#include <string>

#include "net/server/http_server.hpp"

namespace skeg::detail {

inline bool only_reads(const HttpRequest& request) { return request.method == "GET" || request.method == "HEAD"; }

inline HttpResponse line_reply(int status, const std::string& line) { return {.status = status, .body = line + "\n"}; }

inline HttpResponse wrong_method(const std::string& allowed = "GET, HEAD") {
  return {.status = 405, .headers = {{"Allow", allowed}}, .body = "the method must be one of " + allowed + "\n"};
}

}  // namespace skeg::detail
