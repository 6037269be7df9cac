#pragma once

#include <optional>
#include <string>

#include <gmock/gmock.h>

#include <skeg/model/json_fields.hpp>
#include <skeg/model/yaml.hpp>
#include <skeg/testing/stepper.hpp>

namespace skeg::test {

using ::testing::AllOf;
using ::testing::Each;
using ::testing::ElementsAre;
using testing::eventually;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::StartsWith;

inline Json yaml(const std::string& text) { return parse_yaml(text).at(0); }

/// Has a Node, and the kind Gadget, whose `spec.size` is immutable by a rule.
testing::Cluster& writing_cluster();

std::string config_map(const std::string& name, const std::string& data = "a: ours");
/// "web", with no replicas. The arguments are further members of its container, its Pod's spec and its own.
std::string deployment(const std::string& container = "", const std::string& pod = "", const std::string& spec = "");
/// "job", which succeeds at once.
std::string job(const std::string& spec = "", const std::string& image = "one");

enum class Way { apply, bundle, plan };

/// An owner that is given a list of objects to keep: by `pass.apply`, as a Bundle, or as an Instance with a plan.
class Writing : public ::testing::TestWithParam<Way> {
 protected:
  Writing() { restart(); }

  /// A new operator, with no memory.
  void restart();

  /// The owner as its author writes it. `objects` is the inside of a YAML list. In a Bundle, each depends on the one
  /// before it if they are `chained`. For a plan, each call makes a new version of the package.
  Object manifest(const std::string& objects, const std::string& name = "a");
  /// Creates or changes the owner.
  void put(const std::string& objects, const std::string& name = "a");

  /// Runs passes until one writes nothing, and gives their writes.
  std::vector<std::string> settle(const std::string& name = "a");
  /// "Ready", or "Stalled: " or "Waiting: " and a message.
  std::string state(const std::string& name = "a") const;
  /// Settles until the state matches.
  [[nodiscard]] bool reaches(const ::testing::Matcher<std::string>& wanted, const std::string& name = "a");
  [[nodiscard]] bool keeps(const std::string& objects, const std::string& name = "a");
  /// Has the objects looked at again, which an Instance does only in a plan.
  [[nodiscard]] bool repairs();
  /// Also after a restart.
  void expect_silence();
  /// Deletes the owner, and waits until it is gone.
  [[nodiscard]] bool deletes(const std::string& name = "a", Propagation propagation = Propagation::background);
  /// Returns once the garbage collector has dealt with all earlier changes to ConfigMaps.
  void await_collector() const;

  /// As Velero: new UIDs, no owner references, no status, and children first, which the operator sees before the owner.
  void restore(const std::vector<std::string>& kinds, const std::string& into = "");

  Client owners() const;
  Client of(const std::string& kind) const;
  Json live(const std::string& kind, const std::string& name, std::string_view path = {}) const;  ///< Null if absent.
  void patch(const std::string& kind, const std::string& name, const std::string& changes) const;
  void create(const std::string& object) const;
  [[nodiscard]] bool goes(const std::string& kind, const std::string& name) const;

  Client admin = writing_cluster().client().in(writing_cluster().make_namespace());
  bool chained = false;

 private:
  testing::Step step(const std::string& name);

  std::optional<testing::Stepper> stepper_;
  std::string last_objects_;
  int versions_ = 0;
};

}  // namespace skeg::test
