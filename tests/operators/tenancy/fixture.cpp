#include "fixture.hpp"

#include <algorithm>
#include <iostream>

#include "support/paths.hpp"

namespace skeg::test {
namespace {

std::vector<Json> crds_of_both() {
  std::vector<Json> crds;
  for (const char* program : {"skeg-bundles", "skeg-plans"}) {
    for (Json& crd : parse_yaml(testing::Process({program_path(program), "crds"}).wait().output))
      crds.push_back(std::move(crd));
  }
  return crds;
}

std::string api_version_of(Holder kind) {
  return kind == Holder::bundle ? "smith.atlassian.com/v1" : "kudo.dev/v1beta1";
}

// Policies load as one set, so once a later one is obeyed, so are those of the manifests.
void await_policies(const Client& admin) {
  const std::string name = "marker-" + std::to_string(std::chrono::steady_clock::now().time_since_epoch().count());
  const std::string head = "apiVersion: admissionregistration.k8s.io/v1\nmetadata: {name: " + name + "}\n";
  cluster().kubectl({"create", "-f", "-"}, head + R"(kind: ValidatingAdmissionPolicy
spec:
  matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [configmaps]}]}
  validations: [{expression: "object.metadata.name != ')" +
                                               name + R"('"}]
---
)" + head + "kind: ValidatingAdmissionPolicyBinding\nspec: {validationActions: [Deny], policyName: " +
                                               name + "}");
  const Object probe{.apiVersion = "v1", .kind = "ConfigMap", .metadata = {.name = name}};
  ASSERT_TRUE(eventually([&] { return verdict_on([&] { admin.create(probe, {.dry_run = true}); }) != "allowed"; }));
}

}  // namespace

testing::Cluster& cluster() {
  static testing::Cluster shared(
      {.crds = crds_of_both(), .api_server_flags = {strict_owners}, .kubelet = testing::KubeletOptions{}});
  return shared;
}

std::string verdict_on(const std::function<void()>& action) try {
  action();
  return "allowed";
} catch (const ApiError& error) {
  return error.what();
}

Tenancy::Tenancy() { grant_to_mallory("{apiGroups: [kudo.dev, smith.atlassian.com], resources: ['*'], verbs: ['*']}"); }

void Tenancy::TearDown() {
  if (HasFailure()) std::cerr << (plans ? plans->process.errors() : "") << (bundles ? bundles->errors() : "");
}

void Tenancy::deploy(Holder kind, const std::vector<std::string>& flags, const std::vector<std::string>& arguments) {
  std::vector<std::string> all{"--watch-namespace=" + home, "--watch-namespace=" + library};
  all.insert(all.end(), flags.begin(), flags.end());
  if (kind == Holder::instance) {
    plans.emplace(cluster(), all, arguments);
  } else {
    bundles_installation = install(cluster(), program_path("skeg-bundles"), all);
    bundles.emplace(start(cluster(), bundles_installation, arguments));
  }
  await_policies(admin);
}

void Tenancy::grant(const Json& subject, const std::string& rules, const std::string& where) const {
  const Client client = admin.in(where.empty() ? home : where);
  const std::string head = "{apiVersion: rbac.authorization.k8s.io/v1, metadata: {generateName: granted-}, ";
  const std::string marker = "marker" + std::to_string(std::chrono::steady_clock::now().time_since_epoch().count());
  const Object role = client.create(decode<Object>(
      yaml(head + "kind: Role, rules: [" + rules +
           ", {apiGroups: [''], resources: [podtemplates], verbs: [get], resourceNames: [" + marker + "]}]}")));
  client.create(decode<Object>(yaml(head + "kind: RoleBinding, roleRef: {kind: Role, name: " + role.metadata.name +
                                    "}, subjects: [" + subject.dump() + "]}")));
  const std::string prefix =
      subject["kind"] == "User" ? "" : "system:serviceaccount:" + text_at(subject, "namespace") + ":";
  const Client granted = client.as({.user = prefix + text_at(subject, "name")}).of(client.resolve("v1", "PodTemplate"));
  ASSERT_TRUE(eventually([&] { return !granted.get(marker); }));
}

void Tenancy::grant_to_account(const std::string& account, const std::string& rules) const {
  grant({{"kind", "ServiceAccount"}, {"name", account}, {"namespace", home}}, rules);
}

void Tenancy::grant_to_mallory(const std::string& rules, const std::string& where) const {
  grant({{"kind", "User"}, {"name", "mallory"}}, rules, where);
}

Json Tenancy::holder(Holder kind, const std::string& name, const std::vector<Json>& objects,
                     const std::string& account) const {
  Json made{{"apiVersion", api_version_of(kind)}, {"kind", name_of(kind)}, {"metadata", {{"name", name}}}};
  if (!account.empty()) made["spec"]["serviceAccountName"] = account;
  if (kind == Holder::bundle) {
    Json& entries = made["spec"]["resources"] = Json::array();
    for (const Json& object : objects) {
      entries.push_back({{"name", "entry" + std::to_string(entries.size())}, {"spec", {{"object", object}}}});
    }
    return made;
  }
  Json version =
      yaml(R"({apiVersion: kudo.dev/v1beta1, kind: OperatorVersion, spec: {operator: {name: demo}, version: 1.0.0,
      parameters: [{name: A, default: a}], tasks: [{name: all, kind: Apply, spec: {resources: [all.yaml]}}],
      plans: {deploy: {phases: [{name: main, steps: [{name: all, tasks: [all]}]}]}}}})");
  version["metadata"]["name"] = name;
  std::string text;
  for (const Json& object : objects) text += "---\n" + to_yaml(object);
  version["spec"]["templates"]["all.yaml"] = text;
  admin.apply(decode<Object>(version));
  made["spec"]["operatorVersion"]["name"] = name;
  return made;
}

Client Tenancy::of(const Client& client, Holder kind) const {
  return client.of(admin.resolve(api_version_of(kind), name_of(kind)));
}

Json Tenancy::live(const std::string& api_version, const std::string& kind, const std::string& name) const {
  const std::optional<Object> found = admin.of(admin.resolve(api_version, kind)).get(name);
  return found ? encode(*found) : Json();
}

Json Tenancy::live(Holder kind, const std::string& name) const {
  return live(api_version_of(kind), name_of(kind), name);
}

::testing::AssertionResult Tenancy::says(Holder kind, const std::string& name, const std::string& text) const {
  const auto status = [&] { return value_at(live(kind, name), "status").dump(); };
  if (eventually([&] { return status().find(text) != std::string::npos; })) return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure() << status();
}

::testing::AssertionResult Tenancy::becomes_ready(Holder kind, const std::string& name) const {
  const bool is_ready = eventually([&] {
    const Json object = live(kind, name);
    if (value_at(object, "status.observedGeneration") != value_at(object, "metadata.generation")) return false;
    return text_at(object, "spec.planExecution.planName").empty() &&
           std::ranges::any_of(items_at(object, "status.conditions"), [](const Json& condition) {
             return condition["type"] == "Ready" && condition["status"] == "True";
           });
  });
  return is_ready ? ::testing::AssertionSuccess()
                  : ::testing::AssertionFailure() << value_at(live(kind, name), "status");
}

INSTANTIATE_TEST_SUITE_P(Of, EitherKind, ::testing::Values(Holder::bundle, Holder::instance),
                         [](const auto& info) { return name_of(info.param); });

}  // namespace skeg::test
