#include "cache/store.hpp"

#include <gmock/gmock.h>

#include "support/records.hpp"

namespace skeg::detail {
namespace {

using test::absence;
using test::observation;
using test::record;
using ::testing::ElementsAre;
using ::testing::IsEmpty;

class StoreTest : public ::testing::Test {
 protected:
  Store::Listed list(std::vector<RecordPtr> records, const std::string& version) {
    store.begin_list();
    sort_by_key(records);
    return store.end_list(std::move(records), version);
  }

  std::string version_of(const Key& key) const {
    const RecordPtr found = store.find(key);
    return found ? found->version : "absent";
  }

  std::vector<std::string> select(const Filter& filter) {
    std::vector<std::string> keys;
    for (const RecordPtr& found : store.select(filter)) keys.push_back(found->key.str());
    return keys;
  }

  Store store;
};

TEST_F(StoreTest, ShowsAReplyUntilTheWatchReachesIt) {
  list({record({"a", "1"})}, "1");
  EXPECT_TRUE(store.learn(observation({"a", "3"})));
  EXPECT_FALSE(store.observe(observation({"a", "2"})));
  EXPECT_EQ(version_of("a"), "3");
  EXPECT_FALSE(store.observe(observation({"a", "3"}))) << "the event of a known write is no news";
  EXPECT_EQ(store.overlay_size(), 0U);
  EXPECT_TRUE(store.observe(observation({"a", "4"})));
}

TEST_F(StoreTest, IgnoresAReplyThatIsOlderThanAnother) {
  store.learn(observation({"a", "5"}));
  EXPECT_FALSE(store.learn(observation({"a", "4"})));
  EXPECT_EQ(version_of("a"), "5");
}

TEST_F(StoreTest, ALateReplyDoesNotBringBackWhatSomeoneDeleted) {
  store.observe(observation({"a", "2"}));
  store.observe_deletion(absence({"a", "3"}));
  EXPECT_FALSE(store.learn(observation({"a", "2"})));
  EXPECT_EQ(version_of("a"), "absent");
  EXPECT_EQ(store.overlay_size(), 0U);
}

TEST_F(StoreTest, ALateReplyWithAnUnorderedVersionDoesNotHideLaterEvents) {
  store.observe(observation({"a", "ours"}));
  store.observe(observation({"a", "theirs"}));
  store.learn(observation({"a", "ours"}));
  EXPECT_EQ(version_of("a"), "theirs");
  store.observe(observation({"a", "latest"}));
  EXPECT_EQ(version_of("a"), "latest");
}

TEST_F(StoreTest, ATombstoneHidesItsObjectButNotASuccessor) {
  list({record({"a", "1"})}, "1");
  EXPECT_TRUE(store.mark_deleted("a", "a"));
  EXPECT_FALSE(store.observe(observation({"a", "2"})));
  EXPECT_FALSE(store.observe_deletion(absence({"a", "3"})));
  EXPECT_EQ(store.overlay_size(), 0U);
  EXPECT_TRUE(store.observe(observation({"a", "4", "second"})));
  EXPECT_FALSE(store.mark_deleted("a", "a"));
  EXPECT_EQ(version_of("a"), "4");
  EXPECT_EQ(store.overlay_size(), 0U);
}

TEST_F(StoreTest, ADeletedObjectStaysHiddenWhileTheWatchReplaysItsReturnToTheSelector) {
  list({record({"a", "1"}), record({"b", "1"})}, "1");
  store.mark_deleted("a", "a");
  store.observe_deletion(absence({"a", "2"}));
  store.observe_deletion(absence({"b", "3"}));
  store.mark_deleted("b", "b");
  EXPECT_FALSE(store.observe(observation({"a", "4"})));
  EXPECT_FALSE(store.observe(observation({"b", "5"})));
}

TEST_F(StoreTest, AReplyAboutADeletedObjectStillHidesItsPredecessor) {
  store.mark_deleted("a", "second");
  store.learn(observation({"a", "5", "second"}));
  EXPECT_FALSE(store.observe(observation({"a", "2", "first"})));
  EXPECT_EQ(version_of("a"), "absent");
}

TEST_F(StoreTest, HoldsABoundedNumberOfReportedTombstones) {
  for (int i = 1; i <= 1000; ++i) {
    const std::string name = std::to_string(i);
    store.mark_deleted(name, name);
    store.observe_deletion(absence({name, name}));
  }
  EXPECT_EQ(store.overlay_size(), 0U);
  EXPECT_TRUE(store.observe(observation({"1", "2000"})));
}

TEST_F(StoreTest, HoldsABoundedNumberOfTombstonesThatItsSelectorNeverReports) {
  for (int i = 1; i <= 5000; ++i) store.mark_deleted(std::to_string(i), std::to_string(i));
  EXPECT_LE(store.overlay_size(), 1024U);
  EXPECT_FALSE(store.observe(observation({"5000", "1"})));
}

TEST_F(StoreTest, AnIndexTakesInWhatChangedWhileItWasBuilt) {
  const auto owned = [](const char* name, const char* version, const char* owner) {
    return test::Sample{.key = name, .version = version, .owner = owner};
  };
  list({record(owned("gone", "1", "x")), record(owned("kept", "2", "x")), record(owned("moved", "3", "x"))}, "3");
  Store::IndexDraft draft = store.draft_index(Filter::by_owner("x"));
  store.observe_deletion(absence(owned("gone", "4", "x")));
  store.observe(observation(owned("moved", "5", "y")));
  store.observe(observation(owned("new", "6", "x")));
  draft.build();
  store.adopt(draft);
  EXPECT_FALSE(store.wants_index(Filter::by_owner("x")));
  EXPECT_THAT(select(Filter::by_owner("x")), ElementsAre("kept", "new"));
  EXPECT_THAT(select(Filter::by_owner("y")), ElementsAre("moved"));
}

TEST_F(StoreTest, RetiresRepliesThatGetNoEventOfTheirOwn) {
  for (int i = 1; i <= 1000; ++i) {
    store.learn(absence({"outside" + std::to_string(i), std::to_string(2 * i)}));
    store.observe(observation({"inside", std::to_string(2 * i + 1)}));
  }
  EXPECT_LT(store.overlay_size(), 100U);
  store.observe_bookmark("3000");
  EXPECT_EQ(store.overlay_size(), 0U);
}

TEST_F(StoreTest, ARelistReportsJustWhatChanged) {
  list({record({"gone", "1"}), record({"same", "2"}), record({"edited", "3"}), record({"again", "4"})}, "4");
  const auto listed = list({record({"same", "2"}), record({"edited", "5"}), record({"again", "6", "second"})}, "7");
  std::vector<std::string> names;
  for (const Delta& change : listed.changes) names.push_back(change.key().name + (change.after ? "" : " deleted"));
  EXPECT_THAT(names, ::testing::UnorderedElementsAre("gone deleted", "edited", "again"));
  EXPECT_FALSE(listed.rewound);
}

TEST_F(StoreTest, RepliesDuringAListOutliveItButNotTheNext) {
  list({record({"deleted", "1"})}, "1");
  store.begin_list();
  store.learn(observation({"created", "5"}));
  store.mark_deleted("deleted", "deleted");
  EXPECT_THAT(store.end_list({record({"deleted", "1"})}, "4").changes, IsEmpty());
  EXPECT_THAT(select({}), ElementsAre("created"));

  list({}, "9");
  EXPECT_EQ(store.size(), 0U);
  EXPECT_EQ(store.overlay_size(), 0U);
}

TEST_F(StoreTest, AListFromARestoredServerWinsOverAllThatWasKnown) {
  list({record({.key = "reused", .version = "3", .content_hash = 1}), record({"back", "2"})}, "8");
  store.learn(observation({"lost", "9"}));
  store.mark_deleted("back", "back");
  const auto listed = list({record({.key = "reused", .version = "3", .content_hash = 2}), record({"back", "2"})}, "4");
  EXPECT_TRUE(listed.rewound);
  EXPECT_EQ(listed.changes.size(), 3U);
  EXPECT_THAT(select({}), ElementsAre("back", "reused"));
}

TEST_F(StoreTest, AListBringsBackARestoredObjectThatAReplyShowedFirst) {
  store.mark_deleted("a", "a");
  store.begin_list();
  store.learn(observation({"a", "5"}));
  store.end_list({record({"a", "2"})}, "4");
  EXPECT_EQ(version_of("a"), "2");
}

TEST_F(StoreTest, IndexesFollowLabelsOwnersAndNamespaces) {
  list({record({.key = {"shop", "b"}, .version = "1", .labels = {{"app", "web"}}, .owner = "boss"}),
        record({.key = {"shop", "a"}, .version = "2", .labels = {{"app", "web"}, {"old", "yes"}}}),
        record({.key = {"shop2", "c"}, .version = "3", .labels = {{"app", "web"}}})},
       "3");
  EXPECT_THAT(select(Filter::by_labels("shop", "app=web")), ElementsAre("shop/a", "shop/b"));
  EXPECT_THAT(select(Filter::by_labels("", "app=web,!old")), ElementsAre("shop/b", "shop2/c"));
  EXPECT_THAT(select(Filter::by_owner("boss")), ElementsAre("shop/b"));

  store.observe(observation({.key = {"shop", "b"}, .version = "4", .labels = {{"app", "db"}}}));
  store.mark_deleted({"shop2", "c"}, "c");
  EXPECT_THAT(select(Filter::by_labels("", "app=web")), ElementsAre("shop/a"));
  EXPECT_THAT(select(Filter::by_labels("", "app=db")), ElementsAre("shop/b"));
  EXPECT_THAT(select(Filter::by_owner("boss")), IsEmpty());
}

TEST_F(StoreTest, SelectorsWithEverNewKeysWorkWithoutAnIndexEach) {
  Labels labels;
  for (int i = 0; i < 500; ++i) labels["key" + std::to_string(i)] = "x";
  const RecordPtr labelled = record({.key = "a", .version = "1", .labels = labels, .owner = "boss"});
  list({labelled, record({"b", "2"})}, "2");
  for (const auto& label : labels) ASSERT_THAT(select(Filter::by_labels("", {label})), ElementsAre("a"));
  EXPECT_THAT(select(Filter::by_owner("boss")), ElementsAre("a"));
  EXPECT_LT(labelled.use_count(), 50) << "each index holds the record once";
}

}  // namespace
}  // namespace skeg::detail
