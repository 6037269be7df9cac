#include "net/http/checkup.hpp"

#include <gtest/gtest.h>

namespace skeg::detail {
namespace {

using namespace std::chrono_literals;

constexpr Instant start{1000h};
constexpr PingTimes times{.after = 15s, .timeout = 10s};

TEST(Checkup, AsksOnlyWhileARequestWaitsOrThereIsADoubt) {
  Checkup checkup{times};
  EXPECT_EQ(checkup.due(std::nullopt), Instant::max());
  EXPECT_EQ(checkup.due(start), start + 15s);
  checkup.asked(start + 15s);
  EXPECT_EQ(checkup.due(start), start + 25s);
  EXPECT_FALSE(checkup.answered(true, start + 16s));
  EXPECT_EQ(checkup.due(start), start + 31s);
  checkup.doubt();
  EXPECT_EQ(checkup.due(std::nullopt), start + 21s);
}

TEST(Checkup, GivesUpAfterTwoBadAnswersInARow) {
  Checkup checkup{times};
  EXPECT_FALSE(checkup.answered(false, start));
  EXPECT_EQ(checkup.due(std::nullopt), start + 5s);
  EXPECT_FALSE(checkup.answered(true, start));
  EXPECT_FALSE(checkup.answered(false, start));
  EXPECT_TRUE(checkup.answered(false, start));
}

}  // namespace
}  // namespace skeg::detail
