#pragma once

#include <atomic>
#include <mutex>
#include <optional>
#include <string>

#include <gmock/gmock.h>

#include <skeg/k8s/core/v1.hpp>
#include <skeg/skeg.hpp>
#include <skeg/testing/cluster.hpp>
#include <skeg/testing/relay.hpp>

namespace skeg::test {

using namespace std::chrono_literals;
using k8s::core::v1::ConfigMap;
using k8s::core::v1::Namespace;
using testing::eventually;
using ::testing::HasSubstr;
using ::testing::Not;
using testing::RelayedRequest;

struct CrateSpec {
  std::string value{};
  std::string copy_to{};
};

struct CrateStatus {
  std::int64_t observedGeneration{};
  Conditions conditions{};
};

struct Crate {
  static constexpr Kind skeg_kind{.group = "test.skeg.dev", .version = "v1", .kind = "Crate"};
  ObjectMeta metadata{};
  CrateSpec spec{};
  CrateStatus status{};
};

testing::Cluster& cluster();

/// An operator in this process, with only the rights that its manifests give. A Crate has a ConfigMap, and may have a
/// copy of it in another namespace.
class Isolation : public ::testing::Test {
 protected:
  Isolation();
  ~Isolation() override;

  /// Applies the manifests for these flags.
  void install(std::vector<std::string> flags) const;
  [[nodiscard]] bool may_list_crates(const std::string& namespace_, bool expected = true) const;
  void start() { running = op.start(options); }
  /// Watches both namespaces, with the Crate "spread" in `a` and its copy in `b`.
  void start_with_spread_crate(const std::string& a, const std::string& b);

  void put(const std::string& namespace_, const std::string& name, CrateSpec spec) const;
  [[nodiscard]] bool is_served(const std::string& namespace_, const std::string& name = "c");
  [[nodiscard]] bool goes(const std::string& namespace_, const std::string& name) const;
  /// In the message of its condition Ready.
  [[nodiscard]] bool reports(const std::string& namespace_, const std::string& name, const std::string& text) const;
  void delete_namespace(const std::string& name) const;

  std::string log() const;
  [[nodiscard]] bool logs(const std::string& text) const;
  std::string metrics() const;

  const std::string home = cluster().make_namespace("operator");
  const Client admin = cluster().client();
  testing::Relay relay{cluster().service_account({home, "op"})};
  Operator op{"op"};
  Controller<Crate> controller;
  OperatorOptions options{.config = relay.config(), .namespace_ = home, .metrics_bind_address = "127.0.0.1:0"};
  std::atomic<int> cleanups = 0;
  std::optional<RunningOperator> running;

 private:
  mutable std::mutex mutex_;
  std::string log_;
  int edits_ = 0;
};

class WithEveryRight : public Isolation {
 protected:
  WithEveryRight() {
    options.config = open_relay.config();
    options.watch_namespaces = {home};
  }
  ~WithEveryRight() override { running.reset(); }

  testing::Relay open_relay{cluster().config()};
};

}  // namespace skeg::test
