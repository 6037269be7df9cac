#include "control/engine/tracker.hpp"

#include <gmock/gmock.h>

#include "support/records.hpp"

namespace skeg::detail {
namespace {

using test::record;

const Subject reader{0, "reader"};
const Location theme{0, "theme"};

RecordPtr web(const std::string& version, const Key& key = theme.key) {
  return record({.key = key, .version = version, .labels = {{"app", "web"}}});
}

class TrackerTest : public ::testing::Test {
 protected:
  TrackerTest() { tracker.begin(reader); }

  /// Whether the pass must run again, given the version that the store shows at its end.
  bool ends_stale(const std::string& version, bool threw = false) {
    return tracker.end(reader, threw, [&](const Location&) { return version; }).has_value();
  }

  bool wakes(const Delta& change, CacheId cache = 0) {
    return tracker.changed(cache, change).subjects.contains(reader);
  }

  Tracker tracker;
};

TEST_F(TrackerTest, AReadOfAnAbsentKeyCounts) {
  tracker.read(reader, theme, "");
  EXPECT_FALSE(ends_stale(""));
  EXPECT_FALSE(wakes({.after = web("1", "other")}));
  EXPECT_FALSE(wakes({.after = web("1")}, 1));
  EXPECT_TRUE(wakes({.after = web("1")}));
}

TEST_F(TrackerTest, ASearchHearsOfObjectsThatEnterOrLeaveIt) {
  tracker.searched(reader, 0, Filter::by_labels("shop", "app=web"));
  ends_stale("");
  const RecordPtr outside = record({{"shop", "a"}, "1"});
  const RecordPtr inside = web("2", {"shop", "a"});
  EXPECT_TRUE(wakes({outside, inside}));
  EXPECT_TRUE(wakes({inside, outside}));
  EXPECT_FALSE(wakes({.after = outside}));
  EXPECT_FALSE(wakes({.after = web("3", {"elsewhere", "a"})}));
}

TEST_F(TrackerTest, AChangeUnderARunningPassWaitsForItsEndEvenIfItReadsAgain) {
  tracker.read(reader, theme, "1");
  EXPECT_FALSE(wakes({web("1"), web("2")}));
  tracker.read(reader, theme, "2");
  EXPECT_TRUE(ends_stale("2"));
}

TEST_F(TrackerTest, OwnConditionalWritesAreNoChangeEvenIfTheEventComesFirst) {
  tracker.searched(reader, 0, {});
  wakes({web("1"), web("2")});
  tracker.wrote(reader, theme, "1", "2");
  tracker.wrote(reader, theme, "2", "3");
  EXPECT_FALSE(ends_stale("3"));
}

TEST_F(TrackerTest, AReplyThatFoldsInSomeoneElsesChangeHidesNothing) {
  tracker.read(reader, theme, "1");
  tracker.wrote(reader, theme, "2", "3");
  EXPECT_TRUE(ends_stale("3"));
}

TEST_F(TrackerTest, AnObjectThatCameAndWentUnderAPassIsAChange) {
  tracker.read(reader, theme, "");
  wakes({.after = web("1")});
  tracker.read(reader, theme, "1");
  wakes({.before = web("1")});
  EXPECT_TRUE(ends_stale(""));
}

TEST_F(TrackerTest, ReadsAreMergedOnAThrowAndReplacedOnReturn) {
  tracker.read(reader, theme, "");
  ends_stale("");
  tracker.begin(reader);
  tracker.searched(reader, 1, {});
  ends_stale("", true);
  EXPECT_TRUE(wakes({.after = web("1")}));
  EXPECT_TRUE(wakes({.after = web("1")}, 1));
  EXPECT_THAT(tracker.dependencies(reader).keys, ::testing::ElementsAre(theme));

  tracker.begin(reader);
  ends_stale("");
  EXPECT_FALSE(wakes({.after = web("1")}));
  EXPECT_FALSE(wakes({.after = web("1")}, 1));
}

TEST_F(TrackerTest, ForgettingASubjectFreesAllThatOnlyItUsed) {
  tracker.read(reader, theme, "");
  tracker.searched(reader, 0, Filter::by_labels("", "app=web"));
  tracker.searched(reader, 0, Filter::by_labels("", "app=db"));
  ends_stale("");
  tracker.forget(reader);
  EXPECT_EQ(tracker.size(), 0U);
}

TEST(Tracker, FiftyThousandPassesShareOneSearchAndABurstOfChangesNamesEachOnce) {
  constexpr std::size_t count = 50'000;
  Tracker tracker;
  const Filter filter = Filter::by_labels("", "app=web");
  const auto run = [&](std::size_t i) {
    const Subject subject{0, std::to_string(i)};
    tracker.begin(subject);
    tracker.searched(subject, 0, filter);
    tracker.end(subject, false, nullptr);
  };
  for (std::size_t i = 0; i < count; ++i) run(i);
  EXPECT_EQ(tracker.size(), count + 2);

  const Delta change{.after = web("1")};
  ASSERT_EQ(tracker.changed(0, change).subjects.size(), count);
  for (std::size_t i = 0; i < 1000; ++i) {
    run(i);
    const Tracker::Concerned concerned = tracker.changed(0, change);
    ASSERT_EQ(concerned.subjects.size(), 1U);
    ASSERT_TRUE(concerned.wide);
  }
}

}  // namespace
}  // namespace skeg::detail
