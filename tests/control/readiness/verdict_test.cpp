#include "control/status/verdict.hpp"

#include <string>
#include <utility>

#include <gtest/gtest.h>
#include <magic_enum/magic_enum.hpp>

#include <skeg/model/yaml.hpp>
#include <skeg/testing/cluster.hpp>
#include <skeg/testing/eventually.hpp>

namespace skeg::detail {
namespace {

Json yaml(const std::string& text) { return parse_yaml(text).at(0); }

Json changed(Json object, const std::string& patch) {
  object.merge_patch(yaml(patch));
  return object;
}

std::string summary(const Json& object) {
  const Verdict verdict = verdict_on(object);
  return std::string{magic_enum::enum_name(verdict.health)} + " " + verdict.reason;
}

// Each case is a merge patch on `object`, and the summary of the result.
void expect_verdicts(const Json& object, std::initializer_list<std::pair<const char*, const char*>> cases) {
  for (const auto& [patch, expected] : cases) EXPECT_EQ(summary(changed(object, patch)), expected) << patch;
}

Json deployment() {
  return yaml(R"(
apiVersion: apps/v1
kind: Deployment
metadata: {generation: 2}
spec: {replicas: 3, progressDeadlineSeconds: 600}
status:
  {observedGeneration: 2, replicas: 3, updatedReplicas: 3, readyReplicas: 3, availableReplicas: 3, conditions: [
    {type: Available, status: "True"}, {type: Progressing, status: "True", reason: NewReplicaSetAvailable}]})");
}

TEST(Judge, AnyKindGoesByTheConventions) {
  expect_verdicts(
      yaml("{apiVersion: skeg.example/v1, kind: Deployment, metadata: {generation: 2}}"),
      {
          {"{}", "current Exists"},
          {"metadata: {deletionTimestamp: 2024-02-29T12:00:00Z}", "terminating Terminating"},
          {"status: {conditions: [{type: Ready, status: 'True'}]}", "current Ready"},
          {"status: {conditions: [{type: Ready, status: Unknown}]}", "in_progress NotReady"},
          {"status: {conditions: [{type: Ready, status: 'False', reason: NoDisk}]}", "in_progress NoDisk"},
          {"status: {conditions: [{type: Ready, status: 'False', reason: no disk}]}", "in_progress NotReady"},
          {"status: {conditions: [{type: Ready, status: 'True'}, {type: Reconciling, status: 'True'}]}",
           "in_progress Reconciling"},
          {"status: {conditions: [{type: Stalled, status: 'True'}]}", "failed Stalled"},
          {"status: {conditions: [{type: Stalled, status: 'False'}]}", "current Exists"},
          {"status: {observedGeneration: 1, conditions: [{type: Stalled, status: 'True'}]}", "in_progress NotObserved"},
      });
}

TEST(Judge, MessagesGiveCountsOrTheConditionsWords) {
  EXPECT_EQ(verdict_on(changed(deployment(), "status: {readyReplicas: 1}")).message, "1 of 3 Pods ready");
  EXPECT_EQ(verdict_on(yaml("status: {conditions: [{type: Stalled, status: 'True', message: no disk}]}")).message,
            "no disk");
}

TEST(Judge, ADeploymentNeedsItsWholeRollout) {
  expect_verdicts(deployment(),
                  {
                      {"{}", "current RolledOut"},
                      {"status: null", "in_progress PodsNotCreated"},
                      {"metadata: {generation: 3}", "in_progress NotObserved"},
                      {"status: {updatedReplicas: 2}", "in_progress PodsNotUpdated"},
                      {"status: {availableReplicas: null}", "in_progress PodsNotAvailable"},
                      {"status: {replicas: 4}", "in_progress ExtraPods"},
                      {"spec: {replicas: null}", "in_progress ExtraPods"},
                      {"{spec: {replicas: 0}, status: null}", "in_progress NotObserved"},
                      {"status: {conditions: [{type: Progressing, status: Unknown, reason: DeploymentPaused}]}",
                       "current RolledOut"},
                      {"status: {conditions: [{type: Progressing, reason: ProgressDeadlineExceeded}]}",
                       "failed ProgressDeadlineExceeded"},
                  });
}

TEST(Judge, AStatefulSetGoesByItsUpdateStrategy) {
  expect_verdicts(changed(deployment(), "{kind: StatefulSet, status: {currentReplicas: 3, updatedReplicas: 1}}"),
                  {
                      {"{}", "current RolledOut"},
                      {"status: {readyReplicas: 2}", "in_progress PodsNotReady"},
                      {"status: {currentReplicas: 2}", "in_progress RollingOut"},
                      {"status: {currentRevision: a, updateRevision: b}", "in_progress RollingOut"},
                      {"spec: {updateStrategy: {rollingUpdate: {partition: 0}}}", "in_progress PodsNotUpdated"},
                      {"spec: {updateStrategy: {rollingUpdate: {partition: 2}}}", "current RolledOut"},
                      {"{spec: {updateStrategy: {type: OnDelete}}, status: null}", "in_progress PodsNotCreated"},
                      {"{spec: {updateStrategy: {type: OnDelete}}, status: {updateRevision: b}}", "current RolledOut"},
                  });
}

TEST(Judge, AReplicaSetNeedsItsPods) {
  expect_verdicts(changed(deployment(), "{kind: ReplicaSet, status: {fullyLabeledReplicas: 3}}"),
                  {
                      {"{}", "current RolledOut"},
                      {"status: {fullyLabeledReplicas: 2}", "in_progress PodsNotCreated"},
                      {"status: {conditions: [{type: ReplicaFailure, status: 'True', reason: FailedCreate}]}",
                       "in_progress FailedCreate"},
                  });
}

TEST(Judge, ADaemonSetNeedsItsControllersCount) {
  expect_verdicts(yaml(R"({apiVersion: apps/v1, kind: DaemonSet, metadata: {generation: 1}, status: {
      observedGeneration: 1, desiredNumberScheduled: 2, currentNumberScheduled: 2, updatedNumberScheduled: 2,
      numberReady: 2, numberAvailable: 2}})"),
                  {
                      {"{}", "current RolledOut"},
                      {"status: null", "in_progress NotObserved"},
                      {"status: {desiredNumberScheduled: 3}", "in_progress PodsNotCreated"},
                      {"status: {updatedNumberScheduled: 1}", "in_progress PodsNotUpdated"},
                      {"status: {numberAvailable: 1}", "in_progress PodsNotAvailable"},
                  });
}

TEST(Judge, AJobIsCurrentOnceItHasStarted) {
  expect_verdicts(
      yaml("{apiVersion: batch/v1, kind: Job}"),
      {
          {"{}", "in_progress JobNotStarted"},
          {"status: {startTime: 2024-02-29T12:00:00Z}", "current JobRunning"},
          {"{spec: {suspend: true}, status: {conditions: [{type: Suspended, status: 'True'}]}}",
           "current JobSuspended"},
          {"{spec: {suspend: true}, status: {startTime: 2024-02-29T12:00:00Z}}", "in_progress JobSuspending"},
          {"status: {startTime: 2024-02-29T12:00:00Z, conditions: [{type: Suspended, status: 'True'}]}",
           "in_progress JobResuming"},
          {"status: {conditions: [{type: Complete, status: 'True'}]}", "current JobComplete"},
          {"status: {conditions: [{type: Failed, status: 'True', reason: DeadlineExceeded}]}",
           "failed DeadlineExceeded"},
      });
}

TEST(Judge, APodGoesByItsPhase) {
  expect_verdicts(
      yaml("{apiVersion: v1, kind: Pod, status: {phase: Running}}"),
      {
          {"{}", "in_progress PodNotReady"},
          {"status: null", "in_progress PodPending"},
          {"status: {phase: Succeeded}", "current PodSucceeded"},
          {"status: {phase: Failed}", "failed PodFailed"},
          {"status: {conditions: [{type: Ready, status: 'True'}]}", "current PodReady"},
          {"status: {containerStatuses: [{}, {state: {waiting: {reason: CrashLoopBackOff}}}]}",
           "failed CrashLoopBackOff"},
          {"status: {phase: Pending, conditions: [{type: PodScheduled, status: 'False', reason: Unschedulable}]}",
           "in_progress Unschedulable"},
      });
}

TEST(Judge, ClaimsAndServicesNeedTheirAllocation) {
  expect_verdicts(yaml("apiVersion: v1"),
                  {
                      {"{kind: PersistentVolumeClaim, status: {phase: Pending}}", "in_progress NotBound"},
                      {"{kind: PersistentVolumeClaim, status: {phase: Bound}}", "current Bound"},
                      {"{kind: Service, spec: {type: LoadBalancer}}", "in_progress NoClusterIP"},
                      {"{kind: Service, spec: {type: LoadBalancer, clusterIP: 10.0.0.1}}", "current Exists"},
                  });
}

TEST(Judge, APendingClaimIsWaitedForOnlyIfItNeedsNoConsumer) {
  const Json claim =
      yaml("{apiVersion: v1, kind: PersistentVolumeClaim, spec: {storageClassName: a}, status: {phase: Pending}}");
  expect_verdicts(claim, {{"{}", "current AwaitsConsumer"},
                          {"spec: {storageClassName: ''}", "in_progress NotBound"},
                          {"spec: {volumeName: a}", "in_progress NotBound"},
                          {"status: {phase: Lost}", "in_progress NotBound"}});
  expect_verdicts(changed(claim, "metadata: {annotations: {volume.kubernetes.io/storage-provisioner: a}}"),
                  {{"{}", "in_progress NotBound"},
                   {"metadata: {annotations: {volume.kubernetes.io/selected-node: a}}", "current AwaitsConsumer"}});
}

TEST(Judge, ADefinitionMustBeEstablished) {
  expect_verdicts(yaml("{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition}"),
                  {
                      {"{}", "in_progress Installing"},
                      {"status: {conditions: [{type: Established, status: 'False', reason: Installing}]}",
                       "in_progress Installing"},
                      {"status: {conditions: [{type: Established, status: 'False'}]}", "failed NotEstablished"},
                      {"status: {conditions: [{type: Established, status: 'True'}]}", "current Established"},
                      {"status: {conditions: [{type: NamesAccepted, status: 'False', reason: KindConflict}]}",
                       "failed KindConflict"},
                  });
}

TEST(Judge, GivesAVerdictWhateverAMemberHolds) {
  const Json odd_values = yaml("[null, true, -9223372036854775808, 18446744073709551615, 1.5, text, [], [1, []], {}]");
  for (const char* kind : {"Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "Other"}) {
    Json object = changed(deployment(), "spec: {updateStrategy: {rollingUpdate: {partition: 1}}}");
    object["kind"] = kind;
    const Json leaves = object.flatten();
    for (const auto& leaf : leaves.items()) {
      for (Json::json_pointer path{leaf.key()}; !path.empty(); path.pop_back()) {
        for (const Json& odd : odd_values) {
          Json damaged = object;
          damaged[path] = odd;
          EXPECT_NE(verdict_on(damaged).reason, "") << damaged;
        }
      }
    }
  }
  for (const Json& odd : odd_values) EXPECT_EQ(summary(odd), "current Exists");
}

class JudgeOnACluster : public ::testing::Test {
 protected:
  Json create(const Json& object) const {
    return Json::parse(
        cluster_.kubectl({"create", "--validate=false", "-n", namespace_, "-f-", "-o=json"}, object.dump()));
  }

  bool becomes(const std::string& name, const std::string& expected) const {
    return testing::eventually(
        [&] { return summary(Json::parse(cluster_.kubectl({"get", name, "-n", namespace_, "-o=json"}))) == expected; });
  }

  // No kubelet runs, so the test reports in its place.
  void report_on_pod(const std::string& status) const {
    ASSERT_TRUE(testing::eventually([&] {
      const std::string pod =
          cluster_.kubectl({"get", "pods", "-n", namespace_, "-o=jsonpath={.items[0].metadata.name}"});
      return cluster_
                 .try_kubectl(
                     {"patch", "pod", pod, "-n", namespace_, "--subresource=status", "-p", yaml(status).dump()})
                 .exit_code == 0;
    }));
  }

  static Json workload(const std::string& patch) {
    return changed(yaml(R"({apiVersion: apps/v1, metadata: {name: a}, spec: {selector: {matchLabels: {app: a}},
        template: {metadata: {labels: {app: a}}, spec: {containers: [{name: a, image: a}]}}}})"),
                   patch);
  }

  void expect_rollout(const std::string& kind) const {
    EXPECT_EQ(summary(create(workload("kind: " + kind))), "in_progress PodsNotCreated");
    ASSERT_TRUE(becomes(kind + "/a", "in_progress PodsNotReady"));
    report_on_pod(
        "status: {phase: Running, conditions: [{type: Ready, status: 'True', lastTransitionTime: "
        "2024-02-29T12:00:00Z}]}");
    EXPECT_TRUE(becomes(kind + "/a", "current RolledOut"));
  }

 private:
  testing::Cluster& cluster_ = testing::shared_cluster();
  std::string namespace_ = cluster_.make_namespace();
};

TEST_F(JudgeOnACluster, ADeploymentIsCurrentOnceItsPodIsReady) { expect_rollout("Deployment"); }

TEST_F(JudgeOnACluster, AStatefulSetIsCurrentOnceItsPodIsReady) { expect_rollout("StatefulSet"); }

TEST_F(JudgeOnACluster, ANewDaemonSetIsNotCurrentThoughItWantsNoPods) {
  EXPECT_EQ(summary(create(workload("kind: DaemonSet"))), "in_progress NotObserved");
}

TEST_F(JudgeOnACluster, AJobFailsWithItsLastPod) {
  const Json job = workload(
      "{apiVersion: batch/v1, kind: Job, spec: {selector: null, backoffLimit: 0, template: {spec: {restartPolicy: "
      "Never}}}}");
  EXPECT_EQ(summary(create(job)), "in_progress JobNotStarted");
  report_on_pod("status: {phase: Failed}");
  EXPECT_TRUE(becomes("job/a", "failed BackoffLimitExceeded"));
}

}  // namespace
}  // namespace skeg::detail
