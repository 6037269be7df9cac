#include <random>

#include <gmock/gmock.h>

#include <skeg/testing/explorer.hpp>

#include "findings.hpp"
#include "gadget.hpp"

namespace skeg::test {
namespace {

using namespace std::chrono_literals;
using ::testing::AllOf;
using ::testing::ElementsAre;
using testing::Exploration;
using testing::ExploredRun;
using testing::ExploreOptions;
using ::testing::HasSubstr;
using testing::Stage;
using ::testing::ThrowsMessage;
using Verdict = ExploredRun::Verdict;

const std::string status_write = "patch-gadgets.explorer.skeg.test/status";

std::vector<Stage> one_gadget() { return {{.name = "create", .create = {gadget("a")}}}; }

Exploration explore(const Reconciler<Gadget>& reconcile, const std::vector<Stage>& scenario = one_gadget(),
                    const ExploreOptions& options = {.max_failures = 1}) {
  return testing::explore([&] { return gadget_operator(reconcile); }, scenario, options);
}

std::string random_name() { return "child-" + std::to_string(std::mt19937_64(std::random_device{}())()); }

Outcome name_a_child_at_random(const Gadget& object, Pass<Gadget>& pass) {
  if (object.status.note.empty()) pass.status().note = random_name();
  pass.apply(config_map(pass.status().note));
  return done();
}

TEST(Explorer, TriesEachFaultThatCouldStrikeACorrectOperator) {
  const Exploration found = explore(copy_to_config_map);
  EXPECT_TRUE(found.passed()) << found.report();
  EXPECT_THAT(ids(found, Verdict::passed),
              ElementsAre("clean", "1:crash-before:apply-configmaps:1", "1:crash-after:apply-configmaps:1",
                          "1:lost-reply:apply-configmaps:1", "1:crash-before:" + status_write + ":1",
                          "1:crash-after:" + status_write + ":1", "1:lost-reply:" + status_write + ":1",
                          "1:conflict:" + status_write + ":1", "1:lagging-watch:configmaps",
                          "1:expired-watch:configmaps", "1:lagging-watch:gadgets.explorer.skeg.test",
                          "1:expired-watch:gadgets.explorer.skeg.test", "1:downtime", "1:restart", "1:restore",
                          "1:child-edited:configmaps:1", "1:child-deleted:configmaps:1", "1:child-copied", "1:orphan"));
}

TEST(Explorer, FindsARandomlyNamedChildThatIsMadeTwiceAfterACrash) {
  const Exploration found = explore(name_a_child_at_random);
  expect_failure(found, "1:crash-after:apply-configmaps:1", "configmaps has 2 with generated names, but 1");
  EXPECT_THAT(found.report(), AllOf(HasSubstr("in stage 1 (create), the operator crashes just after"),
                                    HasSubstr("Gadget a: crashed"), HasSubstr("were not tried")));
}

TEST(Explorer, ReplaysOneFault) {
  const std::string id = "1:crash-before:" + status_write + ":1";
  const Exploration found = explore(name_a_child_at_random, one_gadget(), {.replay = id});
  EXPECT_EQ(found.runs.size(), 2U);
  expect_failure(found, id, "configmaps has 2");
  EXPECT_THAT([] { (void)explore(copy_to_config_map, one_gadget(), {.replay = "9:restart"}); },
              ThrowsMessage<UsageError>(HasSubstr("no fault \"9:restart\"")));
}

TEST(Explorer, PassesARandomNameThatIsStoredBeforeItIsUsed) {
  const auto reconcile = [](const Gadget& object, Pass<Gadget>& pass) {
    if (!object.status.note.empty()) return name_a_child_at_random(object, pass);
    pass.status().note = random_name();
    return again();
  };
  // An owner that is created again has no status, so it would name a second child.
  const Exploration found = explore(reconcile, one_gadget(), {.skip = {"orphan"}});
  EXPECT_TRUE(found.passed()) << found.report();
  EXPECT_THAT(found.generated, ElementsAre("configmaps/*", "gadgets.explorer.skeg.test/a/status/note"));
}

TEST(Explorer, FindsAStepThatIsSkippedAfterACrash) {
  const Exploration found = explore([](const Gadget&, Pass<Gadget>& pass) {
    if (pass.get<ConfigMap>("first")) return done();
    pass.apply(config_map("first"));
    pass.apply(config_map("second"));
    return done();
  });
  expect_failure(found, "1:crash-after:apply-configmaps:1", "configmaps/second is missing");
}

TEST(Explorer, FindsAStatusThatChangesInEveryPass) {
  const Exploration found = explore([](const Gadget&, Pass<Gadget>& pass) {
    pass.status().note = Time(pass.now()).str();
    return done();
  });
  expect_failure(found, "clean", "does not fall silent");
}

TEST(Explorer, FindsAStatusThatNeverSettles) {
  const auto flip = [](const Gadget& object, Pass<Gadget>& pass) {
    pass.status().note = object.status.note == "tick" ? "tock" : "tick";
    return done().retry_after(10s);
  };
  expect_failure(explore(flip, one_gadget(), {.max_passes = 10}), "clean",
                 "it never settles: after 11 passes, Gadget a");
}

TEST(Explorer, FindsADependencyThatIsReadAroundThePass) {
  const auto reconcile = [](const Gadget&, Pass<Gadget>& pass) {
    return pass.client().get<ConfigMap>("source") ? done() : waiting("NoSource", "there is no source");
  };
  expect_failure(explore(reconcile, {{.create = {gadget("a"), config_map("source")}}}), "1:late-creation:2",
                 "status/conditions/Ready/status is \"False\", but \"True\" in the clean run");
}

TEST(Explorer, FindsAWriteThatIsRepeatedAfterALostReply) {
  const auto reconcile = [](const Gadget&, Pass<Gadget>& pass) {
    if (!pass.list<ConfigMap>().empty()) return done();
    const ConfigMap child{.metadata = {.generateName = "child-"}};
    try {
      pass.client().create(child);
    } catch (const TransportError&) {
      pass.client().create(child);
    }
    return done();
  };
  expect_failure(explore(reconcile), "1:lost-reply:create-configmaps:1", "configmaps has 2");
}

TEST(Explorer, FindsAConflictThatIsTakenForSuccess) {
  const auto reconcile = [](const Gadget& object, Pass<Gadget>& pass) {
    if (!object.status.note.empty()) return done();
    ConfigMap shared = pass.client().get<ConfigMap>("shared").value();
    shared.data["value"] = "claimed";
    try {
      pass.client().update(shared);
    } catch (const ApiError&) {
      pass.log().debug("somebody else got there first");
    }
    pass.status().note = "claimed";
    return done();
  };
  const std::vector<Stage> scenario{{.create = {config_map("shared")}}, {.create = {gadget("a")}}};
  const std::string id = "2:conflict:patch-configmaps:1";
  expect_failure(explore(reconcile, scenario, {.replay = id}), id, "configmaps/shared/data/value is \"one\"");
}

TEST(Explorer, FindsAFinalDecisionThatRestsOnACache) {
  const auto reconcile = [](const Gadget& object, Pass<Gadget>& pass) {
    if (object.status.note.empty()) pass.status().note = pass.get<ConfigMap>("source") ? "found" : "gave up";
    return done();
  };
  const std::vector<Stage> scenario{{.change = [](const Client& client) {
    client.create(config_map("source"));
    client.create(gadget("a"));
  }}};
  for (const char* id : {"1:lagging-watch:configmaps", "1:expired-watch:configmaps"}) {
    expect_failure(explore(reconcile, scenario, {.replay = id}), id, "status/note is \"gave up\"");
  }
}

TEST(Explorer, FindsStateThatIsKeptInMemory) {
  const auto make_operator = [] {
    return gadget_operator([name = random_name()](const Gadget&, Pass<Gadget>& pass) {
      pass.status().note = name;
      return done();
    });
  };
  expect_failure(testing::explore(make_operator, one_gadget(), {.replay = "1:restart"}), "1:restart",
                 "does not fall silent");
}

TEST(Explorer, ComparesStateOutsideTheClusterUnlessItIsIgnored) {
  int charges = 0;
  const auto charge = [&](const Gadget& object, Pass<Gadget>& pass) {
    if (object.status.note.empty()) ++charges;
    pass.status().note = "charged";
    return done();
  };
  ExploreOptions options{.outside = [&] { return Json{{"charges", charges}}; },
                         .reset = [&] { charges = 0; },
                         .replay = "1:crash-before:" + status_write + ":1"};
  expect_failure(explore(charge, one_gadget(), options), options.replay, "outside/charges is 2, but 1");

  options.ignore = {"outside/charges"};
  EXPECT_TRUE(explore(charge, one_gadget(), options).passed());
}

TEST(Explorer, DoesNotCountAFaultThatNeverFiredAsPassed) {
  int runs = 0;
  const auto reconcile = [&](const Gadget& object, Pass<Gadget>& pass) {
    return runs <= 2 ? copy_to_config_map(object, pass) : done();
  };
  const std::string id = "1:lost-reply:apply-configmaps:1";
  const Exploration found =
      explore(reconcile, one_gadget(), {.reset = [&] { ++runs; }, .ignore = {"configmaps"}, .replay = id});
  EXPECT_FALSE(found.passed());
  EXPECT_THAT(ids(found, Verdict::not_fired), ElementsAre(id));
  EXPECT_THAT(found.report(), HasSubstr("NEVER FIRED"));
}

TEST(Explorer, RunsTimersWithinTheHorizonAndHoldsAStageToItsGoal) {
  const auto ripen = [](const Gadget& object, Pass<Gadget>& pass) {
    if (pass.now() >= object.metadata.creationTimestamp.point() + 1h) return copy_to_config_map(object, pass);
    return waiting("Young", "not an hour old").retry_after(10ms);
  };
  const std::vector<Stage> scenario{
      {.create = {gadget("a")}, .until = [](const Client& client) { return client.get<ConfigMap>("a").has_value(); }}};
  expect_failure(explore(ripen, scenario), "clean", "the operator is idle, but `until` does not hold");

  const Exploration found = explore(ripen, scenario, {.replay = "1:downtime", .horizon = 3h});
  EXPECT_TRUE(found.passed()) << found.report();
}

TEST(Explorer, RefusesAnOperatorThatChangesWhatTheRunDidNotCreate) {
  const auto reconcile = [](const Gadget&, Pass<Gadget>& pass) {
    pass.client().patch<k8s::core::v1::Namespace>("default", Patch::merge({{"metadata", {{"labels", {{"a", "b"}}}}}}));
    return done();
  };
  EXPECT_THAT([&] { (void)explore(reconcile); },
              ThrowsMessage<UsageError>(HasSubstr("cannot explore \"patch namespaces default\"")));
  EXPECT_THROW((void)explore(copy_to_config_map, {}), UsageError);
}

}  // namespace
}  // namespace skeg::test
