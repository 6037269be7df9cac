#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include <skeg/k8s/core/v1.hpp>
#include <skeg/skeg.hpp>
#include <skeg/testing/cluster.hpp>
#include <skeg/testing/relay.hpp>

#include "control/runtime/runtime.hpp"

namespace skeg::test {

using namespace std::chrono_literals;
using k8s::core::v1::ConfigMap;
using k8s::core::v1::Secret;
using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ElementsAre;
using testing::eventually;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

struct CrateSpec {
  std::vector<std::string> clusters{};
  std::string value{};
  int revision{};  ///< Raised to cause a pass.
};

struct CrateStatus {
  std::int64_t observedGeneration{};
  Conditions conditions{};
  std::string seen{};
};

struct Crate {
  static constexpr Kind skeg_kind{.group = "test.skeg.dev", .version = "v1", .kind = "Crate"};
  ObjectMeta metadata{};
  CrateSpec spec{};
  CrateStatus status{};
};

/// Neither has a controller manager or a watch cache, so the explorer can use them too. Both serve Crates.
testing::Cluster& hub_cluster();
testing::Cluster& spoke_cluster();

/// Makes the client's namespace in the spoke, and gives the administrator's client there.
Client spoke_beside(const Client& hub);

/// Stores a Secret that gives the cluster of this name.
void register_cluster(const Client& hub, const std::string& name, const Config& config);

/// A ServiceAccount of the spoke that may do anything in its own namespace, and nothing elsewhere.
Config confined_account(const Client& spoke, const std::string& name);

/// "absent" if the ConfigMap is.
std::string value_in(const Client& client, const std::string& name);

/// One ConfigMap of the Crate's name and value in each of its clusters, and no other.
Outcome ship(const Crate& crate, Pass<Crate>& pass);

/// Its clusters come from `register_cluster`.
Operator shipping_operator(Reconciler<Crate> reconcile = ship);

/// A namespace of one name in both clusters, where the spoke is registered as "eu".
class Fleet : public ::testing::Test {
 protected:
  Fleet();
  ~Fleet() override;

  /// Also restarts, with empty caches and no memory.
  void start(Reconciler<Crate> reconcile = ship);
  void stop() { runtime.reset(); }

  void create(const std::string& name, std::vector<std::string> clusters = {"eu"}) const;
  void edit(const std::string& name, const Json& spec) const;

  /// Causes a pass and waits until it has succeeded.
  [[nodiscard]] bool passes_again(const std::string& name) const;

  [[nodiscard]] bool becomes_ready(const Key& key) const;
  [[nodiscard]] bool reports(const Key& key, const std::string& reason, const std::string& text) const;
  [[nodiscard]] bool sees(const Key& key, const std::string& value) const;
  [[nodiscard]] bool goes(const std::string& name) const;
  [[nodiscard]] bool arrives(const std::string& name, const std::string& value) const;  ///< In the spoke.
  [[nodiscard]] bool has_event(const std::string& reason) const;

  /// The note of where the Crate has children.
  std::string places(const std::string& name) const;

  /// The requests for changes since the last call, other than to a status.
  std::vector<std::string> take_writes();
  std::string log() const;

  const Client hub;
  const Client spoke;
  detail::RuntimeOptions options;
  std::optional<detail::Runtime> runtime;

 private:
  Condition ready_condition(const Key& key) const;

  mutable std::mutex mutex_;
  std::vector<std::string> writes_;
  std::string log_;
};

}  // namespace skeg::test
