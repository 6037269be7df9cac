// Pruning, deletion delays, and the deletion of a Bundle.

#include "bundles/src/bundle.hpp"
#include "fixture.hpp"

namespace skeg::bundles {
namespace {

class Removals : public BundleTest {
 protected:
  static std::string with(const std::string& name, const std::string& metadata, const std::string& references = {}) {
    return entry(name, "{apiVersion: v1, kind: ConfigMap, metadata: {name: " + name + ", " + metadata + "}}",
                 references);
  }

  static std::string delayed(const std::string& delay) {
    return with("c", "annotations: {smith.atlassian.com/deletionDelay: " + delay + "}");
  }

  Json stamp() const { return live("ConfigMap", "c", "metadata.annotations")[smith("deletionTimestamp")]; }

  void await_deletion_policy(const std::string& name) const {
    ASSERT_TRUE(eventually([&] {
      try {
        return !of("ConfigMap").remove(name, {.dry_run = true});
      } catch (const ApiError& error) {
        return error.code() == 403;
      }
    }));
  }

  /// The collector lets an owner go at once if it has yet to see the children. It sees ConfigMaps in their order.
  void await_collector() const {
    create(
        "{apiVersion: v1, kind: ConfigMap, metadata: {name: garbage, "
        "ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: absent, uid: absent}]}}");
    ASSERT_TRUE(goes("ConfigMap", "garbage"));
  }
};

TEST_F(Removals, UnlistedObjectsAreOnlyListedUntilTheBundleIsReady) {
  put(sleeper("z"));
  create("{apiVersion: v1, kind: Secret, metadata: {name: s, " + controlled() + "}}");
  create("{apiVersion: crd.atlassian.com/v1, kind: Sleeper, metadata: {name: old, " + controlled() + "}}");
  create("{apiVersion: v1, kind: ConfigMap, metadata: {name: going, finalizers: [test.skeg.dev/hold], " + controlled() +
         "}}");
  create("{apiVersion: v1, kind: ConfigMap, metadata: {name: unrelated}}");
  of("ConfigMap").remove("going");
  EXPECT_THAT(step(), ElementsAre("apply sleepers.crd.atlassian.com z"));
  EXPECT_THAT(objects_to_delete(),
              ElementsAre("/v1 ConfigMap going", "/v1 Secret s", "crd.atlassian.com/v1 Sleeper old"));
  wake("z");
  EXPECT_THAT(step(), ElementsAre("delete secrets s", "delete sleepers.crd.atlassian.com old"));
  EXPECT_EQ(state(), "Ready");
}

TEST_F(Removals, AKindThatIsEnabledLaterIsSearchedToo) {
  put_and_step("");
  admin.create(decode<Object>(custom_crd("Lever", {{smith("SupportEnabled"), "true"}})));
  ASSERT_TRUE(eventually([&] {
    create("{apiVersion: crd.atlassian.com/v1, kind: Lever, metadata: {name: old, " + controlled() + "}}");
    return true;
  }));
  stepper.advance(1min);
  EXPECT_TRUE(eventually([&] { return step() == std::vector<std::string>{"delete levers.crd.atlassian.com old"}; }));
}

TEST_F(Removals, AnyKindIsPrunedAfterARestartButNotForAChangeOfVersion) {
  const auto autoscaler = [](const std::string& version) {
    return "- {name: h, readyWhen: [{path: spec.maxReplicas, value: 2}], spec: {apiVersion: autoscaling/" + version +
           ", kind: HorizontalPodAutoscaler, metadata: {name: h}, spec: {maxReplicas: 2, scaleTargetRef: "
           "{apiVersion: apps/v1, kind: Deployment, name: d}}}}\n";
  };
  put_and_step(autoscaler("v1") + entry("g", "{apiVersion: crd.atlassian.com/v1, kind: Gauge, metadata: {name: g}}"));
  put(autoscaler("v2"));
  testing::Stepper restarted(make_operator(options),
                             {.cluster = &cluster(), .watch_namespaces = {admin.default_namespace()}});
  EXPECT_TRUE(restarted.step<Bundle>({admin.default_namespace(), "b"}).is_done());
  EXPECT_TRUE(is_going("Gauge", "g"));
  EXPECT_FALSE(is_going("HorizontalPodAutoscaler", "h"));
}

TEST_F(Removals, ADelayIsStampedTimedAndStartedAfreshIfTheObjectComesBack) {
  put_and_step(delayed("1h30m"));
  EXPECT_THAT(put_and_step(""), ElementsAre("patch configmaps c"));
  EXPECT_EQ(stamp(), Time(stepper.now()).str());
  EXPECT_EQ(last.timer, Duration(90min));
  EXPECT_EQ(state(), "Ready");

  stepper.advance(1h);
  put_and_step(delayed("1h30m"));
  EXPECT_TRUE(stamp().is_null());
  put_and_step("");
  stepper.advance(90min - 1s);
  EXPECT_THAT(step(), IsEmpty());
  EXPECT_EQ(last.timer, Duration(1s));
  EXPECT_THAT(objects_to_delete(), ElementsAre("/v1 ConfigMap c"));
  stepper.advance(1s);
  EXPECT_THAT(step(), ElementsAre("delete configmaps c"));
}

TEST_F(Removals, WhatCannotBeReadOrDeletedIsKeptAndTheRestGoes) {
  put_and_step(delayed("soon") + config_map("d"));
  EXPECT_THAT(put_and_step(""), ElementsAre("delete configmaps d"));
  EXPECT_THAT(state(),
              StartsWith(R"(RetriableError: the ConfigMap "c" is kept, as its smith.atlassian.com/deletionDelay)"));
  EXPECT_TRUE(last.exception);
  patch("ConfigMap", "c",
        "metadata: {annotations: {smith.atlassian.com/deletionDelay: 0s, smith.atlassian.com/deletionTimestamp: x}}");
  EXPECT_THAT(step(), IsEmpty());
  EXPECT_THAT(state(), HasSubstr("deletionTimestamp is not"));

  patch("ConfigMap", "c",
        "metadata: {labels: {undeletable: x}, annotations: {smith.atlassian.com/deletionTimestamp: null}}");
  await_deletion_policy("c");
  EXPECT_THAT(step(), ElementsAre("patch configmaps c"));
  EXPECT_TRUE(last.timer);
  step();
  EXPECT_THAT(state(), AllOf(StartsWith("RetriableError"), HasSubstr("it must stay")));
}

TEST_F(Removals, ABundleGoesDependantsFirstIgnoringDelaysAndKeepsOthersFinalizers) {
  put_and_step(with("c", "annotations: {smith.atlassian.com/deletionDelay: 24h}, finalizers: [test.skeg.dev/hold]") +
               with("user", "finalizers: [test.skeg.dev/hold]", "{resource: c}") + sleeper("z"));
  patch("Bundle", "b", "metadata: {finalizers: [test.skeg.dev/other, smith.atlassian.com/deleteResources]}");
  of("Bundle").remove("b");
  step();
  EXPECT_THAT(last.writes, ElementsAre("delete configmaps user", "delete sleepers.crd.atlassian.com z"));
  EXPECT_THAT(step(), IsEmpty());

  patch("ConfigMap", "user", "metadata: {finalizers: null}");
  step();
  EXPECT_THAT(last.writes, ElementsAre("delete configmaps c", "patch bundles.smith.atlassian.com b"));
  EXPECT_EQ(live("Bundle", "b", "metadata.finalizers"), yaml("[test.skeg.dev/other]"));
  step();
  EXPECT_THAT(last.writes, IsEmpty());
}

TEST_F(Removals, ACycleOfOwnersDoesNotHoldABundle) {
  put_and_step(config_map("a") + config_map("c", "", "{resource: a}"));
  Json owners = live("ConfigMap", "a", "metadata.ownerReferences");
  owners.push_back(
      {{"apiVersion", "v1"}, {"kind", "ConfigMap"}, {"name", "c"}, {"uid", live("ConfigMap", "c", "metadata.uid")}});
  patch("ConfigMap", "a", "metadata: {ownerReferences: " + owners.dump() + "}");
  of("Bundle").remove("b");
  EXPECT_THAT(step(), Contains("delete configmaps a"));
  EXPECT_TRUE(bundle_goes());
}

TEST_F(Removals, AFailedDeleteKeepsTheFinalizer) {
  put_and_step(with("a", "labels: {undeletable: x}") + config_map("c"));
  await_deletion_policy("a");
  of("Bundle").remove("b");
  step();
  EXPECT_THAT(last.writes, ElementsAre("delete configmaps a", "delete configmaps c"));
  EXPECT_THAT(last.error, HasSubstr("it must stay"));
  patch("ConfigMap", "a", "metadata: {labels: null}");
  EXPECT_TRUE(bundle_goes());
  EXPECT_TRUE(is_going("ConfigMap", "a"));
}

TEST_F(Removals, AForegroundDeletionIsLeftToTheCollector) {
  // This child keeps the collector from finishing, and from deleting the other.
  put_and_step(with("held", "finalizers: [test.skeg.dev/hold]") + with("c", "labels: {undeletable: x}"));
  await_deletion_policy("c");
  await_collector();
  of("Bundle").remove("b", {.propagation = Propagation::foreground});
  step();
  EXPECT_THAT(last.writes, ElementsAre("patch bundles.smith.atlassian.com b"));
  EXPECT_EQ(live("Bundle", "b", "metadata.finalizers"), yaml("[foregroundDeletion]"));
}

TEST_F(Removals, AnOrphaningDeletionKeepsTheObjects) {
  put_and_step(config_map("a") + config_map("c", "", "{resource: a}"));
  await_collector();
  of("Bundle").remove("b", {.propagation = Propagation::orphan});
  ASSERT_TRUE(bundle_goes());
  EXPECT_FALSE(is_going("ConfigMap", "a") || is_going("ConfigMap", "c"));
  for (const char* name : {"a", "c"}) EXPECT_TRUE(live("ConfigMap", name, "metadata.ownerReferences").is_null());
}

}  // namespace
}  // namespace skeg::bundles
