#include "support/log_repeats.hpp"

#include <gmock/gmock.h>

namespace skeg::detail {
namespace {

using namespace std::chrono_literals;

class Repeats : public ::testing::Test {
 protected:
  /// How many of so many equal lines are shown.
  int shown(int times, const std::string& message, const LogFields& fields = {}, LogLevel level = LogLevel::error) {
    int count = 0;
    for (int i = 0; i < times; ++i) count += repeats.admit({level, message, fields}, start) ? 1 : 0;
    return count;
  }

  const Instant start = Instant{} + 1h;
  LogRepeats repeats;
};

TEST_F(Repeats, AreCountedAcrossPassesAndOtherLines) {
  for (int pass = 0; pass < 10; ++pass) {
    EXPECT_EQ(shown(1, "no disk", {{"object", "a"}, {"pass", std::to_string(pass)}}), pass < 3 ? 1 : 0);
    EXPECT_EQ(shown(1, "other " + std::to_string(pass)), 1);
  }
  const auto summaries = repeats.end_period();
  ASSERT_EQ(summaries.size(), 1U);
  EXPECT_EQ(summaries[0].level, LogLevel::error);
  EXPECT_EQ(summaries[0].message, "repeated 7 more times: no disk");
  EXPECT_EQ(summaries[0].fields, (LogFields{{"object", "a"}}));
}

TEST_F(Repeats, OfAnotherObjectOrLevelAreNotTheSameLine) {
  EXPECT_EQ(shown(5, "no disk", {{"object", "a"}}), 3);
  EXPECT_EQ(shown(5, "no disk", {{"object", "b"}}), 3);
  EXPECT_EQ(shown(5, "no disk", {{"object", "b"}}, LogLevel::info), 3);
}

TEST_F(Repeats, OfDebugLinesAreAllShown) { EXPECT_EQ(shown(5, "starting", {}, LogLevel::debug), 5); }

TEST_F(Repeats, AreShownAgainInTheNextPeriod) {
  EXPECT_FALSE(repeats.is_period_over(start));
  shown(4, "no disk");
  EXPECT_FALSE(repeats.is_period_over(start + 59s));
  EXPECT_TRUE(repeats.is_period_over(start + 60s));
  EXPECT_EQ(repeats.end_period().at(0).message, "repeated 1 more time: no disk");
  EXPECT_EQ(shown(3, "no disk"), 3);
  EXPECT_TRUE(repeats.end_period().empty());
}

TEST_F(Repeats, OfManyLongLinesTakeBoundedMemory) {
  for (std::size_t line = 0; line < LogRepeats::most_lines; ++line) {
    ASSERT_FALSE(repeats.is_period_over(start));
    shown(4, std::to_string(line) + std::string(8000, 'x'));
  }
  EXPECT_TRUE(repeats.is_period_over(start));
  const auto summaries = repeats.end_period();
  EXPECT_EQ(summaries.size(), LogRepeats::most_lines);
  for (const auto& summary : summaries) ASSERT_LT(summary.message.size(), 300U);
}

}  // namespace
}  // namespace skeg::detail
