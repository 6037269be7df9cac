// Deployments, readiness, and objects that Smith made.

#include "bundles/src/bundle.hpp"
#include "fixture.hpp"

namespace skeg::bundles {
namespace {

constexpr const char* hash_of_nothing = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855";
constexpr const char* hash_by_smith = "97b5461821487e047e760880764dd9b31a5b7f39e8961b98b809c6d3f5b3cf3a";

/// `changes` is a merge patch.
Json deployment(const std::string& changes = "{}") {
  Json manifest =
      yaml(R"({apiVersion: apps/v1, kind: Deployment, metadata: {name: d}, spec: {selector: {matchLabels: {app: d}},
                           template: {metadata: {labels: {app: d}}, spec: {containers: [{name: c, image: "i:1"}]}}}})");
  manifest.merge_patch(yaml(changes));
  return manifest;
}

class Workloads : public BundleTest {
 protected:
  /// A pass asks for another if the Deployment's own controller keeps writing first.
  void step_past_conflicts() {
    ASSERT_TRUE(eventually([&] { return step(), !last.outcome || last.outcome->kind() != Outcome::Kind::again; }));
  }

  void deploy(const std::string& changes) {
    put(entry("d", deployment(changes).dump()));
    step_past_conflicts();
  }

  static std::string pod(const std::string& environment, const std::string& more = {}) {
    return "spec: {template: {spec: {containers: [{name: c, image: 'i:1', " + environment + "}], " + more + "}}}";
  }

  std::string replicas() const {
    return live("Deployment", "d", "spec.replicas").dump() + " recorded as " +
           live("Deployment", "d", "metadata.annotations").value(smith("LastAppliedReplicas"), "nothing");
  }

  Json hash() const { return live("Deployment", "d", "spec.template.metadata.annotations")[smith("envRefHash")]; }

  void create_sources() const {
    create("{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {a: b}}");
    create("{apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {x: b}}");
  }
};

TEST_F(Workloads, ADeploymentIsReadyOnceRolledOutAndFailsAtItsDeadline) {
  deploy("{}");
  EXPECT_THAT(state("d"), StartsWith("InProgress: "));
  ASSERT_TRUE(reaches("Ready"));
  expect_silence();
  deploy("spec: {progressDeadlineSeconds: 1, template: {metadata: {annotations: {skeg.dev/fate: unready}}}}");
  EXPECT_TRUE(reaches("TerminalError: the Deployment has missed its progress deadline", "d"));
}

TEST_F(Workloads, ReplicasAreSetOnlyWhenTheManifestChangesThem) {
  deploy("{}");
  EXPECT_EQ(replicas(), "1 recorded as 1");
  of("Deployment").scale("d", 3);
  EXPECT_THAT(step(), IsEmpty());
  deploy("spec: {minReadySeconds: 1}");
  EXPECT_EQ(replicas(), "3 recorded as 1");
  deploy("spec: {replicas: 0}");
  EXPECT_EQ(replicas(), "0 recorded as 0");
  EXPECT_THAT(step(), IsEmpty());

  patch("Deployment", "d",
        "{metadata: {annotations: {smith.atlassian.com/LastAppliedReplicas: x}}, spec: {replicas: 2}}");
  step_past_conflicts();
  EXPECT_EQ(replicas(), "0 recorded as 0");

  of("Deployment").scale("d", 2);
  deploy("{metadata: {annotations: {smith.atlassian.com/LastAppliedReplicas: disabled}}, spec: {replicas: 0}}");
  EXPECT_EQ(replicas(), "0 recorded as disabled");
  of("Deployment").scale("d", 2);
  step_past_conflicts();
  EXPECT_EQ(replicas(), "0 recorded as disabled");
}

TEST_F(Workloads, TheHashCoversTheWholeEnvironmentAndIsSmithsUnlessItHoldsASecret) {
  create_sources();
  deploy(pod("envFrom: [{configMapRef: {name: c}}, {secretRef: {name: s}}]"));
  const std::string keyed = hash();
  EXPECT_THAT(keyed, ::testing::MatchesRegex("[0-9a-f]{32}"));
  create("{apiVersion: v1, kind: ConfigMap, metadata: {name: both}, data: {x: b}, binaryData: {a: Yg==}}");
  for (const auto& [changes, expected] : std::vector<std::pair<std::string, std::string>>{
           {"{}", hash_of_nothing},
           {pod("envFrom: [{configMapRef: {name: c}, prefix: P}, {secretRef: {name: s}}]"), keyed},
           {pod("envFrom: [{secretRef: {name: absent, optional: true}}], "
                "env: [{name: A, valueFrom: {configMapKeyRef: {name: c, key: absent, optional: true}}}]"),
            hash_of_nothing},
           {pod("env: [{name: A, valueFrom: {secretKeyRef: {name: s, key: x}}}], envFrom: [{configMapRef: {name: c}}]"),
            keyed},
           {"spec: {template: {metadata: {annotations: {smith.atlassian.com/envRefHash: disabled}}}}", "disabled"},
           {pod("env: [{name: A, valueFrom: {configMapKeyRef: {name: both, key: a}}}]",
                "initContainers: [{name: i, image: i, envFrom: [{secretRef: {name: s}}]}]"),
            keyed},
           {"spec: {template: {metadata: {annotations: {smith.atlassian.com/envRefHash: mine}}}}", hash_of_nothing},
           {pod("envFrom: [{configMapRef: {name: both}}]"), hash_by_smith}}) {
    deploy(changes);
    EXPECT_EQ(hash(), expected) << changes << state("d");
  }
  deploy(pod("envFrom: [{secretRef: {name: absent}}]"));
  EXPECT_EQ(state("d"), R"(TerminalError: its environment needs the Secret "absent", which does not exist)");
  deploy(pod("env: [{name: A, valueFrom: {configMapKeyRef: {name: c, key: k}}}]"));
  EXPECT_EQ(state("d"), R"(TerminalError: its environment needs the ConfigMap "c", which has no key "k")");
}

TEST_F(Workloads, ASourceThatIsListedLaterWithoutAReferenceAsksForAnotherPass) {
  put_and_step(entry("d", deployment(pod("envFrom: [{configMapRef: {name: c}}]")).dump()) +
               config_map("c", "a: b, x: b"));
  EXPECT_EQ(last.outcome.value().kind(), Outcome::Kind::again);
  EXPECT_EQ(state(), "none");
  step();
  EXPECT_EQ(hash(), hash_by_smith);
}

class TakingOver : public Workloads, public ::testing::WithParamInterface<bool> {
 protected:
  void create_as_smith(Json manifest) const {
    manifest["metadata"].update(yaml("{" + controlled() + "}"));
    manifest["metadata"]["ownerReferences"][0]["blockOwnerDeletion"] = true;
    const Object made = admin.with_field_manager("smith").create(decode<Object>(manifest));
    if (const bool tracks_fields = GetParam(); !tracks_fields)
      patch(made.kind, made.metadata.name, "metadata: {managedFields: [{}]}");
  }
};

TEST_P(TakingOver, RestartsNoPodAndStillRemovesDroppedFields) {
  create_sources();
  const std::string environment = "envFrom: [{configMapRef: {name: c}}, {secretRef: {name: s}}]";
  const Json manifest =
      deployment(pod(environment + ", args: [old], imagePullPolicy: IfNotPresent", "serviceAccountName: default"));
  const std::string others =
      sleeper("z", "a: 1") +
      entry("service",
            "{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {type: NodePort, ports: [{port: 80}]}}");
  put(entry("d", manifest.dump()) + config_map("m", "kept: x") + others);
  patch("Bundle", "b", "metadata: {finalizers: [smith.atlassian.com/deleteResources]}");
  patch("Bundle", "b", R"(status: {observedGeneration: 1, conditions: [{type: InProgress, status: "False"},
      {type: Ready, status: "True", lastTransitionTime: "2019-11-01T00:00:00Z"}, {type: Error, status: "False"}]})");

  Json made = manifest;
  made["spec"]["replicas"] = 2;  // An autoscaler's doing.
  made["metadata"]["annotations"][smith("LastAppliedReplicas")] = "1";
  made["spec"]["template"]["metadata"]["annotations"][smith("envRefHash")] = hash_by_smith;
  create_as_smith(made);
  create_as_smith(
      yaml("{apiVersion: v1, kind: ConfigMap, metadata: {name: m, labels: {old: x}}, data: {kept: x, old: x}}"));
  create_as_smith(
      yaml("{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {type: NodePort, ports: [{port: 80}]}}"));
  create_as_smith(yaml("{apiVersion: crd.atlassian.com/v1, kind: Sleeper, metadata: {name: z}, spec: {a: 1}}"));
  wake("z");
  patch("ConfigMap", "m", "metadata: {annotations: {theirs: x}}");
  ASSERT_TRUE(eventually([&] { return live("Deployment", "d", "status.availableReplicas") == 2; }));
  const Json deployed = live("Deployment", "d", "spec");
  const Json service = live("Service", "web", "spec");

  ASSERT_TRUE(reaches("Ready"));
  EXPECT_EQ(live("Deployment", "d", "spec"), deployed);
  EXPECT_EQ(of("ReplicaSet").list().to_vector().size(), 1U);
  EXPECT_EQ(live("Service", "web", "spec"), service);
  EXPECT_EQ(live("ConfigMap", "m", "data"), yaml("kept: x"));
  EXPECT_TRUE(live("ConfigMap", "m", "metadata.labels").is_null());
  EXPECT_EQ(live("ConfigMap", "m", "metadata.annotations.theirs"), "x");
  expect_silence();

  put_and_step(entry("d", deployment(pod(environment)).dump()) + config_map("m") + others);
  EXPECT_TRUE(live("ConfigMap", "m", "data").is_null());
  const Json pod_spec = live("Deployment", "d", "spec.template.spec");
  EXPECT_FALSE(pod_spec["containers"][0].contains("args") || pod_spec.contains("serviceAccountName")) << pod_spec;
}

INSTANTIATE_TEST_SUITE_P(WithAndWithoutManagedFields, TakingOver, ::testing::Bool());

class Readiness : public BundleTest {
 protected:
  static std::string custom(const std::string& kind, const std::string& more = {}) {
    return "- {name: x, spec: {apiVersion: crd.atlassian.com/v1, kind: " + kind + ", metadata: {name: x}}, " + more +
           "}";
  }
};

TEST_F(Readiness, OfAnyKindFollowsTheConventionUnlessTheEntrySaysOtherwise) {
  put_and_step(custom("Gauge"));
  EXPECT_EQ(state(), "Ready");
  patch("Gauge", "x", "status: {conditions: [{type: Ready, status: 'False', message: warming}]}");
  step();
  EXPECT_EQ(state("x"), "InProgress: Gauge x: warming");
  patch("Gauge", "x", "status: {conditions: [{type: Stalled, status: 'True', message: broken}]}");
  step();
  EXPECT_EQ(state("x"), "TerminalError: Gauge x: broken");

  put_and_step(custom("Gauge", "readyWhen: [{path: status.up, value: true}, {path: 'status.levels[1]', value: '2'}]"));
  EXPECT_EQ(state("x"), R"(InProgress: waiting until status.up is "true")");
  patch("Gauge", "x", "status: {up: true, levels: [1]}");
  step();
  EXPECT_THAT(state("x"), StartsWith("InProgress: waiting until status.levels[1]"));
  patch("Gauge", "x", "status: {levels: [1, 2], observedGeneration: 0}");
  step();
  EXPECT_THAT(state("x"), HasSubstr("has not seen the latest spec"));
  patch("Gauge", "x", "status: {observedGeneration: 1}");
  step();
  EXPECT_EQ(state(), "Ready");
  put_and_step(custom("Gauge", "readyWhen: [{path: 'status[', value: x}]"));
  EXPECT_THAT(state("x"), StartsWith("TerminalError: readyWhen has a malformed path"));
}

// Some controllers put a hash of the spec there.
TEST_F(Readiness, IgnoresAnObservedGenerationThatIsNoInteger) {
  put_and_step(custom("Gauge"));
  for (const std::string& generation : std::vector<std::string>{"7d9f8b", "'0'", "0.5", "{a: 0}"}) {
    SCOPED_TRACE(generation);
    for (const char* rule : {"", "readyWhen: [{path: 'status.conditions[0].status', value: 'True'}]"}) {
      const auto state_when = [&](const std::string& ready) {
        patch("Gauge", "x",
              "status: {observedGeneration: " + generation + ", conditions: [{type: Ready, status: '" + ready + "'}]}");
        put_and_step(custom("Gauge", rule));
        return state("x");
      };
      EXPECT_THAT(state_when("False"), AllOf(StartsWith("InProgress"), Not(HasSubstr("has not seen")))) << rule;
      EXPECT_EQ(state_when("True"), "Ready") << rule;
    }
  }
}

TEST_F(Readiness, FollowsTheAnnotationsOfACrdAsTheyChange) {
  const auto annotate = [&](const char* name, const Json& value) {
    patch("CustomResourceDefinition", "dials.crd.atlassian.com",
          Json{{"metadata", {{"annotations", {{smith(name), value}}}}}}.dump());
    step();
  };
  put_and_step(custom("Dial"));
  EXPECT_THAT(state("x"), StartsWith("TerminalError: the server does not serve"));
  admin.create(decode<Object>(custom_crd("Dial", {{smith("SupportEnabled"), "false"}})));
  ASSERT_TRUE(reaches(HasSubstr("bars Bundles"), "x"));

  annotate("CrReadyWhenFieldValue", "True");
  annotate("SupportEnabled", nullptr);
  ASSERT_TRUE(reaches(StartsWith("InProgress: its CRD needs both"), "x"));
  annotate("CrReadyWhenFieldPath", "{$.status.conditions[?(@.type==Up)].status}");
  EXPECT_THAT(state("x"), StartsWith("TerminalError: its CRD has a malformed"));
  annotate("CrReadyWhenFieldPath", R"({$.status.conditions[?(@.type=="Up")].status})");
  EXPECT_THAT(state("x"), StartsWith("InProgress: waiting until"));
  admin.of(admin.resolve("crd.atlassian.com/v1", "Dial"))
      .patch("x", Patch::merge(yaml("status: {conditions: [{type: Up, status: 'True'}]}")), {.subresource = "status"});
  step();
  EXPECT_EQ(state(), "Ready");
}

TEST_F(Readiness, OfAnAutoscalerHasATimeLimitInEitherVersion) {
  const auto autoscaler = [](const std::string& version) {
    return entry("h", "{apiVersion: autoscaling/" + version +
                          ", kind: HorizontalPodAutoscaler, metadata: {name: h}, spec: "
                          "{maxReplicas: 2, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: d}}}");
  };
  const auto report = [&](const std::string& able, const std::string& active) {
    patch("HorizontalPodAutoscaler", "h",
          "status: {desiredReplicas: 1, conditions: [{type: AbleToScale, status: '" + able +
              "'}, {type: ScalingActive, message: "
              "no metrics, status: '" +
              active + "', lastTransitionTime: '" + Time(stepper.now()).str() + "'}]}");
    step();
  };
  put_and_step(autoscaler("v2"));
  EXPECT_THAT(state("h"), StartsWith("InProgress"));
  report("False", "True");
  EXPECT_THAT(state("h"), StartsWith("RetriableError: the autoscaler's condition AbleToScale"));
  report("True", "False");
  EXPECT_THAT(state("h"), StartsWith("InProgress"));
  ASSERT_EQ(last.timer, Duration(5min + 1s));
  stepper.advance(*last.timer);
  step();
  EXPECT_THAT(state("h"), AllOf(StartsWith("RetriableError"), HasSubstr("no metrics")));
  report("True", "True");
  EXPECT_EQ(state(), "Ready");
  put_and_step(autoscaler("v1"));
  EXPECT_EQ(state(), "Ready");
}

TEST_F(Readiness, OfANestedBundleIsItsOwn) {
  put_and_step(entry("inner", encode(bundle_of(config_map("c"), "inner")).dump()));
  EXPECT_THAT(state("inner"), StartsWith("InProgress"));
  EXPECT_TRUE(stepper.step<Bundle>("inner").is_done());
  step();
  EXPECT_EQ(state(), "Ready");
}

}  // namespace
}  // namespace skeg::bundles
