#pragma once

#include <condition_variable>
#include <map>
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
using ::testing::ElementsAre;
using testing::eventually;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using testing::RelayedRequest;
using testing::Times;
using Result = detail::PassReport::Result;

struct ThingSpec {
  std::string value{};
  std::string ref{};
  std::int64_t size{};
};

struct ThingStatus {
  std::int64_t observedGeneration{};
  Conditions conditions{};
  std::string seen{};
  std::string other{};
  int count{};
};

struct Thing {
  static constexpr Kind skeg_kind{.group = "test.skeg.dev", .version = "v1", .kind = "Thing"};
  ObjectMeta metadata{};
  ThingSpec spec{};
  ThingStatus status{};
};

/// Knows Things from its start, so that its garbage collector does too.
testing::Cluster& cluster();

testing::RequestFilter on(std::string resource);
testing::RequestFilter writes_to(std::string resource, std::string subresource = {});

/// Holds passes at a point of the reconciler until the test opens it.
class Gate {
 public:
  void pass();
  [[nodiscard]] bool reached(int count = 1);
  void open();

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  int arrivals_ = 0;
  bool open_ = false;
};

/// A runtime behind a relay, in a namespace of its own. `admin` goes round the relay.
class Rig : public ::testing::Test {
 protected:
  Rig();
  void TearDown() override;

  template <class T = Thing>
  Controller<T> control(Reconciler<T> reconcile) {
    auto spec = std::make_shared<detail::ControllerSpec>("main", detail::kind_info<T>());
    specs_.push_back(spec);
    return Controller<T>(spec, std::move(reconcile));
  }

  /// Also restarts, with empty caches and no memory.
  void start(detail::Grant grant = {});
  void stop();

  /// Returns once all changes so far to Things and ConfigMaps have arrived, and no pass is running or queued. After
  /// it, a pass that has not happened is not going to.
  void settle();

  Thing create(const std::string& name, ThingSpec spec = {}, Labels labels = {});
  Thing thing(const std::string& name) const;
  void edit(const std::string& name, const std::string& value);
  void put_config(const std::string& name, const std::string& value, Labels labels = {});
  std::string config_value(const std::string& name) const;  ///< "absent" if it is.

  /// Empty members if it is absent.
  Condition condition(const std::string& name, const std::string& type = "Ready") const;
  [[nodiscard]] bool becomes_ready(const std::string& name) const;
  [[nodiscard]] bool reports(const std::string& name, const std::string& text) const;  ///< In Ready's message.
  [[nodiscard]] bool sees(const std::string& name, const std::string& value) const;    ///< In `status.seen`.
  [[nodiscard]] bool goes(const std::string& name) const;

  /// The passes that ended, without those that had nothing to run.
  std::vector<detail::PassReport> passes(const std::string& name) const;
  [[nodiscard]] bool has_passes(const std::string& name, std::size_t count) const;

  /// Such as "PATCH things/a/status", without Events.
  std::vector<std::string> writes() const;

  /// Makes the cache of a resource learn of what `change` does by a relist alone.
  void behind_a_relist(const std::string& resource, const std::function<void()>& change);

  const std::string home;
  const Client admin;
  testing::Relay relay;
  Gate gate;
  detail::RuntimeOptions options;
  std::optional<detail::Runtime> runtime;

 private:
  struct Journal;

  std::vector<std::shared_ptr<detail::ControllerSpec>> specs_;
  std::shared_ptr<Journal> journal_;
  int fence_ = 0;
};

inline ConfigMap config_map(const std::string& name, const std::string& value) {
  return {.metadata = {.name = name}, .data = {{"value", value}}};
}

/// The plainest owner: one ConfigMap of the Thing's name and value.
Outcome own_a_config_map(const Thing& thing, Pass<Thing>& pass);

/// Copies the spec's value into the status.
Outcome echo(const Thing& thing, Pass<Thing>& pass);

}  // namespace skeg::test
