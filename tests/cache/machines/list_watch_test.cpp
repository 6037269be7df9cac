#include "cache/list_watch.hpp"

#include <functional>

#include <gtest/gtest.h>

namespace skeg::detail {
namespace {

using namespace std::chrono_literals;
using Action = ListWatch::Action;
using Failure = ListWatch::Failure;
using Verdict = Audit::Verdict;

class ListWatchTest : public ::testing::Test {
 protected:
  /// Waits as long as the machine asks.
  ListWatch::Step next() {
    const ListWatch::Step step = machine.next(time);
    time = std::max(time, step.not_before);
    return step;
  }

  void watch_from_ten() {
    machine.listed("10", time);
    machine.watch_opened(time);
  }

  void fail(Failure failure = Failure::other) { machine.failed(failure, {}, time, 0); }

  /// What follows a watch that lasts this long.
  Action after_watch(std::chrono::nanoseconds life, bool on_time) {
    machine.watch_opened(time);
    time += life;
    machine.watch_closed(time, 0, on_time);
    return next().action;
  }

  bool may_be_stale(const std::string& cursor) const { return machine.freshness().may_be_stale(time, cursor); }

  /// Counts the requests of ten minutes against a server that lists, and ends each watch in the given way.
  int requests_when(const std::function<void()>& end_watch) {
    int requests = 0;
    for (const Instant end = time + 10min; time < end && requests < 10'000; ++requests) {
      const Action action = next().action;
      if (action == Action::list) machine.listed("10", time);
      if (action == Action::verify) machine.verified("10");
      if (action == Action::audit) machine.audited({Verdict::same}, "10", time);
      if (action == Action::watch) end_watch();
    }
    return requests;
  }

  Instant time{1000h};
  ListWatch machine{{.streaming = false}};
};

TEST_F(ListWatchTest, IsBrokenUntilAWatchFollowsTheList) {
  EXPECT_EQ(next().action, Action::list);
  machine.listed("10", time);
  EXPECT_TRUE(machine.freshness().broken);
  EXPECT_EQ(next().action, Action::watch);
  EXPECT_EQ(next().version, "10");
  machine.watch_opened(time);
  EXPECT_FALSE(machine.freshness().broken);
  EXPECT_FALSE(may_be_stale("10"));
}

TEST_F(ListWatchTest, AStreamingListGoesOnAsAWatch) {
  machine = ListWatch({});
  EXPECT_EQ(next().action, Action::stream);
  machine.watch_opened(time);
  EXPECT_TRUE(machine.freshness().broken);
  machine.listed("10", time);
  EXPECT_EQ(machine.action(), Action::watch);
  EXPECT_FALSE(machine.freshness().broken);
}

TEST_F(ListWatchTest, FallsBackForAWhileWhenStreamingIsRefused) {
  machine = ListWatch({});
  next();
  fail(Failure::other);
  EXPECT_EQ(next().action, Action::stream);
  fail(Failure::refused);
  EXPECT_EQ(next().action, Action::list);
  watch_from_ten();
  fail(Failure::history_lost);
  EXPECT_EQ(next().action, Action::list);

  watch_from_ten();
  time += 10min;
  fail(Failure::history_lost);
  EXPECT_EQ(next().action, Action::stream);
}

TEST_F(ListWatchTest, FallsBackWhenAStreamTwiceFailsToOpen) {
  machine = ListWatch({});
  for (int i = 0; i < 2; ++i) {
    EXPECT_EQ(next().action, Action::stream);
    fail();
  }
  EXPECT_EQ(next().action, Action::list);
}

TEST_F(ListWatchTest, ResumesFromTheLastEventAfterCheckingTheServer) {
  watch_from_ten();
  machine.advanced("12");
  fail();
  EXPECT_TRUE(machine.freshness().broken);
  EXPECT_EQ(next().action, Action::audit);
  EXPECT_EQ(next().version, "12");
  machine.audited({Verdict::behind}, "15", time);
  EXPECT_EQ(next().action, Action::watch);
  EXPECT_EQ(next().version, "12");
}

TEST_F(ListWatchTest, DoubtsAResumedWatchUntilItCatchesUpOrTimePasses) {
  watch_from_ten();
  fail();
  machine.audited({Verdict::behind}, "15", time);
  machine.watch_opened(time);
  EXPECT_FALSE(machine.freshness().broken);
  EXPECT_TRUE(may_be_stale("14"));
  EXPECT_FALSE(may_be_stale("15"));
  time += 30s;
  EXPECT_FALSE(may_be_stale("14"));
}

TEST_F(ListWatchTest, ListsAgainWhenTheServerIsBehindTheCursorEvenAfterACleanClose) {
  watch_from_ten();
  time += 5min;
  machine.watch_closed(time, 0);
  EXPECT_FALSE(machine.freshness().broken);
  EXPECT_TRUE(may_be_stale("10"));
  EXPECT_EQ(next().action, Action::verify);
  machine.verified("9");
  EXPECT_EQ(next().action, Action::list);
}

TEST_F(ListWatchTest, WatchesFromTheAuditsListIfTheCacheEqualsIt) {
  watch_from_ten();
  fail();
  machine.audited({Verdict::same}, "15", time);
  EXPECT_EQ(next().action, Action::watch);
  EXPECT_EQ(next().version, "15");
}

TEST_F(ListWatchTest, ListsAgainWhenAnAuditFindsTheCacheWrong) {
  watch_from_ten();
  fail();
  machine.audited({Verdict::wrong}, "15", time);
  EXPECT_EQ(next().action, Action::list);
}

TEST_F(ListWatchTest, AuditsAfterEveryFailureHoweverRecentTheLastAudit) {
  watch_from_ten();
  fail();
  machine.audited({Verdict::same}, "10", time);
  EXPECT_EQ(after_watch(5s, true), Action::verify);
  for (int i = 0; i < 2; ++i) {
    fail();
    EXPECT_EQ(next().action, Action::audit);
  }
}

TEST_F(ListWatchTest, OwesAnAuditForAnEarlyCloseAndPaysOnceInFiveMinutes) {
  watch_from_ten();
  EXPECT_EQ(after_watch(1min, false), Action::audit);
  machine.audited({Verdict::same}, "10", time);
  EXPECT_EQ(after_watch(1min, false), Action::verify);
  machine.verified("10");
  EXPECT_EQ(after_watch(5min, true), Action::audit);
  machine.audited({Verdict::same}, "10", time);
  EXPECT_EQ(after_watch(6min, true), Action::verify);
}

TEST_F(ListWatchTest, AListSettlesAnAuditThatWasOwed) {
  watch_from_ten();
  EXPECT_EQ(after_watch(1min, false), Action::audit);
  machine.relist();
  machine.listed("10", time);
  EXPECT_EQ(after_watch(6min, true), Action::verify);
}

TEST_F(ListWatchTest, ListsAgainNowAndThen) {
  watch_from_ten();
  time += 10h;
  machine.watch_closed(time, 0);
  EXPECT_EQ(next().action, Action::list);
}

TEST_F(ListWatchTest, BacksOffFromAServerThatRefusesWatches) {
  EXPECT_LT(requests_when([&] { fail(); }), 60);
  EXPECT_LT(requests_when([&] { fail(Failure::history_lost); }), 60);
}

TEST_F(ListWatchTest, BacksOffFromAServerThatAcceptsAndClosesAtOnce) {
  const auto close = [&] {
    machine.watch_opened(time);
    machine.watch_closed(time, 0);
  };
  EXPECT_LT(requests_when(close), 60);
}

TEST_F(ListWatchTest, ReopensAWatchThatDeliversAndClosesOnceASecondAtMost) {
  const auto close = [&] {
    machine.watch_opened(time);
    machine.advanced("10");
    machine.watch_closed(time, 0);
  };
  EXPECT_LE(requests_when(close), 2 * 600 + 2);
}

TEST_F(ListWatchTest, CapsItsDelayAndResetsItOnlyAfterASpellOfHealth) {
  for (int i = 0; i < 10'000; ++i) {
    next();
    fail();
  }
  EXPECT_EQ(machine.next(time).not_before, time + 30s);
  next();
  watch_from_ten();
  time += 5s;
  machine.failed(Failure::other, {}, time, 1);
  EXPECT_EQ(machine.next(time).not_before, time + 22500ms);
  time += 3min;
  fail();
  EXPECT_EQ(machine.next(time).not_before, time);
}

TEST_F(ListWatchTest, HonoursRetryAfterWithinReason) {
  machine.failed(Failure::other, 45s, time, 0);
  EXPECT_EQ(machine.next(time).not_before, time + 45s);
  machine.failed(Failure::other, std::chrono::nanoseconds::max(), time, 0);
  EXPECT_EQ(machine.next(time).not_before, time + 5min);
}

}  // namespace
}  // namespace skeg::detail
