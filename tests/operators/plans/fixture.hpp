#pragma once

#include <string>
#include <vector>

#include <gmock/gmock.h>

#include <skeg/testing/eventually.hpp>
#include <skeg/testing/stepper.hpp>

#include "plans/api/names.hpp"
#include "plans/controller/objects/fields.hpp"
#include "plans/controller/operator.hpp"

namespace skeg::plans {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

/// For the tests that are not about rights.
inline const Settings as_itself{.accounts = {.use_own_identity = true}};

/// The first document, or null.
Json yaml(const std::string& text);

template <class T>
T from_yaml(const std::string& text) {
  return decode<T>(yaml(text));
}

/// What `action` throws, or "".
std::string error_of(const std::function<void()>& action);

/// An OperatorVersion's spec whose deploy plan has one step, with the one task `task` of the template a.yaml.
Json one_task(const std::string& objects, const std::string& task = "{kind: Apply, spec: {resources: [a.yaml]}}");

/// A plan of one phase with these steps in series, each with the task of its own name.
Json serial_plan(const std::vector<std::string>& tasks);

/// Has controllers, and a stand-in for a Node. A Pipe's Pod has the files /out/cert and /out/env, and /out/huge.
testing::Cluster& plans_cluster();

/// Reads and writes in one namespace, where the Instance is called "a" unless a call says otherwise.
class InNamespace : public ::testing::Test {
 protected:
  virtual const Client& admin() const = 0;

  Client objects(const std::string& kind) const;
  /// Null if there is none. `kind` is as in "apps/v1 Deployment", or "Secret" for the core group.
  Json get(const std::string& kind, const std::string& name) const;
  void patch(const std::string& kind, const std::string& name, const std::string& changes) const;
  void create(const std::string& object) const;

  /// The member of `metadata` by which a person hands an object to the Instance "a".
  std::string handed_over() const;

  void put_version(const std::string& name, const Json& spec) const;
  void create_instance(const std::string& spec = "{operatorVersion: {name: v1}}", const std::string& name = "a") const;
  void edit(const std::string& spec_changes, const std::string& name = "a") const;

  Instance instance(const std::string& name = "a") const;
  PlanStatus plan(const std::string& plan_name = deploy_plan, const std::string& name = "a") const;
  /// As in "False ResourceNotReady: Pod web is not ready".
  std::string ready(const std::string& name = "a") const;
  bool hears(const std::string& reason, const std::string& text = "") const;
};

/// Runs the controller pass by pass, and with no webhook.
class Stepped : public InNamespace {
 protected:
  explicit Stepped(Settings settings = as_itself);

  const Client& admin() const override { return stepper.client(); }

  /// Runs passes until one writes nothing, and gives all their writes.
  std::vector<std::string> settle(const std::string& name = "a");
  /// Settles again and again, while other controllers act, until the plan is neither asked for nor running.
  PlanStatus finish(const std::string& plan_name = deploy_plan, const std::string& name = "a");
  /// Makes the version v1 and the Instance, and settles.
  void install(const Json& version, const std::string& parameters = "{}");

  testing::Stepper stepper;
};

}  // namespace skeg::plans
