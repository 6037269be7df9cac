#include "support/tunnel_proxy.hpp"

#include <array>
#include <thread>

#include <arpa/inet.h>

#include "net/link/tls.hpp"

namespace skeg::test {
namespace {

using namespace std::string_literals;
using detail::Connection;

constexpr detail::Instant never = detail::Instant::max();

std::string take_exactly(Connection& from, std::size_t size) {
  std::string bytes;
  while (bytes.size() < size && from.await_input(never)) bytes += from.take();
  if (bytes.size() < size) throw Error("the proxy's client has left");
  from.put_back(bytes.substr(size));
  return bytes.substr(0, size);
}

std::uint8_t take_byte(Connection& from) { return static_cast<std::uint8_t>(take_exactly(from, 1)[0]); }
std::string take_counted(Connection& from) { return take_exactly(from, take_byte(from)); }

/// After its first byte.
std::string take_socks_request(Connection& client) {
  const bool has_password = take_counted(client).find('\2') != std::string::npos;
  client.write(has_password ? "\5\2"s : "\5\0"s, never);
  std::string request = "SOCKS ";
  if (has_password) {
    take_byte(client);
    request += take_counted(client) + ":";
    request += take_counted(client) + "@";
    client.write("\1\0"s, never);
  }
  if (const char type = take_exactly(client, 4).back(); type == 3) {
    request += take_counted(client);
  } else {
    std::array<char, INET6_ADDRSTRLEN> text{};
    request += inet_ntop(type == 1 ? AF_INET : AF_INET6, take_exactly(client, type == 1 ? 4 : 16).data(), text.data(),
                         text.size());
  }
  const int high = take_byte(client);
  return request + ":" + std::to_string(high * 256 + take_byte(client));
}

void pass_on(Connection& from, Connection& to) {
  for (bool open = true; open && from.await_input(never);) open = to.write(from.take(), never);
  to.finish();
  to.cut();
}

detail::Acceptor::Options proxy_options(const std::optional<detail::KeyPair>& tls) {
  if (!tls) return {};
  return {.layers = [context = detail::make_server_context(tls->certificate, tls->key, "")] {
    detail::Layers layers;
    layers.push_back(detail::tls_server(context));
    return layers;
  }};
}

}  // namespace

TunnelProxy::TunnelProxy(std::uint16_t target, const std::optional<detail::KeyPair>& tls)
    : target_(target), acceptor_(detail::listen_on("127.0.0.1:0", 16), proxy_options(tls), [this](Connection& client) {
        serve(client);
      }) {}

std::string TunnelProxy::address() const { return "127.0.0.1:" + std::to_string(acceptor_.port()); }

std::vector<std::string> TunnelProxy::requests() const {
  const std::scoped_lock lock{mutex_};
  return requests_;
}

void TunnelProxy::serve(Connection& client) {
  if (!client.await_input(never)) return;
  std::string request = take_exactly(client, 1);
  const bool socks = request == "\5";
  if (socks) request = take_socks_request(client);
  while (!socks && !request.ends_with("\r\n\r\n")) request += take_exactly(client, 1);
  {
    const std::scoped_lock lock{mutex_};
    requests_.push_back(request);
  }
  Connection server{detail::connect_to_loopback(target_)};
  client.write(socks ? "\5\0\0\1\0\0\0\0\0\0"s : "HTTP/1.1 200 OK\r\n\r\n"s, never);
  const std::jthread downward{[&] { pass_on(server, client); }};
  pass_on(client, server);
}

}  // namespace skeg::test
