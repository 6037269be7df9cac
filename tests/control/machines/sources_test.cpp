#include "control/engine/sources.hpp"

#include <gmock/gmock.h>

#include "engine_fixture.hpp"

namespace skeg::detail {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::Pair;

/// Sites have a source in each of two namespaces, and themes have one for all, which is still loading. Of the two
/// sites, only `shop` waits for a pass.
class SourcesTest : public EngineFixture {
 protected:
  SourcesTest() {
    engine.add_controller({.primary = east.cache, .on_gone = [this](const Key& key) { gone.push_back(key.name); }});
    engine.hold(0, time);
    for (const SourceId& source : {east, west, themes}) engine.open(source, time);
    list(west, {test::record({blog.key, "1"})}, "2");
    drain();
    list_shop();
  }

  void list_shop() { list(east, {test::record({shop.key, "2"})}, "2"); }
  void list_theme() { list(themes, {test::record({theme.key, "1"})}, "2"); }
  void fail(const SourceId& source, Trouble trouble = Trouble::failure) {
    engine.set_health(source, {}, trouble, time);
  }
  Standing standing(const SourceId& source) const { return engine.sources().at(source).standing(); }
  Standing read_themes_standing() { return engine.read_standing(shop, themes.cache, "east"); }

  const SourceId east{0, "east"};
  const SourceId west{0, "west"};
  const SourceId themes{1};
  const Subject shop{0, {"east", "shop"}};
  const Subject blog{0, {"west", "blog"}};
  const Location theme{1, {"east", "dark"}};
  const Ending held_up{.kind = Ending::Kind::held_up};
  std::vector<std::string> gone;
};

TEST_F(SourcesTest, ABrokenSourceParksOnlyItsOwnObjects) {
  fail(east);
  engine.trigger(blog, time);
  EXPECT_THAT(drain(), ElementsAre("blog"));
  EXPECT_FALSE(engine.has_startable());
  EXPECT_FALSE(engine.take_now(shop, time));
  EXPECT_EQ(engine.queue(0).counts().parked, 1U);
  list_shop();
  EXPECT_THAT(drain(), ElementsAre("shop"));
}

TEST_F(SourcesTest, CanWorkUntilEverySourceOfItsOwnKindIsBroken) {
  fail(east);
  EXPECT_TRUE(engine.can_work());
  fail(west);
  EXPECT_FALSE(engine.can_work());
  for (const SourceId& source : {east, west}) engine.close(source, time);
  EXPECT_TRUE(engine.can_work()) << "with no namespace there is no work to fail at";
}

TEST_F(SourcesTest, CanWorkWhileAListIsOnlySlow) {
  fail(east);
  engine.await_list(west, 1000, time);
  EXPECT_TRUE(engine.can_work());
}

TEST_F(SourcesTest, ARestoreOfAnotherClusterWakesOnlyItsReaders) {
  drain();
  for (const auto& [version, is_home] : {std::pair{"9", true}, {"8", false}}) {
    engine.begin_list(themes);
    engine.end_list(themes, {}, version, time, is_home);
  }
  EXPECT_THAT(drain(), IsEmpty());
  engine.begin_list(themes);
  engine.end_list(themes, {}, "7", time);
  EXPECT_THAT(drain(), ::testing::SizeIs(2));
}

TEST_F(SourcesTest, AListedSourceStaysReadableWhileItIsBroken) {
  fail(themes);
  EXPECT_EQ(standing(themes), Standing::failing);
  list_theme();
  fail(themes);
  EXPECT_EQ(standing(themes), Standing::ready);
}

TEST_F(SourcesTest, AHeldUpPassIsWokenByItsSourceAndNotRetried) {
  const auto pass = take();
  EXPECT_EQ(read_themes_standing(), Standing::loading);
  finish(pass, held_up);
  EXPECT_EQ(engine.expire(time), std::nullopt);
  EXPECT_THAT(drain(), IsEmpty());
  list(themes, {}, "2");
  const Cause cause = take().cause;
  EXPECT_EQ(cause.kind, Cause::Kind::dependency);
  EXPECT_EQ(cause.cache, themes.cache);
}

TEST_F(SourcesTest, AnotherFailureOfAFailingSourceWakesNobody) {
  fail(themes);
  const auto pass = take();
  read_themes_standing();
  finish(pass, held_up);
  fail(themes);
  EXPECT_THAT(drain(), IsEmpty());
}

TEST_F(SourcesTest, AStandingThatWentAndCameBackUnderAPassIsAChange) {
  list_theme();
  const auto pass = take();
  EXPECT_EQ(read_themes_standing(), Standing::ready);
  engine.await_list(themes, 1, time);
  EXPECT_EQ(read_themes_standing(), Standing::loading);
  list_theme();
  finish(pass, held_up);
  EXPECT_THAT(drain(), ElementsAre("shop"));
}

TEST_F(SourcesTest, ANamespaceThatOpensWakesThoseWhoMissedIt) {
  const auto pass = take();
  EXPECT_EQ(engine.read_standing(shop, 0, "north"), Standing::unwatched);
  finish(pass);
  engine.open({0, "south"}, time);
  EXPECT_THAT(drain(), IsEmpty());
  engine.open({0, "north"}, time);
  EXPECT_THAT(drain(), ElementsAre("shop"));
}

TEST_F(SourcesTest, AClosedSourceLeavesNothingOfItsObjects) {
  finish(take(), {.kind = Ending::Kind::again, .timer = time + 1h});
  fail(east);
  EXPECT_THAT(drain(), IsEmpty());
  for (const SourceId& source : {east, west}) engine.close(source, time);
  EXPECT_THAT(gone, ElementsAre("shop", "blog"));
  EXPECT_EQ(engine.queue(0).counts().known, 0U);
  EXPECT_EQ(engine.queue(0).counts().parked, 0U);
  EXPECT_EQ(engine.expire(time), std::nullopt);
  EXPECT_EQ(engine.tracker().size(), 0U);
}

TEST_F(SourcesTest, ASearchSpansNamespacesAndHearsOfOneThatCloses) {
  const auto pass = take();
  EXPECT_EQ(engine.search(shop, 0, Filter::by_labels("west", {})).size(), 1U);
  EXPECT_EQ(engine.search(shop, 0, {}).size(), 2U);
  finish(pass);
  engine.close(west, time);
  EXPECT_THAT(drain(), ElementsAre("shop"));
}

TEST_F(SourcesTest, AnObjectThatWentAndCameBackUnderAPassIsAChange) {
  const auto pass = take();
  engine.search(shop, 0, {});
  engine.close(west, time);
  EXPECT_EQ(engine.search(shop, 0, {}).size(), 1U);
  engine.open(west, time);
  list(west, {test::record({blog.key, "1"})}, "2");
  finish(pass);
  EXPECT_THAT(drain(), ::testing::Contains("shop"));
}

TEST_F(SourcesTest, APassRunsAgainIfItsOwnSourceReopenedUnderIt) {
  const auto pass = take();
  engine.close(east, time);
  engine.open(east, time);
  list_shop();
  finish(pass);
  EXPECT_THAT(drain(), ElementsAre("shop"));
}

TEST_F(SourcesTest, AKindThatIsNotServedHasNoObjectsAndNeedsAListToReturn) {
  list_theme();
  const auto pass = take();
  EXPECT_NE(engine.read(shop, theme), nullptr);
  finish(pass);
  fail(themes, Trouble::kind_missing);
  EXPECT_EQ(standing(themes), Standing::unserved);
  EXPECT_EQ(engine.sources().find_record(theme.cache, theme.key), nullptr);
  EXPECT_THAT(drain(), ElementsAre("shop"));

  fail(themes);
  EXPECT_EQ(standing(themes), Standing::failing);
  fail(themes, Trouble::kind_missing);
  engine.begin_list(themes);
  engine.end_list(themes, {}, "3", time);
  EXPECT_EQ(standing(themes), Standing::ready);
}

TEST_F(SourcesTest, ACatchUpIsNotEndedByAListThatWasUnderWay) {
  engine.begin_list(east);
  engine.await_list(east, 2, time);
  engine.end_list(east, {test::record({shop.key, "2"})}, "2", time);
  EXPECT_THAT(drain(), IsEmpty());
  list_shop();
  EXPECT_THAT(drain(), ElementsAre("shop"));
}

TEST_F(SourcesTest, AnAbandonedCacheWakesEvenThoseWhoFoundNothingInIt) {
  list(themes, {}, "2");
  const auto pass = take();
  engine.read(shop, theme);
  finish(pass);
  engine.close(themes, time);
  EXPECT_FALSE(engine.has_startable());
  engine.abandon(themes.cache, time);
  EXPECT_THAT(drain(), ElementsAre("shop"));
}

TEST_F(SourcesTest, APartialPassKeepsEarlierReadsInUseButNotEarlierStandings) {
  list_theme();
  const auto pass = take();
  read_themes_standing();
  engine.read(shop, theme);
  finish(pass, {.kind = Ending::Kind::again});
  EXPECT_THAT(engine.tracker().caches_in_use(), ElementsAre(Pair(themes.cache, true)));
  finish(take(), held_up);
  EXPECT_THAT(engine.tracker().caches_in_use(), ElementsAre(Pair(themes.cache, false)));
  engine.trigger(shop, time);
  drain();
  EXPECT_THAT(engine.tracker().caches_in_use(), IsEmpty());
}

TEST_F(SourcesTest, AReplyFromANamespaceThatIsNotWatchedIsDropped) {
  engine.learn({{0, test::observation({{"north", "wiki"}, "3"})}}, std::nullopt, time);
  EXPECT_THAT(drain(), ElementsAre("shop"));
}

}  // namespace
}  // namespace skeg::detail
