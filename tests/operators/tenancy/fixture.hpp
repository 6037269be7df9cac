#pragma once

// Both operators as their manifests install them, and a user who may only write their kinds in one namespace.

#include <optional>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include <skeg/model/codec.hpp>
#include <skeg/model/json_fields.hpp>
#include <skeg/model/object.hpp>
#include <skeg/model/yaml.hpp>

#include "support/manager.hpp"

namespace skeg::test {

using ::testing::AllOf;
using testing::eventually;
using ::testing::HasSubstr;
using ::testing::Not;

inline Json yaml(const std::string& text) { return parse_yaml(text).at(0); }

testing::Cluster& cluster();

enum class Holder { bundle, instance };

class Tenancy : public ::testing::Test {
 protected:
  Tenancy();
  void TearDown() override;

  /// `flags` go to `manifests`. Returns once the policy is in force.
  void deploy(Holder kind, const std::vector<std::string>& flags = {}, const std::vector<std::string>& arguments = {});

  /// `subject` is as in "{kind: User, name: mallory}". Returns once the authorizer knows.
  void grant(const Json& subject, const std::string& rules, const std::string& where = {}) const;
  void grant_to_account(const std::string& account, const std::string& rules) const;
  void grant_to_mallory(const std::string& rules, const std::string& where = {}) const;

  /// A Bundle or an Instance that writes `objects`. The Instance's version has the same name, and is stored here.
  Json holder(Holder kind, const std::string& name, const std::vector<Json>& objects, const std::string& account) const;

  Client of(const Client& client, Holder kind) const;
  Json live(const std::string& api_version, const std::string& kind, const std::string& name) const;  ///< Or null.
  Json live(Holder kind, const std::string& name) const;
  ::testing::AssertionResult says(Holder kind, const std::string& name, const std::string& text) const;
  ::testing::AssertionResult becomes_ready(Holder kind, const std::string& name) const;

  const std::string home = cluster().make_namespace();
  const std::string library = cluster().make_namespace("library");
  const Client admin = cluster().client().in(home);
  const Client mallory = Client(cluster().user("mallory")).in(home);
  std::optional<Manager> plans;
  Installation bundles_installation;
  std::optional<testing::Process> bundles;
};

/// What `action` throws, or "allowed".
std::string verdict_on(const std::function<void()>& action);

inline std::string name_of(Holder kind) { return kind == Holder::bundle ? "Bundle" : "Instance"; }

class EitherKind : public Tenancy, public ::testing::WithParamInterface<Holder> {
 protected:
  const Holder kind = GetParam();
};

inline const std::string anything = "{apiGroups: ['*'], resources: ['*'], verbs: ['*']}";

}  // namespace skeg::test
