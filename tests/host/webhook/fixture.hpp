#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include <skeg/model/codec.hpp>
#include <skeg/model/detail/format.hpp>
#include <skeg/testing/cluster.hpp>
#include <skeg/testing/eventually.hpp>

#include "host/webhook/server.hpp"
#include "net/socket.hpp"

namespace skeg::test {

/// One kind in three versions, whose length is in metres, in centimetres (stored) and in millimetres.
struct Metres {
  int metres{};
};
struct RopeV1 {
  static constexpr Kind skeg_kind{.group = "webhooks.example", .version = "v1", .kind = "Rope"};
  ObjectMeta metadata{};
  Metres spec{};
};

struct RopeSpec {
  int centimetres{};
  std::string colour{};
};
struct RopeStatus {
  std::string state{};
};
struct Rope {
  static constexpr Kind skeg_kind{.group = "webhooks.example", .version = "v2", .kind = "Rope"};
  ObjectMeta metadata{};
  RopeSpec spec{};
  RopeStatus status{};
};

struct Millimetres {
  int millimetres{};
};
struct RopeV3 {
  static constexpr Kind skeg_kind{.group = "webhooks.example", .version = "v3", .kind = "Rope"};
  ObjectMeta metadata{};
  Millimetres spec{};
};

/// An operator with the three versions. Version 1 cannot show a negative length.
detail::OperatorSpec rope_spec(std::string name = "ropes");

template <class T>
void add_mutator(detail::OperatorSpec& spec, Mutator<T> handler, WebhookOptions options = {}) {
  spec.admissions.push_back(detail::admission_spec<T>(true, std::move(handler), std::move(options)));
}

template <class T>
void add_validator(detail::OperatorSpec& spec, Validator<T> handler, WebhookOptions options = {}) {
  spec.admissions.push_back(detail::admission_spec<T>(false, std::move(handler), std::move(options)));
}

inline Decision allow_rope(const Rope&, Admission<Rope>&) { return allowed(); }

/// Shared by all tests. It has no controller manager.
testing::Cluster& cluster();

/// Whether a new TLS connection to the port succeeds for a client that trusts only `authority`.
bool is_served_under(std::uint16_t port, const std::string& authority);

/// Gives each test a namespace, and removes the cluster-wide objects of the operator "ropes" afterwards.
class WebhookTest : public ::testing::Test {
 protected:
  void TearDown() override;

  /// A loopback address to listen on, which no other program is given while the test lasts.
  std::string reserve_address();

  /// Options that register the webhooks at such an address.
  OperatorOptions at_url();

  /// Starts a replica, as the administrator unless `client` is given.
  detail::WebhookServer& start(detail::OperatorSpec spec, const OperatorOptions& options,
                               detail::WebhookTiming timing = {}, detail::WebhookObserver observer = {},
                               const std::optional<Client>& client = {});

  /// Installs the CRD and waits until the API server calls the validator that this adds.
  detail::WebhookServer& start_and_await(detail::OperatorSpec spec, const OperatorOptions& options,
                                         detail::WebhookTiming timing = {}, const std::optional<Client>& client = {});

  Client validating_configurations() const;
  /// The decoded `caBundle` of the first validating webhook, and that of the CRD.
  std::string admission_bundle() const;
  std::string conversion_bundle() const;
  /// A decoded value of the certificate's Secret.
  std::string secret_value(const std::string& key) const;

  const std::string home = cluster().make_namespace();
  const Client admin = cluster().client().in(home);
  std::vector<std::unique_ptr<detail::WebhookServer>> replicas;

 private:
  std::vector<detail::Descriptor> reserved_ports_;
};

}  // namespace skeg::test
