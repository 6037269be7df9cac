#include "net/socket.hpp"

#include <cerrno>
#include <charconv>
#include <memory>
#include <system_error>

#include <netdb.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include <skeg/model/error.hpp>

namespace skeg::detail {
namespace {

[[noreturn]] void fail_to_listen(const std::string& address, const std::string& cause) {
  throw Error("cannot listen on " + address + ": " + cause);
}

bool is_port(const std::string& text) {
  std::uint16_t port = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), port);
  return error == std::errc{} && end == text.data() + text.size();
}

/// Gives 0 or an `errno`.
int bind_to(const addrinfo& target, Descriptor& socket) {
  socket = open_socket(target.ai_family);
  if (!socket) return errno;
  // Lets a restarted program have its port back at once. SO_REUSEPORT would let two share it unnoticed.
  set_option(socket, SOL_SOCKET, SO_REUSEADDR, 1);
  if (target.ai_family == AF_INET6) set_option(socket, IPPROTO_IPV6, IPV6_V6ONLY, 0);
  return ::bind(socket.get(), target.ai_addr, target.ai_addrlen) == 0 ? 0 : errno;
}

}  // namespace

void set_option(const Descriptor& socket, int level, int name, int value) {
  ::setsockopt(socket.get(), level, name, &value, sizeof value);
}

Descriptor open_socket(int family) {
  return Descriptor(::socket(family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
}

Descriptor bind_socket(const std::string& address) {
  const auto colon = address.rfind(':');
  const std::string port = colon == std::string::npos ? "" : address.substr(colon + 1);
  if (!is_port(port)) fail_to_listen(address, "an address looks like 127.0.0.1:8080 or :8080");
  std::string host = address.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  if (host.empty()) host = open_socket(AF_INET6) ? "::" : "0.0.0.0";

  addrinfo hints{};
  hints.ai_socktype = SOCK_STREAM;
  addrinfo* found = nullptr;
  if (const int error = ::getaddrinfo(host.c_str(), port.c_str(), &hints, &found))
    fail_to_listen(address, ::gai_strerror(error));
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(found, ::freeaddrinfo);
  int error = 0;
  for (const addrinfo* target = found; target != nullptr && error != EADDRINUSE; target = target->ai_next) {
    Descriptor socket;
    error = bind_to(*target, socket);
    if (error == 0) return socket;
  }
  fail_to_listen(address, std::generic_category().message(error));
}

Descriptor listen_on(const std::string& address, int backlog) {
  Descriptor socket = bind_socket(address);
  if (::listen(socket.get(), backlog) != 0) fail_to_listen(address, std::generic_category().message(errno));
  return socket;
}

std::uint16_t port_of(const Descriptor& socket) {
  sockaddr_in6 address{};  // The port is at the same place in an IPv4 address.
  socklen_t size = sizeof address;
  ::getsockname(socket.get(), reinterpret_cast<sockaddr*>(&address), &size);
  return ntohs(address.sin6_port);
}

Descriptor connect_to_loopback(std::uint16_t port) {
  Descriptor socket = open_socket(AF_INET);
  sockaddr_in address{};
  address.sin_family = AF_INET;
  address.sin_port = htons(port);
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  [[maybe_unused]] const int started = ::connect(socket.get(), reinterpret_cast<sockaddr*>(&address), sizeof address);
  return socket;
}

}  // namespace skeg::detail
