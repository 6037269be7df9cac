#pragma once

#include <memory>

#include "net/http/route.hpp"

namespace skeg::detail {

/// Layers that ask a proxy for a way to the target, and then pass bytes as they are. The proxy looks its name up.
std::unique_ptr<Layer> http_tunnel(const Proxy& proxy, const HostPort& target);
std::unique_ptr<Layer> socks_tunnel(const Proxy& proxy, const HostPort& target);

}  // namespace skeg::detail
