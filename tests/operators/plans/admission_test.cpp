#include "fixture.hpp"
#include "plans/controller/admission/rules.hpp"

namespace skeg::plans {
namespace {

const char* const known_versions = R"(
v1:
  plans: {deploy: {}, update: {}, backup: {}, scale: {}}
  parameters: &declared
  - {name: PLAIN}
  - {name: COUNT, value-type: integer, trigger: scale}
  - {name: REDO, trigger: deploy}
  - {name: LOST, trigger: nowhere}
  - {name: DISK, immutable: true, default: 1Gi}
bare: {plans: {deploy: {}}, parameters: *declared}
v2: {plans: {deploy: {}, update: {}, upgrade: {}, scale: {}}, parameters: *declared}
v2-update: {plans: {deploy: {}, update: {}}, parameters: *declared}
v2-new: {plans: {deploy: {}, update: {}}, parameters: [{name: ADDED, trigger: update}]}
v2-frozen: {plans: {deploy: {}}, parameters: [{name: PLAIN, immutable: true, default: x}]}
needy: {plans: {deploy: {}}, parameters: [{name: NEEDED, required: true}]}
tidy: {plans: {deploy: {}, cleanup: {}}}
planless: {plans: {backup: {}}}
)";

/// "run PLAN" for a new run, else "keep PLAN", "idle", or "refused: CAUSE"; after "later " if it is deferred.
std::string verdict(Instance& instance, const Instance* old) {
  const auto versions = from_yaml<std::map<std::string, OperatorVersionSpec>>(known_versions);
  const auto find = [&](const Reference& reference) {
    return versions.contains(reference.name) ? std::optional(versions.at(reference.name)) : std::nullopt;
  };
  const PlanExecution sent = instance.spec.planExecution;
  try {
    const std::string later = admit(instance, old, find) ? "later " : "";
    const PlanExecution& now = instance.spec.planExecution;
    if (now == PlanExecution{}) return later + "idle";
    if (now.uid == sent.uid) return later + "keep " + now.planName;
    EXPECT_EQ(now.status, state::never_run);
    return later + "run " + now.planName;
  } catch (const Refusal& refusal) {
    return std::string("refused: ") + refusal.what();
  }
}

struct UpdateCase {
  const char* stored;  ///< Changes to the spec of an idle Instance of v1.
  const char* change;
  const char* expected;
};

Instance patched(const Instance& instance, const char* spec_changes) {
  Json tree = encode(instance);
  tree["spec"].merge_patch(yaml(spec_changes));
  return decode<Instance>(tree);
}

Instance deployed(const char* spec_changes = "{}") {
  return patched(from_yaml<Instance>(R"(
spec: {operatorVersion: {name: v1}, parameters: {DISK: 1Gi}}
status: {planStatus: {deploy: {status: COMPLETE, uid: first}}})"),
                 spec_changes);
}

void expect_updates(const std::vector<UpdateCase>& cases, bool deleting = false) {
  for (const auto& [stored, change, expected] : cases) {
    Instance old = deployed(stored);
    if (deleting) old.metadata.deletionTimestamp = Time::now();
    Instance changed = patched(old, change);
    EXPECT_THAT(verdict(changed, &old), ::testing::StartsWith(expected)) << stored << " then " << change;
  }
}

TEST(Admission, OfANewInstance) {
  const std::pair<const char*, const char*> cases[] = {
      {"{operatorVersion: {name: v1}}", "run deploy"},
      {"{operatorVersion: {name: v1}, planExecution: {planName: backup, uid: mine}}", "run deploy"},
      {"{operatorVersion: {name: v1}, parameters: {UNDECLARED: x}}", "run deploy"},
      {"{operatorVersion: {name: v1}, parameters: {COUNT: x}}", "refused: the value of parameter COUNT"},
      {"{operatorVersion: {name: needy}}", "refused: parameter NEEDED is required"},
      {"{operatorVersion: {name: planless}}", "refused: the OperatorVersion has no plan deploy"},
      {"{operatorVersion: {name: absent}, planExecution: {planName: backup}}", "later idle"},
      {"{}", "refused: spec.operatorVersion.name"},
  };
  for (const auto& [spec, expected] : cases) {
    Instance instance{.spec = from_yaml<InstanceSpec>(spec)};
    EXPECT_THAT(verdict(instance, nullptr), ::testing::StartsWith(expected)) << spec;
  }
}

TEST(Admission, TellsNoDefaultAndAddsTheFinalizerOnlyForACleanupPlan) {
  Instance plain{.spec = {.operatorVersion = {.name = "v1"}}};
  Instance tidy{.spec = {.operatorVersion = {.name = "tidy"}}};
  verdict(plain, nullptr);
  verdict(tidy, nullptr);
  EXPECT_THAT(plain.spec.parameters, IsEmpty());
  EXPECT_THAT(plain.metadata.finalizers, IsEmpty());
  EXPECT_THAT(tidy.metadata.finalizers, ElementsAre("kudo.dev.instance.cleanup"));
}

TEST(Admission, OfParameters) {
  expect_updates({
      {"{}", "{parameters: {PLAIN: x}}", "run update"},
      {"{parameters: {PLAIN: x}}", "{parameters: {PLAIN: null}}", "run update"},
      {"{operatorVersion: {name: bare}}", "{parameters: {PLAIN: x}}", "run deploy"},
      {"{}", "{parameters: {COUNT: '2'}}", "run scale"},
      {"{}", "{parameters: {COUNT: '2', PLAIN: x}}", "run scale"},
      {"{parameters: {OTHER: x}}", "{parameters: {OTHER: null}}", "idle"},
      {"{parameters: {OTHER: x}}", "{parameters: {PLAIN: x}}", "run update"},
      {"{}", "{serviceAccountName: other}", "idle"},
      {"{}", "{parameters: {COUNT: '2', REDO: x}}",
       "refused: these parameters trigger different plans (deploy, scale)"},
      {"{}", "{parameters: {LOST: x}}", "refused: parameter LOST triggers nowhere"},
      {"{}", "{parameters: {OTHER: x}}", "refused: the OperatorVersion declares no parameter OTHER"},
      {"{}", "{parameters: {DISK: 2Gi}}", "refused: parameter DISK is immutable"},
      {"{parameters: {DISK: null}}", "{parameters: {DISK: 1Gi}}", "refused: parameter DISK is immutable"},
      {"{parameters: {DISK: 5Gi}}", "{parameters: {DISK: null}}", "refused: parameter DISK is immutable"},
      {"{}", "{parameters: {COUNT: x}}", "refused: the value of parameter COUNT"},
      {"{operatorVersion: {name: absent}}", "{parameters: {PLAIN: x}}", "later idle"},
  });
}

TEST(Admission, OfUpgrades) {
  expect_updates({
      {"{}", "{operatorVersion: {name: v2}}", "run upgrade"},
      {"{}", "{operatorVersion: {name: v2-update}}", "run update"},
      {"{}", "{operatorVersion: {name: bare}}", "run deploy"},
      {"{}", "{operatorVersion: {namespace: other}}", "run update"},
      {"{}", "{operatorVersion: {name: planless}}", "refused: the OperatorVersion has no upgrade"},
      {"{}", "{operatorVersion: {name: v2}, parameters: {REDO: x}}", "run upgrade"},
      {"{}", "{operatorVersion: {name: bare}, parameters: {DISK: 2Gi}}", "run deploy"},
      {"{}", "{operatorVersion: {name: v2-new}, parameters: {ADDED: x}}", "run update"},
      {"{}", "{operatorVersion: {name: v2}, parameters: {COUNT: '2'}}", "refused: an upgrade cannot also"},
      {"{}", "{operatorVersion: {name: v2}, parameters: {PLAIN: x}}", "refused: an upgrade cannot also"},
      {"{}", "{operatorVersion: {name: v2-frozen}}", "refused: parameter PLAIN becomes immutable"},
      {"{}", "{operatorVersion: {name: v2-frozen}, parameters: {PLAIN: x}}", "run deploy"},
      {"{}", "{operatorVersion: {name: needy}}", "refused: parameter NEEDED"},
      {"{}", "{operatorVersion: {name: absent}}", "later idle"},
      {"{operatorVersion: {name: absent}}", "{operatorVersion: {name: v2}}", "later idle"},
  });
}

TEST(Admission, AnUpgradeDropsTheValuesOfDroppedParameters) {
  const Instance old = deployed("{parameters: {PLAIN: x}}");
  Instance upgraded = patched(old, "{operatorVersion: {name: v2-frozen}}");
  EXPECT_EQ(verdict(upgraded, &old), "run deploy");
  EXPECT_EQ(upgraded.spec.parameters, (Values{{"PLAIN", "x"}}));
}

TEST(Admission, OfTriggersAndOfChangesDuringARun) {
  const char* const running = "{planExecution: {planName: update, uid: u, status: IN_PROGRESS}}";
  const char* const just_ended = "{planExecution: {planName: deploy, uid: first, status: IN_PROGRESS}}";
  expect_updates({
      {"{}", "{planExecution: {planName: backup}}", "run backup"},
      {"{}", "{planExecution: {planName: nowhere}}", "refused: the OperatorVersion has no plan nowhere"},
      {"{operatorVersion: {name: tidy}}", "{planExecution: {planName: cleanup}}", "refused: the cleanup plan"},
      {"{}", "{planExecution: {planName: backup}, parameters: {PLAIN: x}}", "refused: a plan cannot be triggered"},
      {"{}", "{planExecution: {planName: update}, operatorVersion: {name: v2}}", "refused: a plan cannot be triggered"},
      {running, "{}", "keep update"},
      {running, "{parameters: {PLAIN: x}}", "run update"},
      {running, "{planExecution: {uid: another}}", "run update"},
      {running, "{planExecution: {status: ERROR}}", "keep update"},
      {running, "{planExecution: {status: COMPLETE}}", "idle"},
      {running, "{planExecution: {status: FATAL_ERROR}}", "idle"},
      {running, "{parameters: {COUNT: '2'}}", "refused: the change runs plan scale, but update is running"},
      {running, "{operatorVersion: {name: v2}}", "refused: plan update is running"},
      {running, "{planExecution: {planName: backup}}", "refused: plan update is running"},
      {running, "{planExecution: null}", "refused: plan update is running"},
      {"{planExecution: {planName: removed, uid: u}}", "{planExecution: {status: FATAL_ERROR}}", "idle"},
      {just_ended, "{operatorVersion: {name: v2}}", "run upgrade"},
      {just_ended, "{planExecution: null}", "idle"},
  });
}

TEST(Admission, DuringDeletion) {
  const char* const cleaning = "{planExecution: {planName: cleanup, uid: u}}";
  expect_updates(
      {
          {"{planExecution: {planName: update, uid: u}}", "{planExecution: {planName: cleanup}}", "keep cleanup"},
          {cleaning, "{planExecution: {status: COMPLETE}}", "keep cleanup"},
          {cleaning, "{planExecution: {uid: again}}", "keep cleanup"},
          {cleaning, "{planExecution: null}", "refused"},
          {"{}", "{planExecution: {planName: backup}}", "refused"},
          {"{}", "{parameters: {PLAIN: x}}", "refused"},
          {"{}", "{operatorVersion: {name: v2}}", "refused"},
      },
      true);
}

TEST(Admission, AChangeOfMetadataReadsNothing) {
  const Instance old = deployed();
  Instance labelled = old;
  labelled.metadata.labels["a"] = "b";
  int reads = 0;
  admit(labelled, &old, [&](const Reference&) { return ++reads, std::nullopt; });
  EXPECT_EQ(reads, 0);
}

TEST(Admission, AnInstanceThatNeverStartedIsJudgedAsNew) {
  const Instance old{.spec = {.operatorVersion = {.name = "v1"}, .parameters = {{"COUNT", "x"}}}};
  Instance mended = patched(old, "{parameters: {COUNT: '1', DISK: 5Gi}}");
  EXPECT_EQ(verdict(mended, &old), "run deploy");
}

TEST(Admission, AChangeOnTopOfAPendingOneIsLeftToTheController) {
  Instance old = deployed("{operatorVersion: {name: v2}}");
  old.status.accepted = Accepted{.operatorVersion = {.name = "v1"}, .parameters = old.spec.parameters};
  Instance changed = patched(old, "{parameters: {REDO: x}}");
  EXPECT_EQ(verdict(changed, &old), "later idle");
}

}  // namespace
}  // namespace skeg::plans
