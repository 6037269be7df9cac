// What the soak asks of skeg-bundles and skeg-plans.

#include "soak/inspection.hpp"
#include "support/text/base64.hpp"

namespace skeg::soak {
namespace {

void grant_deployer(const Api& api, const std::string& home) {
  const std::string rbac = "rbac.authorization.k8s.io/v1";
  api.apply({{"v1", "ServiceAccount", "serviceaccounts"}, home, "deployer"}, Json::object());
  api.apply({{rbac, "Role", "roles"}, home, "deployer"},
            yaml("rules: [{apiGroups: [''], resources: [configmaps, secrets], verbs: ['*']}]"));
  api.apply({{rbac, "RoleBinding", "rolebindings"}, home, "deployer"},
            yaml("{roleRef: {kind: Role, name: deployer}, subjects: [{kind: ServiceAccount, name: deployer}]}"));
}

// A chain of a ConfigMap, a Secret that copies its value, and at times another ConfigMap, which is pruned at others.
Json invent_bundle(const std::string& name, Dice& dice) {
  Json entries = yaml(R"(
- name: source
  spec: {object: {apiVersion: v1, kind: ConfigMap}}
- name: copy
  references: [{name: value, resource: source, path: data.value}]
  spec: {object: {apiVersion: v1, kind: Secret, stringData: {value: "!{value}"}}}
- name: extra
  references: [{name: encoded, resource: copy, path: data.value}]
  spec: {object: {apiVersion: v1, kind: ConfigMap, data: {value: "!{encoded}"}}}
)");
  entries[0]["spec"]["object"]["data"]["value"] = dice.word("value");
  entries[0]["spec"]["object"]["metadata"]["name"] = name;
  entries[1]["spec"]["object"]["metadata"]["name"] = name;
  entries[2]["spec"]["object"]["metadata"]["name"] = name + "-extra";
  if (dice.chance(50)) entries.erase(2);
  return {{"spec", {{"resources", entries}, {"serviceAccountName", "deployer"}}}};
}

void expect_bundle(const Json& bundle, Inspection& check) {
  const std::string name = text(bundle, "/metadata/name");
  const std::string value = text(bundle, "/spec/resources/0/spec/object/data/value");
  const std::size_t entries = field(bundle, "/spec/resources").size();
  check.ready(true);
  check.has({{"/status/objectsToDelete", nullptr}});
  if (entries > 0) check.child(config_maps, name, {{"/data/value", value}});
  if (entries > 1) check.child(secrets, name, {{"/data/value", detail::base64_encode(value)}});
  if (entries > 2) check.child(config_maps, name + "-extra", {{"/data/value", detail::base64_encode(value)}});
}

Workload bundles() {
  return {.program = "skeg-bundles",
          .flags = {"--shards=6"},
          .parents = {"smith.atlassian.com/v1", "Bundle", "bundles"},
          .namespace_ = "bundles",
          .children = {{config_maps, yaml("data: {value: spoiled}")}, {secrets, yaml("stringData: {value: spoiled}")}},
          .prepare = [](const Api& api) { grant_deployer(api, "bundles"); },
          .invent = invent_bundle,
          .demand = yaml("spec: {resources: []}"),
          .expect = expect_bundle};
}

// The cleanup plan gives each Instance a finalizer.
constexpr const char* package = R"(
spec:
  operator: {name: app, kind: Operator}
  parameters: [{name: VALUE, default: none}, {name: EXTRA, default: "false"}]
  templates:
    main.yaml: |
      apiVersion: v1
      kind: ConfigMap
      metadata: {name: "{{ .Name }}"}
      data: {value: "{{ .Params.VALUE }}", package: "app-{{ .OperatorVersion }}"}
    extra.yaml: |
      apiVersion: v1
      kind: ConfigMap
      metadata: {name: "{{ .Name }}-extra"}
      data: {value: "{{ .Params.VALUE }}"}
  tasks:
    - {name: main, kind: Apply, spec: {resources: [main.yaml]}}
    - {name: extra, kind: Toggle, spec: {parameter: EXTRA, resources: [extra.yaml]}}
    - {name: remove, kind: Delete, spec: {resources: [main.yaml]}}
  plans:
    deploy:
      strategy: serial
      phases: [{name: all, strategy: serial, steps: [{name: main, tasks: [main]}, {name: extra, tasks: [extra]}]}]
    cleanup:
      phases: [{name: all, steps: [{name: remove, tasks: [remove]}]}]
)";

void install_package(const Api& api) {
  grant_deployer(api, "plans");
  api.apply({{"kudo.dev/v1beta1", "Operator", "operators"}, "plans", "app"}, Json::object());
  for (const std::string version : {"1.0.0", "1.0.1"}) {
    Json fields = yaml(package);
    fields["spec"]["version"] = version;
    api.apply({{"kudo.dev/v1beta1", "OperatorVersion", "operatorversions"}, "plans", "app-" + version}, fields);
  }
}

Json invent_instance(const std::string&, Dice& dice) {
  return {{"spec",
           {{"operatorVersion", {{"name", dice.chance(85) ? "app-1.0.0" : "app-1.0.1"}}},
            {"parameters", {{"VALUE", dice.word("value")}, {"EXTRA", dice.chance(50) ? "true" : "false"}}}}}};
}

void expect_instance(const Json& instance, Inspection& check) {
  const std::string name = text(instance, "/metadata/name");
  const std::string value = text(instance, "/spec/parameters/VALUE");
  check.ready(true);
  check.has({{"/spec/planExecution/planName", nullptr},
             {"/status/planStatus/deploy/status", "COMPLETE"},
             {"/metadata/finalizers", Json::array({"kudo.dev.instance.cleanup"})}});
  check.child(config_maps, name,
              {{"/data/value", value}, {"/data/package", text(instance, "/spec/operatorVersion/name")}});
  if (text(instance, "/spec/parameters/EXTRA") == "true") {
    check.child(config_maps, name + "-extra", {{"/data/value", value}});
  }
}

Workload plans() {
  return {.program = "skeg-plans",
          .flags = {"--default-service-account=deployer"},
          .webhooks = true,
          .parents = {"kudo.dev/v1beta1", "Instance", "instances"},
          .namespace_ = "plans",
          .children = {{config_maps, yaml("data: {value: spoiled}")}},
          .repairs_drift = false,
          .prepare = install_package,
          .invent = invent_instance,
          .demand = yaml("spec: {parameters: {VALUE: unheard}}"),
          .expect = expect_instance};
}

}  // namespace

std::vector<Workload> shipped_workloads() { return {bundles(), plans()}; }

}  // namespace skeg::soak
