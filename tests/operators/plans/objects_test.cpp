#include <skeg/model/bytes.hpp>

#include "fixture.hpp"
#include "plans/api/digest.hpp"
#include "plans/controller/objects/decoration.hpp"
#include "plans/controller/objects/dependency_hash.hpp"
#include "plans/controller/objects/health.hpp"
#include "plans/controller/objects/translation.hpp"
#include "support/text/text.hpp"

namespace skeg::plans {
namespace {

Json decorated(const std::string& text, bool namespaced = true) {
  Json object = yaml(text);
  decorate(object, namespaced,
           {{.name = "depop", .namespace_ = "home", .uid = "u"},
            {.operator_ = {.name = "dep-operator"}, .version = "1.2"},
            {"deploy", "main", "app", "task"},
            "run"});
  return object;
}

const char* const kudo_labels = "{heritage: kudo, kudo.dev/instance: depop, kudo.dev/operator: dep-operator}";

TEST(Decoration, MarksAWorkloadItsPodsAndItsClaims) {
  const Json set = decorated(R"({apiVersion: apps/v1, kind: StatefulSet,
    metadata: {name: s, namespace: elsewhere, labels: {heritage: mine}},
    spec: {selector: {matchLabels: {app: s}}, template: {spec: {}}, volumeClaimTemplates: [{metadata: {name: d}}]}})");
  EXPECT_EQ(set,
            yaml(std::string("{apiVersion: apps/v1, kind: StatefulSet, metadata: {labels: &l ") + kudo_labels + R"(,
      name: s, namespace: home,
      annotations: {kudo.dev/plan: deploy, kudo.dev/phase: main, kudo.dev/step: app,
                    kudo.dev/last-plan-execution-uid: run, skeg.dev/task: deploy.main.app.task}},
    spec: {selector: {matchLabels: {app: s}}, volumeClaimTemplates: [{metadata: {name: d, labels: *l}}],
           template: {spec: {}, metadata: {labels: *l, annotations: {kudo.dev/operator-version: "1.2"}}}}})"));
}

TEST(Decoration, KnowsWhichKindsHaveAPodTemplate) {
  const auto marks_pods = [](const std::string& kind, const char* path) {
    const Json object = decorated("{" + kind + ", spec: {template: {}, jobTemplate: {spec: {template: {}}}}}");
    return value_at(value_at(object, path), "metadata.labels") == yaml(kudo_labels);
  };
  for (const char* kind : {"apiVersion: apps/v1, kind: Deployment", "apiVersion: apps/v1, kind: ReplicaSet",
                           "apiVersion: apps/v1, kind: DaemonSet", "apiVersion: batch/v1, kind: Job",
                           "apiVersion: v1, kind: ReplicationController"}) {
    EXPECT_TRUE(marks_pods(kind, "spec.template")) << kind;
  }
  EXPECT_TRUE(marks_pods("apiVersion: batch/v1, kind: CronJob", "spec.jobTemplate.spec.template"));
  EXPECT_FALSE(marks_pods("apiVersion: other.example/v1, kind: Deployment", "spec.template"));
}

TEST(Decoration, AClusterScopedObjectGetsNoNamespace) {
  const Json object = decorated("{apiVersion: v1, kind: Namespace, metadata: {name: space, namespace: x}}", false);
  EXPECT_FALSE(object["metadata"].contains("namespace"));
  EXPECT_EQ(object["metadata"]["labels"], yaml(kudo_labels));
}

Json workload_with(const std::string& pod_spec) {
  return yaml("{apiVersion: apps/v1, kind: Deployment, spec: {template: {spec: " + pod_spec + "}}}");
}

std::string keyed(const std::string& text) { return detail::to_hex(md5("key" + text)); }

std::string hash_given(const Json& dependency, const Json& live = {}) {
  Json workload = workload_with("{volumes: [{configMap: {name: configdata}}]}");
  set_dependency_hash(workload, live, [&](const std::string&, const std::string&) { return dependency; }, keyed);
  return dependency_hash_of(workload);
}

TEST(DependencyHash, IsKudosWhereverTheContentComesFrom) {
  const std::string kudos = "6fa812afe527bdb6c9a5fbfcba8193bb";
  Json map = decorated(
      "{apiVersion: v1, kind: ConfigMap, metadata: {name: configdata}, "
      "data: {valueA: FancyValue, valueB: OtherFancyValue}}");
  EXPECT_EQ(hash_given(map), kudos);

  Json by_kudo = map;
  by_kudo["metadata"]["annotations"][last_applied_annotation] = map.dump();
  note_digest(map, {}, keyed);
  for (Json edited : {by_kudo, map}) {
    edited["data"]["valueA"] = "edited by hand";
    EXPECT_EQ(hash_given(edited), kudos);
    edited["metadata"].erase("annotations");
    EXPECT_NE(hash_given(edited), kudos);
  }
}

TEST(DependencyHash, AMissingOrSkippedDependencyCountsAsZeros) {
  const std::string zeros = detail::to_hex(md5(std::string(16, '\0')));
  EXPECT_EQ(hash_given(nullptr), zeros);
  EXPECT_EQ(hash_given(yaml("{metadata: {annotations: {kudo.dev/skip-hash-calculation: ''}}, data: {a: b}}")), zeros);
}

TEST(DependencyHash, AHashOfUnfoldedTextIsKept) {
  const std::string words = detail::joined(std::vector<std::string>(30, "word"), " ");
  const std::string unfolded = detail::to_hex(md5(
      md5("object:\n  apiVersion: \"\"\n  data:\n    a: " + words +
          "\n  kind: \"\"\n  metadata:\n    annotations: {}\n    deletionGracePeriodSeconds: 0\n    finalizers: []\n"
          "    managedFields: []\n    name: configdata\n    ownerReferences: []\n    remainingItemCount: 0\n")));
  const Json map = yaml("{metadata: {name: configdata}, data: {a: " + words + "}}");
  Json live = workload_with("{}");
  live["spec"]["template"]["metadata"]["annotations"]["kudo.dev/dependencies-hash"] = unfolded;
  EXPECT_NE(hash_given(map), unfolded);
  EXPECT_EQ(hash_given(map, live), unfolded);
}

TEST(DependencyHash, OfASecretIsKeyedButAPlainOneStaysUntilTheContentChanges) {
  const auto secret_with = [](const std::string& pin) {
    return decorated("{apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {pin: " + pin + "}}");
  };
  const auto digest_on = [](const Json& secret) {
    return decode<Bytes>(annotation(secret, "skeg.dev/dependency-digest")).str();
  };
  const auto hash_after = [&](Json secret, const Json& live_secret, const Json& live) {
    note_digest(secret, live_secret, keyed);
    Json workload = workload_with("{volumes: [{secret: {secretName: s}}]}");
    set_dependency_hash(workload, live, [&](const std::string&, const std::string&) { return secret; }, keyed);
    return dependency_hash_of(workload);
  };
  Json earlier = secret_with("one");
  note_plain_digest(earlier);
  const std::string plain = detail::to_hex(md5(digest_on(earlier).substr(0, 16)));
  Json live = workload_with("{}");
  live["spec"]["template"]["metadata"]["annotations"]["kudo.dev/dependencies-hash"] = plain;
  Json by_kudo = secret_with("one");
  by_kudo["metadata"]["annotations"][last_applied_annotation] = secret_with("one").dump();
  for (const Json& stored : {earlier, by_kudo}) {
    EXPECT_EQ(hash_after(secret_with("one"), stored, live), plain);
    EXPECT_NE(hash_after(secret_with("one"), stored, {}), plain) << "a new workload";
    Json changed = secret_with("two");
    note_plain_digest(changed);
    EXPECT_THAT(hash_after(secret_with("two"), stored, live),
                Not(::testing::AnyOf(plain, detail::to_hex(md5(digest_on(changed).substr(0, 16))))));
  }
}

TEST(DependencyHash, CoversVolumesAndPullSecretsInOrder) {
  std::vector<std::string> asked;
  const auto note = [&](const std::string& kind, const std::string& name) {
    asked.push_back(kind + " " + name);
    return Json();
  };
  Json mounting = workload_with(R"({imagePullSecrets: [{name: s}],
    volumes: [{secret: {secretName: s}}, {configMap: {name: z}}, {configMap: {name: b}}]})");
  set_dependency_hash(mounting, {}, note, keyed);
  Json other = workload_with(R"({containers: [{envFrom: [{secretRef: {name: e}}]}],
    volumes: [{projected: {sources: [{configMap: {name: p}}]}}]})");
  set_dependency_hash(other, {}, note, keyed);
  EXPECT_THAT(asked, ElementsAre("ConfigMap b", "ConfigMap z", "Secret s", "Secret s"));
  EXPECT_EQ(dependency_hash_of(other), "");
}

TEST(Health, OfEachKind) {
  const Json kinds = yaml(R"(
apps/v1 Deployment:
- ["", {status: {observedGeneration: 2, replicas: 1, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1}}]
- [has not seen the latest spec, {status: {observedGeneration: 1}}]
- ["Deployment x: 0 of 1 Pods ready", {status: {observedGeneration: 2, replicas: 1, updatedReplicas: 1}}]
- [stopped advancing, {status: {conditions: [{type: Progressing, reason: ProgressDeadlineExceeded}]}}]
apps/v1 StatefulSet:
- ["", {status: {observedGeneration: 2, replicas: 1, readyReplicas: 1, currentReplicas: 1}}]
- [0 of 1 Pods ready, {spec: {updateStrategy: {type: OnDelete}}, status: {observedGeneration: 2, replicas: 1}}]
batch/v1 Job:
- ["", {status: {succeeded: 1}}]
- ["", {spec: {completions: 3}, status: {succeeded: 3}}]
- [has not completed, {spec: {completions: 3}, status: {succeeded: 1}}]
- [has not completed, {status: {failed: 1, conditions: [{type: Failed, status: "False"}]}}]
- ["FINAL Job x has failed: gave up", {status: {conditions: [{type: Failed, status: "True", message: gave up}]}}]
v1 Pod:
- ["", {status: {phase: Running, conditions: [{type: Ready, status: "True"}]}}]
- ["", {status: {phase: Succeeded}}]
- [is not ready, {status: {phase: Running}}]
- [ended in failure, {status: {phase: Failed}}]
v1 Service:
- ["", {spec: {type: ExternalName}}]
- ["", {spec: {clusterIP: None}}]
- [no load balancer, {spec: {type: LoadBalancer, clusterIP: a}}]
- ["", {spec: {type: LoadBalancer, clusterIP: a, externalIPs: [b]}}]
- ["", {spec: {type: LoadBalancer, clusterIP: a}, status: {loadBalancer: {ingress: [{}]}}}]
v1 Namespace: [["", {status: {phase: Active}}], [not active, {status: {phase: Terminating}}]]
apiextensions.k8s.io/v1 CustomResourceDefinition:
- ["", {status: {conditions: [{type: Established, status: "True"}]}}]
- [not served yet, {}]
kudo.dev/v1beta1 Instance:
- ["", {status: {observedGeneration: 2, conditions: [{type: Ready, reason: ResourcesReady}]}}]
- [running plan deploy, {spec: {planExecution: {planName: deploy}}}]
- [yet to see, {status: {observedGeneration: 1, conditions: [{type: Ready, reason: ResourcesReady}]}}]
- ["not ready: oh", {status: {observedGeneration: 2,
                              conditions: [{type: Ready, reason: PlanInFatalError, message: oh}]}}]
apps/v1 DaemonSet: [["", {}]]
v1 PersistentVolumeClaim: [["", {}]]
other.example/v1 Job: [["", {}]])");
  for (const auto& [kind, cases] : kinds.items()) {
    for (const Json& entry : cases) {
      Json object = entry[1];
      object["apiVersion"] = kind.substr(0, kind.find(' '));
      object["kind"] = kind.substr(kind.find(' ') + 1);
      object["metadata"] = {{"name", "x"}, {"generation", 2}};
      const std::string expected = entry[0];
      const Complaint complaint = complaint_about(object).value_or(Complaint{});
      EXPECT_EQ(complaint.text.empty(), expected.empty()) << object;
      EXPECT_EQ(complaint.final, expected.starts_with("FINAL")) << object;
      EXPECT_THAT("FINAL " + complaint.text, HasSubstr(expected)) << object;
    }
  }
}

Json translated(const std::string& text) {
  Json object = yaml(text);
  drop_unset_fields(object);
  translate_removed_api(object);
  return object;
}

TEST(Translation, KeepsTheMeaningOfAnEmptyBudgetSelector) {
  const std::string old = "{apiVersion: policy/v1beta1, kind: PodDisruptionBudget, spec: {minAvailable: 1, selector: ";
  EXPECT_EQ(translated(old + "{matchLabels: {}}}}"),
            yaml("{apiVersion: policy/v1, kind: PodDisruptionBudget, spec: {minAvailable: 1}}"));
  EXPECT_EQ(translated(old + "{matchLabels: {a: b}}}}")["spec"]["selector"], yaml("matchLabels: {a: b}"));
  EXPECT_EQ(translated("{apiVersion: policy/v1, kind: PodDisruptionBudget, spec: {selector: {}}}")["spec"],
            yaml("selector: {}"));
}

TEST(Translation, MovesACrdsSharedSettingsIntoItsVersions) {
  const Json crd = translated(R"({apiVersion: apiextensions.k8s.io/v1beta1, kind: CustomResourceDefinition, spec: {
    version: v1, versions: [{name: v1}, {name: v2, subresources: {}}], preserveUnknownFields: false,
    subresources: {status: {}}, additionalPrinterColumns: [{name: A, JSONPath: .a}],
    validation: {openAPIV3Schema: {properties: {a: {type: string}}}},
    conversion: {strategy: Webhook, webhookClientConfig: {url: u}}}})");
  EXPECT_EQ(crd["spec"], yaml(R"({scope: Namespaced,
    conversion: {strategy: Webhook, webhook: {clientConfig: {url: u}, conversionReviewVersions: [v1beta1]}},
    versions: [{name: v1, subresources: {status: {}}, additionalPrinterColumns: &c [{name: A, jsonPath: .a}],
                schema: &s {openAPIV3Schema: {type: object, properties: {a: {type: string}}}}},
               {name: v2, subresources: {}, additionalPrinterColumns: *c, schema: *s}]})"));
}

TEST(Translation, NullsGoOrBecomeEmptyStrings) {
  EXPECT_EQ(translated("{apiVersion: v1, status: {}, metadata: {labels: null}, data: {a: null}, args: [null]}"),
            yaml("{apiVersion: v1, metadata: {}, data: {a: ''}, args: ['']}"));
  EXPECT_EQ(translated("{apiVersion: x.example/v1, data: {a: null}, args: [null]}"),
            yaml("{apiVersion: x.example/v1, data: {}, args: [null]}"));
}

}  // namespace
}  // namespace skeg::plans
