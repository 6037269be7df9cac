#include <gtest/gtest.h>

#include "control/events/reason.hpp"
#include "control/events/series.hpp"

namespace skeg::detail {
namespace {

using namespace std::chrono_literals;
using Result = EventSeries::Result;

class EventSeriesTest : public ::testing::Test {
 protected:
  bool add(const std::string& note = "note") { return series.add({.note = note}, nullptr, time, {}); }

  EventSeries::Write write(Result result = Result::stored) {
    time = std::max(time, series.next_due().value());
    EventSeries::Write taken = series.take();
    series.finish(taken, result, time);
    return taken;
  }

  Instant time{1000h};
  EventSeries series;
};

TEST_F(EventSeriesTest, FoldsRepeatsIntoOneWriteAnInterval) {
  add();
  EXPECT_FALSE(write().exists);
  add();
  EXPECT_EQ(series.next_due(), time);
  EXPECT_TRUE(write().exists);
  for (int i = 0; i < 1000; ++i) add();
  EXPECT_EQ(series.next_due(), time + EventSeries::refresh_interval);
  EXPECT_EQ(write().count, 1002);
  EXPECT_EQ(series.next_due(), std::nullopt);
}

TEST_F(EventSeriesTest, KeepsARepeatThatArrivesDuringAWrite) {
  add();
  const EventSeries::Write first = series.take();
  add();
  series.finish(first, Result::stored, time);
  EXPECT_EQ(write().count, 2);
}

TEST_F(EventSeriesTest, StartsANewSeriesAfterAQuietSpell) {
  add();
  write();
  time += EventSeries::closes_after + 1s;
  add();
  const EventSeries::Write second = write();
  EXPECT_FALSE(second.exists);
  EXPECT_EQ(second.count, 1);
}

TEST_F(EventSeriesTest, CreatesAnEventAgainThatTheServerExpired) {
  add();
  write();
  add();
  write(Result::vanished);
  EXPECT_FALSE(write().exists);
}

TEST_F(EventSeriesTest, RetriesAFewTimesWithGrowingPauses) {
  const Instant start = time;
  add();
  for (unsigned i = 0; i < EventSeries::most_attempts; ++i) write(Result::failed);
  EXPECT_EQ(time - start, 2s + 4s + 8s + 16s);
  EXPECT_EQ(series.next_due(), std::nullopt);
}

TEST_F(EventSeriesTest, DropsNewEventsOnlyWhileItIsFullOfUnwrittenOnes) {
  for (std::size_t i = 0; i < EventSeries::capacity; ++i) ASSERT_TRUE(add(std::to_string(i)));
  EXPECT_FALSE(add("one more"));
  EXPECT_TRUE(add("7"));
  write();
  EXPECT_TRUE(add("one more"));
}

TEST(Reason, IsOneCamelCaseWordWhateverItWasMadeFrom) {
  EXPECT_EQ(as_reason("no such theme"), "NoSuchTheme");
  EXPECT_EQ(as_reason("TLSError2"), "TLSError2");
  EXPECT_EQ(as_reason("404 not-found\n"), "NotFound");
  EXPECT_EQ(as_reason("\xff?!"), "Unknown");
  EXPECT_EQ(as_reason(std::string(5000, 'a')).size(), 128U);
}

}  // namespace
}  // namespace skeg::detail
