#include "net/http/tunnels.hpp"

#include <array>
#include <utility>

#include <arpa/inet.h>

#include "net/http/http1_wire.hpp"

namespace skeg::detail {
namespace {

using namespace std::string_literals;

[[noreturn]] void fail_at_proxy(const std::string& cause) { throw NetFailure(NetFailure::Kind::proxy, cause); }

class Tunnel : public Layer {
 public:
  void receive(std::string_view bytes, std::string& up, std::string& down) final {
    if (open_) {
      up += bytes;
    } else {
      down += std::exchange(greeting_, {});
      open_ = negotiate(bytes, up, down);
    }
  }

  bool is_open() const final { return open_; }

  NetFailure explain_end(const NetFailure& cause) const final {
    return open_ ? cause : NetFailure{NetFailure::Kind::proxy, "the proxy did not answer: "s + cause.what()};
  }

 protected:
  explicit Tunnel(std::string greeting) : greeting_(std::move(greeting)) {}

  /// True once the proxy has agreed, with what came after that in `up`.
  virtual bool negotiate(std::string_view bytes, std::string& up, std::string& down) = 0;

 private:
  std::string greeting_;
  bool open_ = false;
};

class HttpTunnel final : public Tunnel {
 public:
  HttpTunnel(const Proxy& proxy, const std::string& authority) : Tunnel(request_for(proxy, authority)) {}

 private:
  static std::string request_for(const Proxy& proxy, const std::string& authority) {
    HttpHeaders headers = proxy.authorization();
    headers.emplace(headers.begin(), "Host", authority);
    return request_head("CONNECT", authority, headers);
  }

  bool negotiate(std::string_view bytes, std::string& up, std::string& /*down*/) override {
    std::optional<Http1Head> head;
    try {
      reader_.feed(bytes);
      head = reader_.read_head();
    } catch (const NetFailure& failure) {
      fail_at_proxy("the proxy's answer: "s + failure.what());
    }
    if (!head) return false;
    if (head->status / 100 != 2) fail_at_proxy("the proxy answered " + std::to_string(head->status));
    up += reader_.rest();
    return true;
  }

  ReplyReader reader_{std::size_t{64} << 10U, true};
};

/// RFC 1928, with the password of RFC 1929.
class SocksTunnel final : public Tunnel {
 public:
  SocksTunnel(const Proxy& proxy, const HostPort& target)
      : Tunnel(proxy.has_credentials() ? "\5\2\0\2"s : "\5\1\0"s),
        login_(proxy.has_credentials() ? "\1" + counted(proxy.user) + counted(proxy.password) : ""),
        request_("\5\1\0"s + address_of(target.host) + static_cast<char>(target.port >> 8U) +
                 static_cast<char>(target.port)) {}

 private:
  enum class Awaits { method, login, connection };
  static constexpr char version = 5, open_to_all = 0, by_password = 2, ipv4 = 1, host_name = 3, ipv6 = 4;

  static std::string counted(const std::string& text) {
    if (text.size() > UINT8_MAX) fail_at_proxy("SOCKS takes no name or password of more than 255 bytes");
    return static_cast<char>(text.size()) + text;
  }

  static std::string address_of(const std::string& host) {
    std::array<char, sizeof(in6_addr)> bytes{};
    if (inet_pton(AF_INET, host.c_str(), bytes.data()) == 1) return ipv4 + std::string{bytes.data(), sizeof(in_addr)};
    if (inet_pton(AF_INET6, host.c_str(), bytes.data()) == 1) return ipv6 + std::string{bytes.data(), bytes.size()};
    return host_name + counted(host);
  }

  bool negotiate(std::string_view bytes, std::string& up, std::string& down) override {
    input_ += bytes;
    for (; input_.size() >= 2; input_.erase(0, 2)) {
      if (awaits_ != Awaits::login && input_[0] != version) fail_at_proxy("the proxy does not speak SOCKS 5");
      const char verdict = input_[1];
      if (awaits_ == Awaits::connection) return is_connected(verdict, up);
      const bool logs_in = awaits_ == Awaits::method && verdict == by_password && !login_.empty();
      if (!logs_in && verdict != open_to_all) fail_at_proxy("the proxy wants another user or password");
      down += logs_in ? login_ : request_;
      awaits_ = logs_in ? Awaits::login : Awaits::connection;
    }
    return false;
  }

  bool is_connected(char verdict, std::string& up) const {
    if (verdict != 0) fail_at_proxy("the proxy answered with SOCKS error " + std::to_string(std::uint8_t(verdict)));
    constexpr std::size_t address_at = 4, port_size = 2;
    if (input_.size() <= address_at) return false;
    std::size_t size = 1 + std::size_t{static_cast<std::uint8_t>(input_[address_at])};
    if (const char type = input_[address_at - 1]; type == ipv4 || type == ipv6) {
      size = type == ipv4 ? sizeof(in_addr) : sizeof(in6_addr);
    } else if (type != host_name) {
      fail_at_proxy("the proxy does not speak SOCKS 5");
    }
    if (input_.size() < address_at + size + port_size) return false;
    up.append(input_, address_at + size + port_size);
    return true;
  }

  const std::string login_;
  const std::string request_;
  Awaits awaits_ = Awaits::method;
  std::string input_;
};

}  // namespace

std::unique_ptr<Layer> http_tunnel(const Proxy& proxy, const HostPort& target) {
  return std::make_unique<HttpTunnel>(proxy, authority_of(target));
}

std::unique_ptr<Layer> socks_tunnel(const Proxy& proxy, const HostPort& target) {
  return std::make_unique<SocksTunnel>(proxy, target);
}

}  // namespace skeg::detail
