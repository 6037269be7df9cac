#pragma once

#include <cstdint>
#include <string>

#include "support/system/descriptor.hpp"

namespace skeg::detail {

void set_option(const Descriptor& socket, int level, int name, int value);

/// A non-blocking TCP socket that no child process inherits; or none, with `errno` set.
Descriptor open_socket(int family);

/// A non-blocking TCP socket bound to "host:port", "[v6]:port" or ":port" (every address). Port 0 means a free one.
/// Throws `Error`, naming the address, if it is malformed or taken.
Descriptor bind_socket(const std::string& address);

/// The same, and listening.
Descriptor listen_on(const std::string& address, int backlog);

/// The port that a socket is bound to.
std::uint16_t port_of(const Descriptor& socket);

/// Starts a non-blocking connection to a port of 127.0.0.1. A refusal shows when it is first used.
Descriptor connect_to_loopback(std::uint16_t port);

}  // namespace skeg::detail
