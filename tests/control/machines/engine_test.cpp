#include "control/engine/engine.hpp"

#include <gmock/gmock.h>

#include "support/records.hpp"

namespace skeg::detail {
namespace {

using namespace std::chrono_literals;
using test::absence;
using test::observation;
using test::record;
using test::Sample;
using ::testing::ElementsAre;
using ::testing::IsEmpty;

constexpr SourceId sites = 0;
constexpr SourceId children = 1;
const Subject site{0, "site"};

class EngineTest : public ::testing::Test {
 protected:
  /// Leaves one object, at version 1, waiting for its first pass.
  void start(Engine::Controller controller = {}) {
    controller.primary = {engine.add_source()};
    controller.owned = controller.needed = {engine.add_source()};
    engine.add_controller(controller);
    engine.hold(0, time);
    list(sites, {record({"site", "1"})}, "1");
    EXPECT_EQ(engine.startable(0), 0U) << "a cache that it needs is still empty";
    list(children, {}, "1");
  }

  void list(SourceId source, std::vector<RecordPtr> records, const std::string& version) {
    engine.begin_list(source);
    sort_by_key(records);
    engine.end_list(source, std::move(records), version, time);
    engine.set_freshness(source, {.broken = false});
  }

  Engine::Dispatch take() { return engine.take(0, time).value(); }
  void finish(const Engine::Dispatch& dispatch, const Ending& ending = {}) { engine.finish(dispatch, ending, time, 0); }
  void observe(const Sample& sample, SourceId source = sites) { engine.observe(source, observation(sample), time); }

  void write(const std::string& from, const Sample& result, SourceId source = sites) {
    engine.learn({{source, observation(result)}}, std::nullopt, time);
    engine.tracker().wrote(site, {source, result.key}, from, result.version);
  }

  std::vector<std::string> drain(ControllerId controller = 0) {
    std::vector<std::string> names;
    while (const auto dispatch = engine.take(controller, time)) {
      names.push_back(dispatch->subject.key.name);
      finish(*dispatch);
    }
    return names;
  }

  Instant time{1000h};
  Engine engine;
};

TEST_F(EngineTest, OwnWritesWakeOtherControllersButNotTheWriter) {
  start();
  const ControllerId other = engine.add_controller({.primary = {sites}});
  const auto pass = take();
  write("1", {"site", "2"});
  write("", {.key = "child", .version = "3", .owner = "site"}, children);
  finish(pass);
  observe({"site", "2"});
  observe({.key = "child", .version = "3", .owner = "site"}, children);
  EXPECT_THAT(drain(), IsEmpty());
  EXPECT_THAT(drain(other), ElementsAre("site"));
}

TEST_F(EngineTest, ReportsADeletedObjectOnlyOnceItsPassHasEnded) {
  std::vector<std::string> gone;
  start({.on_gone = [&](const Key& key) { gone.push_back(key.name); }});
  const Engine::Dispatch running = take();
  observe({"idle", "2"});
  engine.observe_deletion(sites, absence({"idle", "3"}), time);
  engine.observe_deletion(sites, absence({"site", "4"}), time);
  EXPECT_THAT(gone, ElementsAre("idle"));
  finish(running);
  EXPECT_THAT(gone, ElementsAre("idle", "site"));
}

TEST_F(EngineTest, AChangeToAChildWakesItsOwnerAndSaysWhy) {
  start();
  drain();
  observe({.key = "child", .version = "2", .owner = "site"}, children);
  const Cause cause = take().cause;
  EXPECT_EQ(cause.kind, Cause::Kind::dependency);
  EXPECT_EQ(cause.key, Key("child"));
}

TEST_F(EngineTest, AStatusWriteDoesNotDefeatBackoffWithOrWithoutTheSpecFilter) {
  for (const bool filtered : {false, true}) {
    for (const std::int64_t generation : {0, 1}) {  // Some kinds have none.
      engine = Engine();
      start({.spec_changes_only = filtered});
      observe({.key = "site", .version = "2", .generation = generation});
      const auto pass = take();
      write("2", {.key = "site", .version = "3", .generation = generation});
      finish(pass, {.kind = Ending::Kind::threw});
      observe({.key = "site", .version = "3", .generation = generation});
      EXPECT_EQ(engine.startable(0), 0U) << filtered << generation;
      EXPECT_EQ(engine.expire(time), time + 5ms);
    }
  }
}

TEST_F(EngineTest, AFilteredEventLeavesTheTimerAlone) {
  start({.spec_changes_only = true});
  finish(take(), {.timer = time + 1s});
  observe({"site", "2"});
  EXPECT_THAT(drain(), IsEmpty());
  time += 1s;
  EXPECT_EQ(take().cause.kind, Cause::Kind::timer);
}

TEST_F(EngineTest, TheSpecFilterPassesSpecChangesUnderAPassAndLabelsThatSelect) {
  start({.spec_changes_only = true, .selects_by_labels = true});
  const auto pass = take();
  observe({.key = "site", .version = "2", .generation = 2});
  write("2", {.key = "site", .version = "3", .generation = 2});
  finish(pass);
  EXPECT_THAT(drain(), ElementsAre("site"));
  observe({.key = "site", .version = "4", .labels = {{"a", "b"}}, .generation = 2});
  EXPECT_THAT(drain(), ElementsAre("site"));
}

TEST_F(EngineTest, ADeletedObjectLeavesNothingBehindAndItsChildrenWakeNobody) {
  start();
  observe({.key = "child", .version = "2", .owner = "site"}, children);
  finish(take(), {.kind = Ending::Kind::threw, .timer = time + 1h});
  engine.observe_deletion(sites, absence({"site", "3"}), time);
  engine.observe_deletion(children, absence({"child", "4"}), time);
  engine.trigger(site, time);
  EXPECT_EQ(engine.expire(time), std::nullopt);
  EXPECT_EQ(engine.queue(0).counts().known, 0U);
  EXPECT_EQ(engine.tracker().size(), 0U);
}

TEST_F(EngineTest, ASuccessorStartsAfreshEvenIfOnlyARelistShowsIt) {
  for (const bool under_the_pass : {false, true}) {
    engine = Engine();
    start({.spec_changes_only = true});
    const auto first = take();
    const Ending failure{.kind = Ending::Kind::threw, .timer = time + 1h};
    if (!under_the_pass) finish(first, failure);
    list(sites, {record({"site", "5", "second"})}, "5");
    if (under_the_pass) finish(first, failure);

    const auto second = take();
    EXPECT_EQ(second.record->uid, "second");
    EXPECT_NE(second.memory, first.memory);
    EXPECT_EQ(engine.queue(0).standing("site")->failures, 0U);
    EXPECT_EQ(engine.expire(time), std::nullopt);
  }
}

TEST_F(EngineTest, StartsNothingWhileTheWatchIsBrokenAndWarnsWhileItIsInDoubt) {
  start();
  engine.set_freshness(sites, {.broken = true});
  EXPECT_THAT(drain(), IsEmpty());
  engine.set_freshness(sites, {.broken = false, .stale_until = time + 1s});
  EXPECT_TRUE(take().may_be_stale);
}

TEST_F(EngineTest, ARelistWakesNobodyUnlessTheServerWasRestored) {
  start();
  const auto first = take();
  finish(first);
  list(children, {}, "9");
  list(sites, {record({"site", "1"})}, "9");
  EXPECT_THAT(drain(), IsEmpty());
  list(children, {}, "4");
  EXPECT_NE(take().memory, first.memory);
}

TEST_F(EngineTest, AWideFanOutYieldsToAFreshChange) {
  start();
  for (int i = 2; i < 50; ++i) observe({"reader" + std::to_string(i), std::to_string(i)});
  while (const auto pass = engine.take(0, time)) {
    engine.read(pass->subject, {children, "shared"});
    finish(*pass);
  }
  observe({"shared", "50"}, children);
  EXPECT_EQ(engine.queue(0).counts().backlog, 49U);
  observe({"new", "51"});
  const std::vector<std::string> order = drain();
  EXPECT_EQ(order.size(), 50U);
  EXPECT_THAT((std::vector{order.at(0), order.at(1)}), ::testing::Contains("new"));
}

TEST_F(EngineTest, ADroppedShardFinishesItsPassAndThenWaitsToBeHeldAgain) {
  start();
  const auto pass = take();
  engine.drop(0);
  finish(pass, {.kind = Ending::Kind::again});
  observe({"site", "2"});
  EXPECT_EQ(engine.queue(0).counts().known, 0U);
  engine.hold(0, time);
  EXPECT_THAT(drain(), ElementsAre("site"));
}

// Replicas of different releases must agree.
TEST(ShardOf, NeverChanges) {
  EXPECT_EQ(shard_of({"shop", "web"}, 1), 0U);
  EXPECT_EQ(shard_of({"shop", "web"}, 7), 6U);
  EXPECT_EQ(shard_of({"shop", "web"}, 1000), 624U);
  EXPECT_EQ(shard_of({"", "node-1"}, 16), 10U);
  EXPECT_EQ(shard_of({"kube-system", "coredns"}, 64), 54U);
  EXPECT_EQ(shard_of({"shop", "café"}, 1000), 421U);
}

TEST(ShardOf, SpreadsSimilarNamesEvenly) {
  std::vector<int> sizes(8);
  for (int i = 0; i < 8000; ++i) ++sizes[shard_of({"shop", "web-" + std::to_string(i)}, sizes.size())];
  EXPECT_THAT(sizes, ::testing::Each(::testing::AllOf(::testing::Gt(850), ::testing::Lt(1150))));
}

}  // namespace
}  // namespace skeg::detail
