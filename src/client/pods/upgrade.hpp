#pragma once

#include <memory>
#include <string>
#include <vector>

#include "client/requests/call.hpp"
#include "net/websocket/websocket.hpp"

namespace skeg::detail {

/// A request for a subresource of a Pod.
Call pod_call(const Client& client, const Key& pod, std::string subresource);

/// A connection of its own for one call, and the WebSocket on it.
struct Upgraded {
  Connection connection;
  WebSocket socket{connection};
  /// The one that the server chose.
  std::string protocol{};
};

/// An accepted WebSocket. Each of `offers` lists protocols; the next is made if the Pod's Node refuses one.
/// Throws as `send` does.
std::unique_ptr<Upgraded> upgrade(const Client& client, const Call& call, const std::vector<std::string>& offers,
                                  Instant deadline);

}  // namespace skeg::detail
