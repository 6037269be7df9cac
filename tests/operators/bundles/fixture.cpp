#include "fixture.hpp"

#include <skeg/model/crd.hpp>

#include "bundles/src/bundle.hpp"
#include "support/deployed.hpp"

namespace skeg::bundles {
namespace {

constexpr std::string_view deletion_policy = R"yaml(
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: undeletable}
spec:
  matchConstraints:
    objectSelector: {matchExpressions: [{key: undeletable, operator: Exists}]}
    resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [DELETE], resources: [configmaps]}]
  validations: [{expression: "false", message: it must stay, reason: Forbidden}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: undeletable}
spec: {policyName: undeletable, validationActions: [Deny]}
)yaml";

std::string api_version_of(const std::string& kind) {
  static const std::map<std::string, std::string> known{{"Bundle", "smith.atlassian.com/v1"},
                                                        {"CustomResourceDefinition", "apiextensions.k8s.io/v1"},
                                                        {"Deployment", "apps/v1"},
                                                        {"Event", "events.k8s.io/v1"},
                                                        {"Gauge", "crd.atlassian.com/v1"},
                                                        {"HorizontalPodAutoscaler", "autoscaling/v2"},
                                                        {"ReplicaSet", "apps/v1"},
                                                        {"RoleBinding", "rbac.authorization.k8s.io/v1"},
                                                        {"Sleeper", "crd.atlassian.com/v1"}};
  return known.contains(kind) ? known.at(kind) : "v1";
}

std::vector<std::string> without_bundle_writes(std::vector<std::string> writes) {
  std::erase_if(writes,
                [](const std::string& write) { return write.starts_with("patch bundles.") && write.ends_with(" b"); });
  return writes;
}

}  // namespace

Json custom_crd(const std::string& kind, const Json& annotations, bool has_status) {
  std::string plural = kind + "s";
  plural[0] = static_cast<char>(std::tolower(plural[0]));
  Json crd = yaml(R"(
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
spec:
  group: crd.atlassian.com
  scope: Namespaced
  versions:
  - {name: v1, served: true, storage: true,
     schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}})");
  crd["metadata"] = {{"name", plural + ".crd.atlassian.com"}};
  if (!annotations.empty()) crd["metadata"]["annotations"] = annotations;
  crd["spec"]["names"] = {{"kind", kind}, {"plural", plural}};
  if (has_status) crd["spec"]["versions"][0]["subresources"]["status"] = Json::object();
  return crd;
}

Json sleeper_crd() {
  return custom_crd("Sleeper",
                    {{smith("SupportEnabled"), "true"},
                     {smith("CrReadyWhenFieldPath"), "{$.status.state}"},
                     {smith("CrReadyWhenFieldValue"), "Awake!"}},
                    false);
}

testing::Cluster& cluster() {
  static testing::Cluster shared({.crds = {crd_of<Bundle>(), sleeper_crd(), custom_crd("Gauge")},
                                  .api_server_flags = {test::strict_owners},
                                  .kubelet = testing::KubeletOptions{}});
  static const std::string applied = shared.kubectl({"create", "-f", "-"}, std::string(deletion_policy));
  return shared;
}

void empower(const Client& admin, const std::string& account) {
  admin.create(decode<Object>(yaml("{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: " +
                                   account + "}, roleRef: {kind: ClusterRole, name: cluster-admin}," +
                                   "subjects: [{kind: ServiceAccount, name: " + account + "}]}")));
  const Client user = admin.as({.user = "system:serviceaccount:" + admin.default_namespace() + ":" + account});
  ASSERT_TRUE(eventually([&] { return !user.of(admin.resolve("v1", "Secret")).get("absent"); }));
}

std::string entry(const std::string& name, const std::string& manifest, const std::string& references) {
  return "- {name: " + name + ", references: [" + references + "], spec: {object: " + manifest + "}}\n";
}

std::string config_map(const std::string& name, const std::string& data, const std::string& references) {
  return entry(name, "{apiVersion: v1, kind: ConfigMap, metadata: {name: " + name + "}, data: {" + data + "}}",
               references);
}

std::string sleeper(const std::string& name, const std::string& spec, const std::string& references) {
  return entry(
      name, "{apiVersion: crd.atlassian.com/v1, kind: Sleeper, metadata: {name: " + name + "}, spec: {" + spec + "}}",
      references);
}

Object bundle_of(const std::string& entries, const std::string& name) {
  Object bundle{.apiVersion = "smith.atlassian.com/v1", .kind = "Bundle", .metadata = {.name = name}};
  bundle.fields["spec"]["resources"] = entries.empty() ? Json::array() : yaml(entries);
  return bundle;
}

std::string state_in(const Json& bundle, const std::string& entry) {
  const Json* conditions = &value_at(bundle, entry.empty() ? "status.conditions" : "absent");
  for (const Json& status : items_at(bundle, "status.resourceStatuses")) {
    if (status["name"] == entry) conditions = &status["conditions"];
  }
  std::string state = "none";
  for (const Json& condition : *conditions) {
    if (condition["status"] == "Unknown") state = "Unknown";
    if (condition["status"] != "True") continue;
    state = text_at(condition, condition["type"] == "Error" ? "reason" : "type");
    if (!text_at(condition, "message").empty()) state += ": " + text_at(condition, "message");
  }
  return state;
}

BundleTest::BundleTest(Options given)
    : options(std::move(given)), stepper(make_operator(options), {.cluster = &cluster()}), admin(stepper.client()) {
  empower(admin, "deployer");
}

void BundleTest::put(const std::string& entries) const {
  if (live("Bundle", "b").is_null()) {
    admin.create(bundle_of(entries));
  } else {
    of("Bundle").patch("b", Patch::merge(bundle_of(entries).fields));
  }
}

std::vector<std::string> BundleTest::step() {
  last = stepper.step<Bundle>("b");
  return without_bundle_writes(last.writes);
}

std::vector<std::string> BundleTest::put_and_step(const std::string& entries) {
  put(entries);
  return step();
}

bool BundleTest::reaches(const ::testing::Matcher<std::string>& wanted, const std::string& entry) {
  const bool reached = eventually([&] { return (step(), wanted.Matches(state(entry))); });
  EXPECT_THAT(state(entry), wanted);
  return reached;
}

bool BundleTest::bundle_goes() {
  return eventually([&] { return live("Bundle", "b").is_null() || (step(), false); });
}

void BundleTest::expect_silence() {
  stepper.advance(2s);
  step();
  EXPECT_THAT(last.writes, IsEmpty());
  testing::Stepper restarted(make_operator(options),
                             {.cluster = &cluster(), .watch_namespaces = {admin.default_namespace()}});
  EXPECT_THAT(restarted.step<Bundle>({admin.default_namespace(), "b"}).writes, IsEmpty());
}

std::vector<std::string> BundleTest::objects_to_delete() const {
  std::vector<std::string> names;
  for (const Json& object : live("Bundle", "b", "status.objectsToDelete")) {
    names.push_back(object.at("group").get<std::string>() + "/" + text_at(object, "version") + " " +
                    text_at(object, "kind") + " " + text_at(object, "name"));
  }
  return names;
}

Client BundleTest::of(const std::string& kind) const { return admin.of(admin.resolve(api_version_of(kind), kind)); }

Json BundleTest::live(const std::string& kind, const std::string& name, std::string_view path) const {
  const std::optional<Object> object = of(kind).get(name);
  const Json whole = object ? encode(*object) : Json();
  return path.empty() ? whole : value_at(whole, path);
}

Object BundleTest::create(const std::string& manifest) const { return admin.create(decode<Object>(yaml(manifest))); }

void BundleTest::patch(const std::string& kind, const std::string& name, const std::string& changes) const {
  const Json body = yaml(changes);
  const bool has_status = admin.resolve(api_version_of(kind), kind).has_status;
  of(kind).patch(name, Patch::merge(body), {.subresource = has_status && body.contains("status") ? "status" : ""});
}

bool BundleTest::is_going(const std::string& kind, const std::string& name) const {
  const Json object = live(kind, name);
  return object.is_null() || !value_at(object, "metadata.deletionTimestamp").is_null();
}

bool BundleTest::goes(const std::string& kind, const std::string& name) const {
  return eventually([&] { return live(kind, name).is_null(); });
}

void BundleTest::wake(const std::string& sleeper) const {
  patch("Sleeper", sleeper,
        "status: {state: Awake!, message: " + live("Sleeper", sleeper, "spec.wakeupMessage").dump() + "}");
}

std::string BundleTest::controlled() const {
  return "ownerReferences: [{apiVersion: smith.atlassian.com/v1, kind: Bundle, name: b, controller: true, uid: " +
         live("Bundle", "b", "metadata.uid").dump() + "}]";
}

}  // namespace skeg::bundles
