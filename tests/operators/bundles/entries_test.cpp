// Applying entries, what the status says of them, and bad input.

#include "bundles/src/bundle.hpp"
#include "fixture.hpp"

namespace skeg::bundles {
namespace {

class Entries : public BundleTest {};

std::string secret_entry(const std::string& fields) {
  return entry("s", "{apiVersion: v1, kind: Secret, metadata: {name: s}, " + fields + "}");
}

TEST_F(Entries, GetExactlyTheirOwnersOnceTheFinalizerIsStored) {
  const Object other = create("{apiVersion: v1, kind: ConfigMap, metadata: {name: other}}");
  put_and_step(entry("account",
                     "{apiVersion: v1, kind: ServiceAccount, secrets: [{name: '!{secret}'}], metadata: {name: sa, "
                     "ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: other, uid: " +
                         other.metadata.uid + "}]}}",
                     "{resource: s}, {resource: c}, {name: secret, resource: s, path: metadata.name}") +
               config_map("c") + secret_entry("stringData: {a: b}"));
  EXPECT_EQ(state(), "Ready");
  EXPECT_EQ(last.writes.at(0), "patch bundles.smith.atlassian.com b");
  EXPECT_EQ(live("Bundle", "b", "metadata.finalizers"), yaml("[smith.atlassian.com/deleteResources]"));
  EXPECT_EQ(live("Bundle", "b", "status.observedGeneration"), 1);
  EXPECT_EQ(live("ServiceAccount", "sa", "secrets"), yaml("[{name: s}]"));

  Json owners = yaml(R"([{apiVersion: v1, kind: ConfigMap, name: other},
                         {apiVersion: smith.atlassian.com/v1, kind: Bundle, name: b, controller: true},
                         {apiVersion: v1, kind: Secret, name: s}, {apiVersion: v1, kind: ConfigMap, name: c}])");
  for (Json& owner : owners) {
    owner.update({{"blockOwnerDeletion", true}, {"uid", live(owner["kind"], owner["name"], "metadata.uid")}});
  }
  EXPECT_EQ(live("ServiceAccount", "sa", "metadata.ownerReferences"), owners);
  EXPECT_EQ(live("ConfigMap", "c", "metadata.ownerReferences"), Json::array({owners[1]}));
  expect_silence();
}

TEST_F(Entries, WaitForTheirDependenciesAndReportEachTransition) {
  put_and_step(config_map("c", "m: '!{m}'", "{resource: z}, {name: m, resource: a, path: status.message}") +
               sleeper("z") + sleeper("a", "wakeupMessage: hello"));
  EXPECT_EQ(state(), "InProgress");
  EXPECT_EQ(state("a"), R"(InProgress: waiting until {$.status.state} is "Awake!")");
  const std::string began = Time(stepper.now()).str();
  const auto conditions = [&] { return live("Bundle", "b", "status.resourceStatuses")[0]["conditions"]; };
  Json expected =
      yaml(R"([{type: Blocked, status: "True", reason: DependenciesNotReady, message: 'Not ready: ["a" "z"]'},
      {type: InProgress, status: "False"}, {type: Ready, status: "False"}, {type: Error, status: "False"}])");
  for (Json& condition : expected) condition["lastTransitionTime"] = began;
  EXPECT_EQ(conditions(), expected);

  stepper.advance(1min);
  wake("a");
  EXPECT_THAT(step(), IsEmpty());
  expected[0]["message"] = R"(Not ready: ["z"])";
  EXPECT_EQ(conditions(), expected);
  wake("z");
  step();
  EXPECT_EQ(live("ConfigMap", "c", "data.m"), "hello");
  EXPECT_EQ(conditions()[2]["lastTransitionTime"], Time(stepper.now()).str());
  EXPECT_EQ(cluster().kubectl({"-n", admin.default_namespace(), "get", "bundle", "b", "-o",
                               "jsonpath={range .status.conditions[*]}{.type}={.status} {end}"}),
            "InProgress=False Ready=True Error=False ");

  put_and_step(config_map("c", "m: '!{undeclared}'"));
  std::vector<std::string> events;
  ASSERT_TRUE(eventually([&] {
    events.clear();
    for (Object& event : of("Event").list()) {
      if (event.fields["reportingController"] != "smith") continue;
      events.push_back(text_at(event.fields, "type") + " " + text_at(event.fields, "reason") + " " +
                       event.metadata.annotations[smith("ResourceName")] + "/" +
                       event.metadata.annotations[smith("Reason")]);
    }
    return events.size() >= 9;
  }));
  EXPECT_THAT(events, ::testing::UnorderedElementsAre("Normal ResourceInProgress z/", "Normal ResourceInProgress a/",
                                                      "Normal BundleInProgress /", "Normal ResourceReady a/",
                                                      "Normal ResourceReady z/", "Normal ResourceReady c/",
                                                      "Normal BundleReady /", "Warning ResourceError c/TerminalError",
                                                      "Warning BundleError /TerminalError"));
}

TEST_F(Entries, AFailureBlocksOnlyItsDependantsAndStopsPruning) {
  const auto rest = [](const std::string& value) {
    return config_map("direct", "v: " + value, "{resource: bad}") +
           config_map("indirect", "v: " + value, "{resource: direct}") + config_map("unrelated", "v: " + value);
  };
  put_and_step(config_map("bad") + rest("one") + config_map("old"));
  EXPECT_THAT(put_and_step(config_map("bad", "'no spaces': x") + rest("two")),
              ElementsAre("apply configmaps bad", "apply configmaps unrelated"));
  EXPECT_EQ(state(), R"(TerminalError: error processing resource(s): ["bad"])");
  EXPECT_THAT(state("bad"), AllOf(StartsWith("TerminalError"), HasSubstr("a valid config key")));
  EXPECT_EQ(state("indirect"), R"(Blocked: Not ready: ["direct"])");
  EXPECT_EQ(live("Bundle", "b", "status.observedGeneration"), 2);
  EXPECT_THAT(objects_to_delete(), ElementsAre("/v1 ConfigMap old"));
  EXPECT_EQ(last.outcome.value().kind(), Outcome::Kind::failed);
}

TEST_F(Entries, FollowEditsAreRestoredAndGoWhenTheBundleIsEmptied) {
  put_and_step(config_map("c", "a: one, old: x") + secret_entry("stringData: {a: one, old: x}") +
               sleeper("z", "wakeupMessage: one"));
  wake("z");
  ASSERT_TRUE(reaches("Ready"));

  put_and_step(config_map("c", "a: two") + secret_entry("data: {a: b25l}, stringData: {a: two}") +
               sleeper("z", "wakeupMessage: two"));
  EXPECT_EQ(live("ConfigMap", "c", "data"), yaml("a: two"));
  EXPECT_EQ(live("Secret", "s", "data"), yaml("a: dHdv"));
  EXPECT_THAT(state("z"), StartsWith("InProgress")) << "its status was about the old spec";
  wake("z");
  ASSERT_TRUE(reaches("Ready"));
  EXPECT_EQ(live("Sleeper", "z", "status.message"), "two");
  expect_silence();

  of("Secret").remove("s");
  patch("ConfigMap", "c", "data: {a: drifted}");
  EXPECT_THAT(step(), ElementsAre("apply configmaps c", "apply secrets s"));

  put_and_step("");
  EXPECT_EQ(state(), "Ready");
  EXPECT_TRUE(goes("ConfigMap", "c") && goes("Secret", "s") && goes("Sleeper", "z"));
  step();
  EXPECT_THAT(objects_to_delete(), IsEmpty());
}

TEST_F(Entries, AsPeopleWriteThemSettle) {
  put_and_step(R"(
- name: flat
  spec: {apiVersion: v1, kind: ConfigMap, metadata: {name: flat, labels: {}, annotations: null, finalizers: [],
         creationTimestamp: null, resourceVersion: "7", initializers: {pending: []}}, data: null}
- name: exported
  spec:
    object:
      apiVersion: v1
      kind: Service
      metadata: {name: web, ownerReferences: []}
      spec: {type: NodePort, clusterIP: "", ports: [{port: 80, nodePort: 0, targetPort: 0}]}
      status: {loadBalancer: {}}
- name: respelt
  spec: {object: {apiVersion: v1, kind: ResourceQuota, metadata: {name: q}, spec: {hard: {cpu: 1000m, pods: 2}}}}
- name: custom
  spec: {object: {apiVersion: crd.atlassian.com/v1, kind: Gauge, metadata: {name: g, labels: {}}, spec: {a: 1}}})");
  EXPECT_EQ(state(), "Ready") << live("Bundle", "b", "status");
  expect_silence();

  const Json before = live("Service", "web", "spec");
  put_and_step(
      entry("exported",
            "{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {type: NodePort, "
            "clusterIP: 10.0.0.254, selector: {a: b}, ports: [{port: 80}]}}") +
      entry("custom", "{apiVersion: crd.atlassian.com/v1, kind: Gauge, metadata: {name: g}, spec: {a: [text]}}"));
  EXPECT_EQ(state(), "Ready") << live("Bundle", "b", "status");
  EXPECT_EQ(live("Service", "web", "spec.clusterIP"), before["clusterIP"]);
  EXPECT_EQ(live("Service", "web", "spec.ports"), before["ports"]);
}

TEST_F(Entries, AReplyThatStillDiffersIsNoLoop) {
  // The server drops the field of a feature that is turned off.
  put_and_step(entry("t",
                     "{apiVersion: v1, kind: PodTemplate, metadata: {name: t}, "
                     "template: {spec: {hostnameOverride: h, containers: [{name: c, image: i}]}}}"));
  EXPECT_EQ(state("t"), "Ready");
  expect_silence();
}

TEST_F(Entries, LeaveOthersObjectsAloneUntilTheyAreHandedOver) {
  const Object other = create("{apiVersion: v1, kind: ConfigMap, metadata: {name: free}, data: {a: theirs}}");
  create(
      "{apiVersion: v1, kind: ConfigMap, metadata: {name: taken, ownerReferences: "
      "[{apiVersion: v1, kind: ConfigMap, name: free, controller: true, uid: " +
      other.metadata.uid + "}]}}");
  EXPECT_THAT(put_and_step(config_map("free", "a: ours") + config_map("taken")), IsEmpty());
  EXPECT_THAT(state("free"),
              AllOf(StartsWith("TerminalError"), HasSubstr("/free exists already and was not made for Bundle")));
  EXPECT_THAT(state("taken"), HasSubstr("belongs to ConfigMap free"));

  patch("ConfigMap", "free", "metadata: {" + controlled() + "}");
  of("ConfigMap").remove("taken");
  step();
  EXPECT_EQ(state(), "Ready");
  EXPECT_EQ(live("ConfigMap", "free", "data.a"), "ours");
  EXPECT_EQ(live("ConfigMap", "free", "metadata.ownerReferences")[0]["blockOwnerDeletion"], true);

  patch("ConfigMap", "free", "metadata: {finalizers: [test.skeg.dev/hold]}");
  of("ConfigMap").remove("free");
  EXPECT_THAT(step(), IsEmpty());
  EXPECT_THAT(state("free"), HasSubstr("is being deleted"));
}

TEST_F(Entries, AChainOfAHundredIsReadyAfterOnePassAndGoesInOne) {
  std::string chain = config_map("c0", "v: first");
  for (int i = 1; i < 100; ++i) {
    chain.insert(0, config_map("c" + std::to_string(i), "v: '!{v}'",
                               "{name: v, path: data.v, resource: c" + std::to_string(i - 1) + "}"));
  }
  EXPECT_EQ(put_and_step(chain).size(), 100U);
  EXPECT_EQ(last.writes.size(), 103U) << "the finalizer, the kind of the children, and the status";
  EXPECT_EQ(state(), "Ready");
  EXPECT_EQ(live("ConfigMap", "c99", "data.v"), "first");
  expect_silence();

  of("Bundle").remove("b");
  const std::vector<std::string> deletions = step();
  ASSERT_EQ(deletions.size(), 100U);
  EXPECT_EQ(deletions.front() + ", " + deletions.back(), "delete configmaps c99, delete configmaps c0");
  EXPECT_TRUE(live("Bundle", "b").is_null());
}

TEST_F(Entries, AnInvalidGraphTouchesNothing) {
  put_and_step(config_map("kept", "a: b"));
  std::string too_many;
  for (int i = 0; i <= 1000; ++i) too_many += config_map("c" + std::to_string(i));
  for (const auto& [entries, problem] : std::vector<std::pair<std::string, std::string>>{
           {config_map("a") + config_map("a"), R"(two entries are named "a")"},
           {config_map("a", "", "{resource: b}") + config_map("b", "", "{resource: a}"), R"("a" -> "b" -> "a")"},
           {config_map("a", "", "{resource: absent}"), R"("a" refers to "absent")"},
           {config_map("a") + entry("b", "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}"),
            R"(the entries "a" and "b" both stand for the ConfigMap "a")"},
           {too_many, "1001 entries, and the limit is 1000"}}) {
    EXPECT_THAT(put_and_step(entries), IsEmpty());
    EXPECT_THAT(state(), AllOf(StartsWith("TerminalError"), HasSubstr(problem)));
    EXPECT_EQ(state("a"), entries == too_many ? "none" : "Unknown");
  }
  EXPECT_THAT(put_and_step(config_map("kept", "a: b")), IsEmpty());
  EXPECT_EQ(state(), "Ready");
}

TEST_F(Entries, ABadOneSaysWhyAndNothingIsPruned) {
  put_and_step(config_map("good") + config_map("kept"));
  const auto with_metadata = [](const std::string& members) {
    return entry("a", "{apiVersion: v1, kind: ConfigMap, metadata: {" + members + "}}");
  };
  for (const auto& [bad, problem] : std::vector<std::pair<std::string, std::string>>{
           {config_map("a", "", "{name: v, resource: good, path: 'data['}"), "has a malformed path"},
           {config_map("a", "", "{name: v, resource: good, path: data.absent}"), R"(finds nothing at "data.absent")"},
           {config_map("a", "v: '!{v}'"), R"(no reference of this entry is named "v")"},
           {entry("a", "{apiVersion: policy/v1beta1, kind: PodDisruptionBudget, metadata: {name: a}}"),
            R"(it has one in "policy/v1")"},
           {entry("a", "{apiVersion: a/b/c, kind: Odd, metadata: {name: a}}"), "is not like"},
           {entry("a", "{apiVersion: v1, kind: Namespace, metadata: {name: a}}"), "has no namespace"},
           {entry("a", "{apiVersion: apps/v1, kind: Deployment, metadata: {name: a}, spec: text}"),
            "spec must be a map"},
           {entry("a", "{apiVersion: v1, kind: ConfigMap, metadata: {name: a, annotations: {a: '!{v}'}}}",
                  "{name: v, resource: good, path: metadata.ownerReferences}"),
            "annotations"},
           {with_metadata(""), "needs metadata.name"},
           {with_metadata("name: a, namespace: default"), "metadata.namespace must be the Bundle's"},
           {with_metadata("name: a, annotations: {smith.atlassian.com/deletionTimestamp: x}"),
            "only the operator may set"},
           {with_metadata("name: a, " + controlled()), "has a controller among"},
           {"- {name: a, spec: {}}\n", "exactly one of object and plugin"}}) {
    EXPECT_THAT(put_and_step(config_map("good") + bad), IsEmpty()) << bad;
    EXPECT_THAT(state("a"), AllOf(StartsWith("TerminalError"), HasSubstr(problem)));
    EXPECT_THAT(state(), StartsWith("TerminalError"));
    EXPECT_EQ(state("good"), "Ready");
  }
  put_and_step(entry("a", "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, dtaa: {a: b}}"));
  EXPECT_THAT(state("a"), AllOf(StartsWith("TerminalError"), HasSubstr(".dtaa")));
  EXPECT_FALSE(is_going("ConfigMap", "kept"));

  for (const std::string& refused :
       {config_map("Capital"), with_metadata("name: '!{v}'"), with_metadata("labels: {a: '!{v}'}"),
        entry("a", "{kind: ConfigMap, metadata: {}}"), std::string("- {name: a}")}) {
    EXPECT_THROW(put(refused), ApiError) << refused;
  }
}

}  // namespace
}  // namespace skeg::bundles
