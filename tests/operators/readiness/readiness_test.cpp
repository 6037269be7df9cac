// A pass, a Bundle and a plan judge objects by the same rules. The cluster has no Node, so claims stay Pending.

#include <gmock/gmock.h>
#include <magic_enum/magic_enum.hpp>

#include <skeg/bundles.hpp>
#include <skeg/k8s/core/v1.hpp>
#include <skeg/model/json_fields.hpp>
#include <skeg/model/yaml.hpp>
#include <skeg/skeg.hpp>
#include <skeg/testing/stepper.hpp>

#include "bundles/src/bundle.hpp"
#include "plans/api/types.hpp"
#include "plans/controller/operator.hpp"

namespace skeg::test {
namespace {

using k8s::core::v1::ConfigMap;
using testing::eventually;

Json yaml(const std::string& text) { return parse_yaml(text).at(0); }

Json changed(Json object, const std::string& patch) {
  object.merge_patch(yaml(patch));
  return object;
}

Json claim(const std::string& storage_class) {
  return yaml(R"({apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: first}, spec: {
      accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}, storageClassName: ')" +
              storage_class + "'}}");
}

Json workload(const std::string& patch) {
  return changed(yaml(R"({apiVersion: apps/v1, kind: Deployment, metadata: {name: first}, spec: {
      selector: {matchLabels: {app: a}},
      template: {metadata: {labels: {app: a}}, spec: {containers: [{name: a, image: a}]}}}})"),
                 patch);
}

Json consumer() {
  return workload(R"({metadata: {name: second}, spec: {template: {spec: {
      volumes: [{name: data, persistentVolumeClaim: {claimName: first}}]}}}})");
}

Json job(const std::string& suspend) {
  return workload("{apiVersion: batch/v1, kind: Job, spec: {selector: null, suspend: " + suspend +
                  ", template: {spec: {restartPolicy: Never}}}}");
}

enum class Way { pass, bundle, plan };

/// Makes one object and then, once that is ready, a Deployment.
class InOrder : public ::testing::TestWithParam<Way> {
 protected:
  static void SetUpTestSuite() {
    testing::shared_cluster().kubectl({"apply", "-f", "-"}, R"(
{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: late}, provisioner: example.com/disk,
 volumeBindingMode: WaitForFirstConsumer}
---
{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: early}, provisioner: example.com/disk})");
  }

  Client objects(const Json& like) const {
    return stepper.client().of(stepper.client().resolve(text_at(like, "apiVersion"), text_at(like, "kind")));
  }

  void put(const Json& object) const { objects(object).patch(text_at(object, "metadata.name"), Patch::apply(object)); }

  Json live() const { return encode(*objects(first_).get("first")); }

  void report(const std::string& status) const {
    objects(first_).patch("first", Patch::merge({{"status", yaml(status)}}), {.subresource = "status"});
  }

  void ask_for(const Json& first) {
    first_ = first;
    if (GetParam() == Way::pass) return put(yaml("{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}"));
    if (GetParam() == Way::bundle) {
      return put(yaml("{apiVersion: smith.atlassian.com/v1, kind: Bundle, metadata: {name: a}, spec: {resources: [" +
                      ("{name: first, spec: {object: " + first.dump() + "}}, ") +
                      ("{name: second, references: [{resource: first}], spec: {object: " + consumer().dump() + "}}") +
                      "]}}"));
    }
    Json version = yaml(R"({apiVersion: kudo.dev/v1beta1, kind: OperatorVersion, metadata: {name: v1}, spec: {
        operator: {name: demo}, version: 1.0.0,
        tasks: [{name: first, kind: Apply, spec: {resources: [first.yaml]}},
                {name: second, kind: Apply, spec: {resources: [second.yaml]}}],
        plans: {deploy: {strategy: serial, phases: [{name: main, strategy: serial, steps: [
          {name: first, tasks: [first]}, {name: second, tasks: [second]}]}]}}}})");
    version["spec"]["templates"] = {{"first.yaml", to_yaml(first)}, {"second.yaml", to_yaml(consumer())}};
    put(version);
    put(yaml(R"({apiVersion: kudo.dev/v1beta1, kind: Instance, metadata: {name: a},
                 spec: {operatorVersion: {name: v1}}})"));
  }

  testing::Step step() {
    if (GetParam() == Way::pass) return stepper.step<ConfigMap>("a");
    return GetParam() == Way::bundle ? stepper.step<bundles::Bundle>("a") : stepper.step<plans::Instance>("a");
  }

  /// Runs passes until one writes nothing.
  bool goes_on() {
    EXPECT_TRUE(eventually([&] {
      const testing::Step last = step();
      return last.outcome && last.writes.empty();
    }));
    return objects(consumer()).get("second").has_value();
  }

  [[nodiscard]] bool is_observed() const {
    return eventually([&] { return integer_at(live(), "status.observedGeneration") == 1; });
  }

 private:
  Operator make_operator() {
    if (GetParam() == Way::bundle) return bundles::make_operator({.use_own_identity = true});
    if (GetParam() == Way::plan) return plans::make_operator({.accounts = {.use_own_identity = true}});
    Operator op{"in-order"};
    op.control<ConfigMap>([this](const ConfigMap&, Pass<ConfigMap>& pass) {
        const auto apply = [&](const Json& object) {
          const Resource kind = pass.client().resolve(text_at(object, "apiVersion"), text_at(object, "kind"));
          return readiness(pass.of(kind).apply(decode<Object>(object)));
        };
        const Outcome first = apply(first_);
        return first.is_done() ? apply(consumer()) : first;
      }).owns<k8s::core::v1::Pod>();
    return op;
  }

  Json first_;
  testing::Stepper stepper{make_operator()};
};

TEST_P(InOrder, AClaimThatWaitsForItsFirstConsumerLetsItCome) {
  ask_for(claim("late"));
  EXPECT_TRUE(goes_on());
  EXPECT_EQ(text_at(live(), "status.phase"), "Pending");
}

TEST_P(InOrder, AJobThatIsBeingResumedIsNotDone) {
  ask_for(job("true"));
  goes_on();
  ASSERT_TRUE(eventually([&] { return !items_at(live(), "status.conditions").empty(); }));
  EXPECT_EQ(goes_on(), GetParam() != Way::plan) << "only a plan waits for a Job to complete";
  if (GetParam() == Way::plan) return;

  // The reply to the write is judged, and the Job's controller cannot have touched that.
  objects(consumer()).remove("second");
  ask_for(job("false"));
  ASSERT_TRUE(eventually([&] { return step(), value_at(live(), "spec.suspend") == false; }));
  EXPECT_FALSE(objects(consumer()).get("second"));
  EXPECT_TRUE(eventually([&] { return goes_on(); }));
}

TEST_P(InOrder, AStatefulSetThatUpdatesOnDeleteStillNeedsItsPods) {
  ask_for(workload("{kind: StatefulSet, spec: {updateStrategy: {type: OnDelete}}}"));
  EXPECT_FALSE(goes_on());
  ASSERT_TRUE(is_observed());
  EXPECT_FALSE(goes_on());
}

TEST_P(InOrder, APausedDeploymentThatLacksNoPodIsReady) {
  ask_for(workload("spec: {paused: true, replicas: 0}"));
  goes_on();
  ASSERT_TRUE(is_observed());
  EXPECT_TRUE(goes_on());
}

TEST_P(InOrder, APodThatFailedIsNotReady) {
  ask_for(yaml("{apiVersion: v1, kind: Pod, metadata: {name: first}, spec: {containers: [{name: a, image: a}]}}"));
  EXPECT_FALSE(goes_on());
  report("phase: Failed");
  EXPECT_FALSE(goes_on());
}

INSTANTIATE_TEST_SUITE_P(Each, InOrder, ::testing::Values(Way::pass, Way::bundle, Way::plan),
                         [](const auto& way) { return std::string(magic_enum::enum_name(way.param)); });

class OtherClaims : public InOrder {};

TEST_P(OtherClaims, OfAnImmediateClassMustBeBound) {
  ask_for(claim("early"));
  EXPECT_FALSE(goes_on());
  report("phase: Bound");
  EXPECT_TRUE(goes_on());
}

TEST_P(OtherClaims, OfNoClassMustBeBound) {
  ask_for(claim(""));
  EXPECT_FALSE(goes_on());
}

TEST_P(OtherClaims, OfAMissingClassWaitForIt) {
  ask_for(claim("coming"));
  EXPECT_FALSE(goes_on());
  put(yaml(R"({apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: coming},
               provisioner: example.com/disk, volumeBindingMode: WaitForFirstConsumer})"));
  EXPECT_TRUE(goes_on());
}

TEST_P(OtherClaims, AreJudgedWithTheGeneratedRightsAndWaitedForWithoutThem) {
  const testing::Cluster& cluster = testing::shared_cluster();
  const std::string home = cluster.make_namespace("operator");
  const std::string watched = objects(consumer()).default_namespace();
  const Operator op = bundles::make_operator({.default_service_account = "default"});
  const std::string present = op.manifests({"--image=unused", "--namespace=" + home, "--watch-namespace=" + watched});
  std::string older = present;
  older.replace(older.rfind("storageclasses"), 1, "x");
  cluster.kubectl({"apply", "-f", "-"}, older);
  cluster.kubectl({"create", "rolebinding", "deployer", "-n", watched, "--clusterrole=cluster-admin",
                   "--serviceaccount=" + watched + ":default"});
  ask_for(claim("late"));
  const RunningOperator running = op.start(
      {.config = cluster.service_account({home, "skeg-bundles"}), .namespace_ = home, .watch_namespaces = {watched}});
  const auto status = [&] { return cluster.kubectl({"get", "bundle", "a", "-n", watched, "-o=jsonpath={.status}"}); };
  EXPECT_TRUE(eventually([&] { return status().find("may not read StorageClasses") != std::string::npos; }))
      << status();

  cluster.kubectl({"apply", "-f", "-"}, present);
  EXPECT_TRUE(eventually([&] { return objects(consumer()).get("second").has_value(); })) << status();
}

INSTANTIATE_TEST_SUITE_P(InABundle, OtherClaims, ::testing::Values(Way::bundle));

}  // namespace
}  // namespace skeg::test
