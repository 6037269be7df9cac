#include "client/requests/retry.hpp"

#include <gtest/gtest.h>

#include "client/requests/rate_limit.hpp"
#include "net/http/liveness.hpp"

namespace skeg::detail {
namespace {

using namespace std::chrono_literals;
using enum Setback::Type;

constexpr Instant start{1000h};

bool retried(bool repeatable, const Setback& setback) {
  return RetryPolicy{4, repeatable, start + 1h}.next(setback, start, 0).has_value();
}

TEST(RetryPolicy, AWriteIsRepeatedOnlyIfItCertainlyHadNoEffect) {
  EXPECT_TRUE(retried(false, {.type = not_sent}));
  EXPECT_FALSE(retried(false, {.type = lost}));
  for (int code = 300; code < 600; ++code) {
    EXPECT_EQ(retried(false, {.type = status, .code = code, .retry_after = 1s}), code == 429) << code;
  }
}

TEST(RetryPolicy, AReadIsRepeatedAfterWhatMayPass) {
  EXPECT_TRUE(retried(true, {.type = lost}));
  EXPECT_FALSE(retried(true, {.type = lasting}));
  for (const int code : {429, 502, 503, 504}) EXPECT_TRUE(retried(true, {.type = status, .code = code})) << code;
  for (const int code : {401, 404, 410, 500}) EXPECT_FALSE(retried(true, {.type = status, .code = code})) << code;
  EXPECT_TRUE(retried(true, {.type = status, .code = 500, .retry_after = 1s}));
}

TEST(RetryPolicy, DelaysDoubleUntilTheRetriesAreSpent) {
  RetryPolicy policy{3, true, start + 1h};
  for (const auto delay : {100ms, 200ms, 400ms}) EXPECT_EQ(policy.next({.type = lost}, start, 0), start + delay);
  EXPECT_FALSE(policy.next({.type = lost}, start, 0));
  EXPECT_FALSE(RetryPolicy(0, true, start + 1h).next({.type = status, .code = 429, .retry_after = 1s}, start, 0));
}

TEST(RetryPolicy, RetryAfterIsNeverCutShortAndIsWaitedOutTenTimes) {
  RetryPolicy policy{1, false, start + 1h};
  const Setback busy{.type = status, .code = 429, .retry_after = 7s};
  for (int i = 0; i < 10; ++i) EXPECT_GE(policy.next(busy, start, i / 10.0).value(), start + 7s);
  EXPECT_FALSE(policy.next(busy, start, 0));
  EXPECT_FALSE(RetryPolicy(4, true, start + 5s).next(busy, start, 0));
}

TEST(RateLimit, AllowsABurstAndThenSpacesRequests) {
  RateLimit limit{4, 2};
  for (const auto turn : {0ms, 0ms, 250ms, 500ms}) EXPECT_EQ(limit.reserve(start, start + 1h), start + turn);
  const Instant later = start + 1min;
  for (const auto turn : {0ms, 0ms, 250ms}) EXPECT_EQ(limit.reserve(later, later + 1h), later + turn);
}

TEST(RateLimit, ATurnPastTheDeadlineIsLeftForOthers) {
  RateLimit limit{1, 1};
  EXPECT_EQ(limit.reserve(start, start), start);
  EXPECT_FALSE(limit.reserve(start, start + 500ms));
  EXPECT_EQ(limit.reserve(start, start + 1h), start + 1s);
}

TEST(Liveness, SilenceBringsAPingAndMoreSilenceDeath) {
  Liveness liveness{{.after = 15s, .timeout = 10s}, start};
  EXPECT_EQ(liveness.check(start + 14s), Liveness::Verdict::fine);
  EXPECT_EQ(liveness.check(start + 15s), Liveness::Verdict::ping);
  liveness.heard(start + 16s);
  EXPECT_EQ(liveness.check(start + 30s), Liveness::Verdict::fine);
  EXPECT_EQ(liveness.check(start + 31s), Liveness::Verdict::ping);
  EXPECT_EQ(liveness.check(start + 40s), Liveness::Verdict::fine);
  EXPECT_EQ(liveness.check(start + 41s), Liveness::Verdict::dead);
}

TEST(Liveness, AConnectionThatNobodyReadGetsANewPing) {
  Liveness liveness{{.after = 15s, .timeout = 10s}, start};
  EXPECT_EQ(liveness.check(start + 15s), Liveness::Verdict::ping);
  liveness.unwatched();
  EXPECT_EQ(liveness.check(start + 1h), Liveness::Verdict::ping);
}

}  // namespace
}  // namespace skeg::detail
