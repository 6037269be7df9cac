#pragma once

#include <string>
#include <string_view>

#include <skeg/model/json.hpp>

#include "net/server/http_server.hpp"

namespace skeg::detail {

/// A failed `Status`. An empty reason means the one that the API server gives with that code.
Json failure_status(int code, std::string reason = {}, std::string message = {});

/// The reply that carries it.
HttpResponse status_reply(int code, std::string reason = {}, std::string message = {});

/// Closes the connection without a word.
HttpResponse no_reply();

/// The ERROR event of a watch that carries a `failure_status`, with its framing.
std::string watch_error(const Json& status, bool protobuf);

/// How many bytes at the start of a watch's body are whole events.
std::size_t whole_events(std::string_view body, bool protobuf);

}  // namespace skeg::detail
