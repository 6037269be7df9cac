// What other clients got wrong about built-in kinds, in both formats.

#include <chrono>
#include <string>

#include <gmock/gmock.h>

#include <skeg/client/client.hpp>
#include <skeg/k8s/apps/v1.hpp>
#include <skeg/k8s/autoscaling/v1.hpp>
#include <skeg/k8s/coordination/v1.hpp>
#include <skeg/k8s/rbac/v1.hpp>
#include <skeg/model/codec.hpp>
#include <skeg/testing/cluster.hpp>

#include "client/requests/call.hpp"

namespace skeg::k8s {
namespace {

using namespace core::v1;
using namespace std::chrono_literals;

class Served : public ::testing::TestWithParam<detail::Format> {
 protected:
  template <class T>
  T listed(const std::string& name) const {
    for (const T& object : client_.list<T>()) {
      if (object.metadata.name == name) return object;
    }
    throw Error(name + " is not in the list");
  }

  const std::string namespace_ = testing::shared_cluster().make_namespace();
  const Client client_ =
      Client(testing::shared_cluster().config(), {.protobuf = GetParam() == detail::Format::protobuf}).in(namespace_);
};

INSTANTIATE_TEST_SUITE_P(In, Served, ::testing::Values(detail::Format::json, detail::Format::protobuf),
                         [](const auto& instance) { return std::string(magic_enum::enum_name(instance.param)); });

TEST_P(Served, ZeroReplicasAndAnEmptyVolumeSourceSurvive) {
  using apps::v1::Deployment;
  Deployment wanted{.metadata = {.name = "web"}, .spec = {.replicas = 0}};
  wanted.spec.selector.ensure().matchLabels = wanted.spec.template_.metadata.labels = {{"app", "web"}};
  wanted.spec.template_.spec = {.containers = {{.name = "web", .image = "web"}},
                                .volumes = {{.name = "tmp", .emptyDir = {}}}};
  client_.apply(wanted);

  const auto live = listed<Deployment>("web");
  EXPECT_EQ(live.spec.replicas, 0);
  EXPECT_EQ(live.spec.paused, std::nullopt);
  EXPECT_EQ(live.spec.template_.spec.volumes, wanted.spec.template_.spec.volumes);

  const auto reply = detail::send(
      client_, {.resource = resource_of<Deployment>(), .key = "web", .subresource = "scale", .protobuf = true});
  ASSERT_EQ(reply.format, GetParam());
  autoscaling::v1::Scale scale;
  detail::decode_bytes(autoscaling::v1::Scale::skeg_type, reply.format, reply.body, &scale);
  EXPECT_EQ(scale.spec.replicas, std::nullopt);
  EXPECT_EQ(scale.status.replicas, 0);
  EXPECT_EQ(scale.status.selector, "app=web");
}

TEST_P(Served, ABindingWithoutSubjectsHasNone) {
  using rbac::v1::ClusterRoleBinding;
  client_.create(
      ClusterRoleBinding{.metadata = {.name = namespace_}, .roleRef = {.name = "view", .kind = "ClusterRole"}});
  const auto binding = listed<ClusterRoleBinding>(namespace_);
  EXPECT_EQ(binding.roleRef.name, "view");
  EXPECT_THAT(binding.subjects, ::testing::IsEmpty());
}

TEST_P(Served, AConditionOfAnUnknownTypeIsReadAndWrittenBack) {
  client_.create(Pod{.metadata = {.name = "gated"}, .spec = {.containers = {{.name = "web", .image = "web"}}}});
  client_.patch<Pod>(
      "gated", Patch::merge(R"({"status": {"conditions": [{"type": "example.com/Gate", "status": "True"}]}})"_json),
      {.subresource = "status"});
  Pod pod = listed<Pod>("gated");
  pod.status.message = "seen";
  const PodCondition gate{.status = "True", .type = "example.com/Gate"};
  EXPECT_THAT(client_.update(pod, {.subresource = "status"}).status.conditions, ::testing::ElementsAre(gate));
}

TEST_P(Served, AnIntOrStringKeepsItsType) {
  const std::vector<ServicePort> ports{{.name = "a", .port = 1, .targetPort = 8080},
                                       {.name = "b", .port = 2, .targetPort = "http"}};
  client_.create(Service{.metadata = {.name = "web"}, .spec = {.ports = ports}});
  const auto service = listed<Service>("web");
  EXPECT_EQ(service.spec.ports.at(0).targetPort, IntOrString(8080));
  EXPECT_EQ(service.spec.ports.at(1).targetPort, IntOrString("http"));

  using apps::v1::Deployment;
  Deployment wanted{.metadata = {.name = "web"}, .spec = {.replicas = 0}};
  wanted.spec.selector.ensure().matchLabels = wanted.spec.template_.metadata.labels = {{"app", "web"}};
  wanted.spec.template_.spec.containers = {{.name = "web", .image = "web"}};
  wanted.spec.strategy.rollingUpdate.ensure() = {.maxSurge = "25%", .maxUnavailable = 0};
  client_.create(wanted);
  EXPECT_EQ(listed<Deployment>("web").spec.strategy.rollingUpdate, wanted.spec.strategy.rollingUpdate);
}

TEST_P(Served, LeaseTimesAreAcceptedAtAnyFraction) {
  using coordination::v1::Lease;
  for (const std::chrono::nanoseconds fraction : {0ns, 120'000'000ns, 123'456'789ns}) {
    const std::string name = "lease-" + std::to_string(fraction.count());
    const MicroTime renewed = std::chrono::sys_seconds{1'700'000'000s} + fraction;
    client_.create(Lease{.metadata = {.name = name}, .spec = {.renewTime = renewed}});
    EXPECT_EQ(listed<Lease>(name).spec.renewTime, renewed);
  }
}

}  // namespace
}  // namespace skeg::k8s
