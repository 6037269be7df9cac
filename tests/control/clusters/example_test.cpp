// All that the example includes comes first, so that it can then be included in a namespace, `main` and all.
#include <chrono>
#include <cstdint>
#include <iostream>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <skeg/testing/explorer.hpp>
#include <skeg/testing/operator.hpp>

#include "fleet.hpp"

namespace example {
#include "../../../examples/hub-and-spoke/main.cpp"  // NOLINT(bugprone-suspicious-include)
}

namespace skeg::test {
namespace {

using example::Bulletin;

Secret spoke_secret() {
  return {.metadata = {.name = "eu", .labels = {{"skeg.example/spoke", ""}}},
          .stringData = {{"kubeconfig", to_kubeconfig(spoke_cluster().config())}}};
}

auto setting(const Json& spec) {
  return [=](const Client& hub) { hub.patch<Bulletin>("news", Patch::merge({{"spec", spec}})); };
}

auto spoke_holds(const std::string& value) {
  return [value, spoke = spoke_cluster().client()](const Client& hub) {
    return value_in(spoke.in(hub.default_namespace()), "news") == value;
  };
}

const Bulletin news{.metadata = {.name = "news"}, .spec = {.spokes = {"eu"}, .data = {{"value", "1"}}}};

TEST(HubAndSpoke, DeliversWhereItCanAndLetsGoOfASpokeWithoutItsSecret) {
  const testing::TestOperator running(example::make_operator(), {.cluster = &hub_cluster()});
  const Client& hub = running.client();
  const Client spoke = spoke_beside(hub);
  const auto says = [&](const std::string& message) {
    return eventually([&] {
      const Bulletin bulletin = hub.get<Bulletin>("news").value();
      const Condition* ready = bulletin.status.conditions.find("Ready");
      return ready != nullptr && ready->message == message;
    });
  };
  hub.create(spoke_secret());
  hub.create(Secret{.metadata = {.name = "us"}, .stringData = {{"kubeconfig", to_kubeconfig(hub_cluster().config())}}});
  hub.create(Bulletin{.metadata = news.metadata, .spec = {.spokes = {"us", "eu"}, .data = news.spec.data}});
  EXPECT_TRUE(says("us: there is no cluster us"));
  EXPECT_EQ(value_in(spoke, "news"), "1");

  hub.patch<Secret>("us", Patch::merge({{"metadata", {{"labels", spoke_secret().metadata.labels}}}}));
  EXPECT_TRUE(eventually([&] { return value_in(hub, "news") == "1"; }));

  hub.remove<Secret>("eu");
  EXPECT_TRUE(says("eu: there is no cluster eu"));
  hub.remove<Bulletin>("news");
  EXPECT_TRUE(eventually([&] { return !hub.get<Bulletin>("news"); }));
  EXPECT_EQ(value_in(hub, "news"), "absent");
  EXPECT_EQ(value_in(spoke, "news"), "1");
}

testing::ExploreOptions on_both_clusters() {
  return {.cluster = &hub_cluster(), .other_clusters = {{"eu", &spoke_cluster()}}};
}

TEST(HubAndSpoke, SurvivesEveryFault) {
  const auto found =
      testing::explore(example::make_operator,
                       {{.name = "create", .create = {spoke_secret(), news}, .until = spoke_holds("1")},
                        {.name = "withdraw", .change = setting({{"spokes", nullptr}}), .until = spoke_holds("absent")},
                        {.name = "deliver", .change = setting({{"spokes", {"eu"}}}), .until = spoke_holds("1")},
                        {.name = "delete",
                         .change = [](const Client& hub) { hub.remove<Bulletin>("news"); },
                         .until = spoke_holds("absent")}},
                       on_both_clusters());
  EXPECT_TRUE(found.passed());
  std::cout << found.report();
  for (const char* id :
       {"1:crash-after:apply-configmaps-of-the-cluster-eu:1", "1:restore", "1:orphan", "1:child-edited:configmaps:1",
        "2:conflict:delete-configmaps-of-the-cluster-eu:1", "4:lost-reply:delete-configmaps-of-the-cluster-eu:1"}) {
    EXPECT_THAT(found.runs, Contains(::testing::Field(&testing::ExploredRun::id, id)));
  }
}

/// Creates an object in the spoke before it has stored that it will.
Operator forgetful_operator() {
  Operator op{"forgetful"};
  const auto reconcile = [](const Bulletin& bulletin, Pass<Bulletin>& pass) {
    if (bulletin.status.observedGeneration == 0)
      pass.cluster("eu").client().create(ConfigMap{.metadata = {.generateName = "news-"}});
    return done();
  };
  op.control<Bulletin>(reconcile).clusters([](const auto&...) { return spoke_cluster().config(); });
  return op;
}

TEST(ExploringSpokes, FindsWhatACrashLeavesInAnotherCluster) {
  testing::ExploreOptions options = on_both_clusters();
  options.replay = "1:crash-after:create-configmaps-of-the-cluster-eu:1";
  EXPECT_THAT(testing::explore(forgetful_operator, {{.create = {news}}}, options).report(),
              HasSubstr("configmaps has 2 with generated names, but 1 in the clean run"));
}

TEST(ExploringSpokes, RefusesAWriteToAClusterThatItWasNotGiven) {
  const auto explore = [] {
    return testing::explore(forgetful_operator, {{.create = {news}}}, {.cluster = &hub_cluster()});
  };
  EXPECT_THAT(explore, ::testing::ThrowsMessage<UsageError>(HasSubstr("name that cluster in")));
}

}  // namespace
}  // namespace skeg::test
