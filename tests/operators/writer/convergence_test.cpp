// The traps of server-side apply, in each way of writing.

#include <skeg/k8s/core/v1.hpp>
#include <skeg/skeg.hpp>
#include <skeg/testing/operator.hpp>

#include "fixture.hpp"

namespace skeg::test {
namespace {

std::string gadget(const std::string& spec) {
  return "{apiVersion: writer.skeg.test/v1, kind: Gadget, metadata: {name: g}, spec: {" + spec + "}},";
}

Json container_in(const Json& workload) { return items_at(workload, "spec.template.spec.containers").at(0); }

TEST_P(Writing, AFieldThatTheServerMirrorsCanBeChangedAndDropped) {
  ASSERT_TRUE(keeps(deployment("", "serviceAccountName: one")));
  ASSERT_TRUE(keeps(deployment()));
  ASSERT_EQ(live("Deployment", "web", "spec.template.spec.serviceAccountName"), nullptr);
  ASSERT_TRUE(keeps(deployment("", "serviceAccount: two")));
  ASSERT_TRUE(keeps(deployment("", "serviceAccount: three")));
  EXPECT_EQ(live("Deployment", "web", "spec.template.spec.serviceAccountName"), "three");
  expect_silence();
}

TEST_P(Writing, DriftThatMakesTheMergeInvalidIsRepairedAndOthersFieldsStay) {
  const std::string web =
      "{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {ports: [{name: http, port: 80}]}},";
  const std::string objects = web + deployment("env: [{name: A, value: ours}], livenessProbe: {httpGet: {port: 80}}");
  ASSERT_TRUE(keeps(objects));
  patch("Service", "web", "spec: {ports: [{name: metrics, port: 90}, {name: http, port: 81}]}");
  patch("Deployment", "web", R"(spec: {template: {spec: {containers: [{name: c, image: i, workingDir: /theirs,
      env: [{name: A, valueFrom: {fieldRef: {fieldPath: metadata.name}}}, {name: B, value: theirs}],
      livenessProbe: {tcpSocket: {port: 80}, periodSeconds: 7}}]}}})");
  if (GetParam() == Way::plan) put(objects);
  settle();
  ASSERT_EQ(live("Service", "web", "spec.ports"), yaml(R"([{name: http, port: 80, protocol: TCP, targetPort: 80},
                                                           {name: metrics, port: 90, protocol: TCP, targetPort: 90}])"));
  const Json container = container_in(live("Deployment", "web"));
  EXPECT_EQ(container["env"], yaml("[{name: A, value: ours}, {name: B, value: theirs}]"));
  EXPECT_TRUE(container["livenessProbe"].contains("httpGet"));
  EXPECT_EQ(container["livenessProbe"]["periodSeconds"], 7);
  EXPECT_EQ(container["workingDir"], "/theirs");
  ASSERT_TRUE(reaches("Ready"));
  expect_silence();

  ASSERT_TRUE(keeps(web + deployment()));
  EXPECT_EQ(container_in(live("Deployment", "web"))["env"], yaml("[{name: B, value: theirs}]"));
}

TEST_P(Writing, DefaultsThatContradictANewChoiceGo) {
  const auto set = [](const std::string& strategy) {
    return "{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db}, spec: {replicas: 0, " + strategy +
           "selector: {matchLabels: {app: db}}, template: {metadata: {labels: {app: db}}, spec: {containers: [{name: "
           "c, image: i}]}}}},";
  };
  ASSERT_TRUE(keeps(deployment() + set("") + config_map("dropped")));
  put(deployment("", "", "strategy: {type: Recreate}") + set("updateStrategy: {type: OnDelete}, "));
  settle();
  ASSERT_EQ(live("Deployment", "web", "spec.strategy"), yaml("type: Recreate"));
  ASSERT_EQ(live("StatefulSet", "db", "spec.updateStrategy"), yaml("type: OnDelete"));
  ASSERT_TRUE(reaches("Ready"));
  EXPECT_TRUE(GetParam() == Way::plan || goes("ConfigMap", "dropped"));
  ASSERT_TRUE(keeps(deployment() + set("")));
  EXPECT_EQ(live("Deployment", "web", "spec.strategy.type"), "RollingUpdate");
}

TEST_P(Writing, ABodyThatIsInvalidByItselfCostsNobodyAField) {
  ASSERT_TRUE(keeps(deployment()));
  patch("Deployment", "web", "spec: {template: {spec: {containers: [{name: c, image: i, workingDir: /theirs}]}}}");
  const Json before = live("Deployment", "web", "spec");
  put(deployment("imagePullPolicy: Sometimes"));
  ASSERT_TRUE(reaches(AllOf(HasSubstr("Sometimes"), Not(HasSubstr("immutable")))));
  EXPECT_EQ(live("Deployment", "web", "spec"), before);
}

TEST_P(Writing, ARepeatedKeyIsStoredAsWritten) {
  const auto env = [](const std::string& last) {
    return "[{name: A, value: default}, {name: B, value: $(A)}, {name: A, value: " + last + "}]";
  };
  put(deployment("env: " + env("mine"), "nodeSelector: {a: b}, hostname: h"));
  settle();
  ASSERT_FALSE(live("Deployment", "web").is_null());
  EXPECT_EQ(container_in(live("Deployment", "web"))["env"], yaml(env("mine")));
  ASSERT_TRUE(reaches("Ready"));
  expect_silence();

  patch("Deployment", "web", "spec: {template: {spec: {subdomain: theirs}}}");
  ASSERT_TRUE(keeps(deployment("env: " + env("changed") + ", ports: [{containerPort: 1}]", "nodeSelector: {c: d}")));
  const Json pod = live("Deployment", "web", "spec.template.spec");
  EXPECT_EQ(pod["containers"][0]["env"], yaml(env("changed")));
  EXPECT_EQ(pod["nodeSelector"], yaml("c: d"));
  EXPECT_EQ(pod["subdomain"], "theirs");
  EXPECT_FALSE(pod.contains("hostname"));
  expect_silence();

  ASSERT_TRUE(keeps(deployment("env: [{name: A, value: single}]")));
  EXPECT_EQ(container_in(live("Deployment", "web"))["env"], yaml("[{name: A, value: single}]"));
  EXPECT_FALSE(container_in(live("Deployment", "web")).contains("ports"));
}

TEST_P(Writing, NullsAndAMapThatIsEmptiedAreAccepted) {
  put(gadget("peers: null, tags: {a: b}"));
  settle();
  ASSERT_EQ(live("Gadget", "g", "spec"), yaml("tags: {a: b}"));
  put(gadget("peers: null, tags: {}"));
  settle();
  ASSERT_TRUE(live("Gadget", "g", "spec.tags").empty());
  ASSERT_TRUE(reaches("Ready"));
  expect_silence();
}

TEST_P(Writing, AnEmptyListGivesWayToWhatAControllerFillsInUnlessItDenies) {
  const std::string role = "{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: none}, rules: []},";
  ASSERT_TRUE(keeps(gadget("peers: []") + role));
  EXPECT_EQ(live("Gadget", "g", "spec.peers"), Json::array());
  patch("Gadget", "g", "spec: {peers: [found]}");
  patch("Role", "none", "rules: [{apiGroups: [''], resources: [secrets], verbs: [get]}]");
  ASSERT_TRUE(repairs());
  ASSERT_EQ(live("Gadget", "g", "spec.peers"), yaml("[found]"));
  EXPECT_THAT(live("Role", "none", "rules"), IsEmpty());
  expect_silence();

  ASSERT_TRUE(keeps(gadget("peers: [ours]")));
  ASSERT_TRUE(keeps(gadget("peers: []")));
  EXPECT_EQ(live("Gadget", "g", "spec.peers"), Json::array());
}

TEST_P(Writing, AFinishedJobThatIsUnchangedSurvivesAnUpgrade) {
  ASSERT_TRUE(keeps(job() + config_map("map", "a: one")));
  const Json before = live("Job", "job", "spec");
  put(job() + config_map("map", "a: two"));
  settle();
  ASSERT_EQ(live("ConfigMap", "map", "data.a"), "two");
  EXPECT_TRUE(reaches("Ready"));
  EXPECT_EQ(live("Job", "job", "spec"), before);
}

TEST_P(Writing, AJobThatExpiredIsNotRunAgainUntilItChanges) {
  chained = true;
  // This keeps a plan's task from ending.
  const std::string pending =
      "{apiVersion: v1, kind: Pod, metadata: {name: p, annotations: {skeg.dev/fate: pending}}, spec: {containers: "
      "[{name: c, image: i}]}}";
  const auto objects = [&](const std::string& image) { return job("ttlSecondsAfterFinished: 0", image) + pending; };
  put(objects("one"));
  ASSERT_TRUE(eventually([&] {
    const bool has_finished = live("Job", "job", "status.conditions").dump().find("\"Complete\"") != std::string::npos;
    return (settle(), has_finished);
  }));
  ASSERT_EQ(live("Job", "job", "spec.ttlSecondsAfterFinished"), 0);
  of("Job").remove("job");  // This cluster has no controller for that.
  owners().patch("a", Patch::merge(yaml("metadata: {annotations: null}")));
  restart();
  settle();
  ASSERT_TRUE(live("Job", "job").is_null());
  ASSERT_TRUE(reaches(HasSubstr("Pod p")));
  expect_silence();

  if (GetParam() == Way::plan) owners().patch("a", Patch::merge(yaml("spec: {planExecution: {status: FATAL_ERROR}}")));
  put(objects("two"));
  settle();
  EXPECT_FALSE(live("Job", "job").is_null());
}

TEST_P(Writing, AJobCannotExpireBeforeItsOutcomeIsKnown) {
  put(job("ttlSecondsAfterFinished: 0, suspend: true"));
  settle();
  EXPECT_GT(live("Job", "job", "spec.ttlSecondsAfterFinished"), 1'000'000'000);
  of("Job").remove("job");
  settle();
  EXPECT_FALSE(live("Job", "job").is_null()) << "it had not finished";
}

TEST_P(Writing, AValueThatAdmissionRewritesOrRemovesIsAccepted) {
  using k8s::core::v1::PodTemplate;
  Operator mirror{"mirror"};
  mirror.mutate<PodTemplate>([](PodTemplate& object, Admission<PodTemplate>&) {
    object.template_.spec.containers.at(0).image = "mirror/i";
    object.template_.spec.containers.at(0).workingDir.clear();
    return allowed();
  });
  const testing::TestOperator webhook(
      mirror, {.cluster = &writing_cluster(), .run = {.watch_namespaces = {admin.default_namespace()}}});
  put("{apiVersion: v1, kind: PodTemplate, metadata: {name: t}, template: {spec: {containers: [{name: c, image: i, "
      "workingDir: /w}]}}}");
  ASSERT_TRUE(reaches(Not(StartsWith("Waiting"))));
  ASSERT_EQ(live("PodTemplate", "t", "template.spec.containers")[0]["image"], "mirror/i");
  EXPECT_EQ(state(), "Ready");
  expect_silence();
}

TEST_P(Writing, SoIsOneThatItRewritesInAnImmutableFieldAtCreation) {
  const std::string name = admin.default_namespace();
  create("{apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: " + name +
         "}, handler: h, scheduling: {nodeSelector: {added: x}}}");
  const auto pod = [&](const std::string& label, const std::string& selector, const std::string& annotations = "") {
    return "{apiVersion: v1, kind: Pod, metadata: {name: p, labels: {a: " + label + "}, annotations: {" + annotations +
           "}}, spec: {runtimeClassName: " + name + ", nodeSelector: {own: " + selector +
           "}, containers: [{name: c, image: i}]}}";
  };
  ASSERT_TRUE(keeps(pod("one", "x")));
  const Json uid = live("Pod", "p", "metadata.uid");
  expect_silence();
  put(pod("two", "x", "skeg.dev/replace: with_dependants"));
  settle();
  ASSERT_EQ(live("Pod", "p", "metadata.labels.a"), "two") << state();
  ASSERT_TRUE(reaches("Ready"));
  EXPECT_EQ(live("Pod", "p", "metadata.uid"), uid);
  put(pod("two", "z"));
  EXPECT_TRUE(reaches(AllOf(StartsWith("Stalled"), HasSubstr("the change to spec.nodeSelector cannot"))));
}

TEST_P(Writing, AJobThatLosesItsTimeToLiveStays) {
  put(job("ttlSecondsAfterFinished: 15"));
  ASSERT_TRUE(eventually([&] { return (settle(), live("Job", "job", "spec.ttlSecondsAfterFinished") == 15); }));
  ASSERT_TRUE(reaches("Ready"));
  ASSERT_TRUE(keeps(job()));
  EXPECT_EQ(live("Job", "job", "spec.ttlSecondsAfterFinished"), nullptr);
}

std::string service(const std::string& spec, const std::string& annotations = "") {
  return "{apiVersion: v1, kind: Service, metadata: {name: s, annotations: {" + annotations +
         "}}, spec: {ports: [{port: 80}], " + spec + "}},";
}

TEST_P(Writing, AServiceIsNotReplacedForAnAddressThatMayBeTaken) {
  const std::string replacing = "skeg.dev/replace: with_dependants";
  ASSERT_TRUE(keeps(service("clusterIP: None", replacing)));
  put(service("clusterIP: 10.0.0.1", replacing));
  settle();
  ASSERT_EQ(live("Service", "s", "spec.clusterIP"), "None");
  ASSERT_TRUE(keeps(service("", replacing)));
  EXPECT_THAT(live("Service", "s", "spec.clusterIP").get<std::string>(), StartsWith("10."));
}

std::string database(const std::string& size, const std::string& annotations = "") {
  return "{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db, annotations: {" + annotations +
         "}}, spec: {replicas: 1, selector: {matchLabels: {app: db}}, template: {metadata: {labels: {app: db}}, spec: "
         "{containers: [{name: c, image: i}]}}, volumeClaimTemplates: [{metadata: {name: d}, spec: {accessModes: "
         "[ReadWriteOnce], resources: {requests: {storage: " +
         size + "}}}}]}},";
}

TEST_P(Writing, AChangeToAnImmutableFieldStallsAndNamesIt) {
  const std::string secret = "{apiVersion: v1, kind: Secret, metadata: {name: s}, type: ";
  create("{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: " + admin.default_namespace() +
         "}, provisioner: a.b/c, volumeBindingMode: WaitForFirstConsumer}");
  const std::string claim =
      "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: c}, spec: {storageClassName: " +
      admin.default_namespace() + ", resources: {requests: {storage: 1Gi}}, accessModes: [";
  const std::array<std::array<std::string, 3>, 6> cases{
      {{service("clusterIP: None"), service(""), "spec.clusterIP"},
       {claim + "ReadWriteOnce]}}", claim + "ReadWriteMany]}}", "spec.accessModes"},
       {database("1Gi"), database("2Gi"), "spec.volumeClaimTemplates"},
       {job(), job("", "two"), "spec.template"},
       {secret + "one}", secret + "two}", "type"},
       {gadget("size: 1"), gadget("size: 2"), "spec.size"}}};
  for (const auto& [before, after, field] : cases) {
    ASSERT_TRUE(keeps(before));
    put(after);
    settle();
    ASSERT_THAT(encode(owners().get("a").value())["status"].dump(), HasSubstr("the change to " + field + " cannot"));
    ASSERT_TRUE(reaches(StartsWith("Stalled")));
  }
}

TEST_P(Writing, AnObjectIsReplacedIfAskedAndItsDependantsCanStay) {
  const std::string orphaning = "skeg.dev/replace: orphaning";
  ASSERT_TRUE(keeps(database("1Gi", orphaning)));
  const Json pod = live("Pod", "db-0", "metadata.uid");
  await_collector();
  ASSERT_TRUE(keeps(database("2Gi", orphaning)));
  EXPECT_THAT(live("StatefulSet", "db", "spec.volumeClaimTemplates").dump(), HasSubstr("2Gi"));
  EXPECT_TRUE(GetParam() == Way::plan || live("Pod", "db-0", "metadata.uid") == pod)
      << "an upgrade rolls a plan's Pods";

  const auto sized = [](const std::string& size) {
    return "{apiVersion: writer.skeg.test/v1, kind: Gadget, spec: {size: " + size +
           "}, metadata: {name: g, annotations: {skeg.dev/replace: with_dependants}}}";
  };
  ASSERT_TRUE(keeps(sized("1")));
  put(sized("2000"));
  ASSERT_TRUE(reaches(HasSubstr("less than or equal to 100")));
  ASSERT_EQ(live("Gadget", "g", "spec.size"), 1) << "what cannot be made anew must not be deleted";
  ASSERT_TRUE(keeps(sized("2")));
  EXPECT_EQ(live("Gadget", "g", "spec.size"), 2);
}

TEST_P(Writing, AMisspeltSecretIsRefusedAsAConfigMapIs) {
  for (const std::string kind : {"ConfigMap", "Secret"}) {
    put("{apiVersion: v1, kind: " + kind + ", metadata: {name: x}, immutable: perhaps}");
    settle();
    const std::string status = encode(owners().get("a").value())["status"]["conditions"].dump();
    const bool is_final =
        status.find("TerminalError") != std::string::npos || status.find("FatalError") != std::string::npos;
    EXPECT_EQ(is_final, GetParam() != Way::apply) << status;
  }
}

}  // namespace
}  // namespace skeg::test
