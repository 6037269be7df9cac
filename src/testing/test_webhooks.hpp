#pragma once

#include <string>

#include <skeg/client/client.hpp>

#include "host/operator_spec.hpp"
#include "net/socket.hpp"

namespace skeg::detail {

/// The address of a test's webhooks, and the end of their registration, which would otherwise fail later tests' writes.
class TestWebhooks {
 public:
  /// `spec` must outlive this. `client` is the administrator's, in the operator's namespace.
  TestWebhooks(const OperatorSpec& spec, Client client);
  ~TestWebhooks();
  TestWebhooks(const TestWebhooks&) = delete;
  TestWebhooks& operator=(const TestWebhooks&) = delete;

  std::string address() const { return "127.0.0.1:" + std::to_string(port_of(port_)); }
  std::string url() const { return "https://" + address(); }

  /// The API server acts on a registration a moment after it has stored it. Throws `TimedOut`.
  void wait_until_in_force() const;

 private:
  std::vector<Json> configurations() const;
  void wait_for_configurations(const std::string& kind) const;
  void withdraw() const;

  const OperatorSpec& spec_;
  Client client_;
  Descriptor port_ = bind_socket("127.0.0.1:0");  // Reserved as in `ControlPlane`.
};

}  // namespace skeg::detail
