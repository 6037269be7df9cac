#include "client/election/lease_machine.hpp"

#include <algorithm>
#include <random>
#include <utility>
#include <vector>

#include <gtest/gtest.h>

#include <skeg/model/error.hpp>

namespace skeg::detail {
namespace {

using namespace std::chrono_literals;
constexpr Instant start{1h};
const MicroTime noon = std::chrono::sys_seconds{1'700'000'000s};
const MicroTime later = std::chrono::sys_seconds{1'700'000'100s};
const LeaseRecord theirs{.holder = "them", .duration_seconds = 30, .acquired = noon, .renewed = noon, .transitions = 4};

LeaseMachine leader() {
  LeaseMachine machine{{.identity = "us"}};
  machine.observed(std::nullopt, start);
  machine.claimed(machine.claim(start, noon).value(), start);
  return machine;
}

LeaseMachine standby(const LeaseRecord& record = theirs) {
  LeaseMachine machine{{.identity = "us"}};
  machine.observed(record, start);
  return machine;
}

TEST(LeaseMachine, ClaimsNothingBeforeItHasLooked) {
  EXPECT_FALSE(LeaseMachine{{.identity = "us"}}.claim(start, noon));
}

TEST(LeaseMachine, ARenewalKeepsTheAcquireTimeAndTheTransitions) {
  EXPECT_EQ(leader().claim(start + 2s, later), (LeaseRecord{"us", 15, noon, later, 0}));
}

TEST(LeaseMachine, ARenewalChangesTheRecordEvenIfTheTimeOfDayStandsStill) {
  EXPECT_NE(leader().claim(start + 2s, noon).value().renewed, noon);
}

TEST(LeaseMachine, HoldsForTheRenewDeadlineFromWhenTheClaimWasSent) { EXPECT_EQ(leader().held_until(), start + 10s); }

TEST(LeaseMachine, WaitsOutTheHoldersOwnDurationWhateverItsTimesSay) {
  auto machine = standby();
  machine.observed(theirs, start + 20s);
  EXPECT_FALSE(machine.claim(start + 30s - 1ns, later));
  EXPECT_EQ(machine.claim(start + 30s, later), (LeaseRecord{"us", 15, later, later, 5}));
}

TEST(LeaseMachine, EachChangeStartsTheWaitAgain) {
  auto machine = standby();
  auto renewed = theirs;
  renewed.renewed = later;
  machine.observed(renewed, start + 20s);
  EXPECT_FALSE(machine.claim(start + 49s, later));
  EXPECT_TRUE(machine.claim(start + 50s, later));
}

TEST(LeaseMachine, UsesItsOwnDurationWhereTheRecordHasNone) {
  EXPECT_FALSE(standby({.holder = "them"}).claim(start + 14s, noon));
  EXPECT_TRUE(standby({.holder = "them"}).claim(start + 15s, noon));
}

TEST(LeaseMachine, TakesAReleasedLeaseAtOnce) { EXPECT_TRUE(standby({.duration_seconds = 30}).claim(start, noon)); }

TEST(LeaseMachine, StopsHoldingOnSeeingAnotherHolder) {
  auto machine = leader();
  machine.observed(theirs, start + 1s);
  EXPECT_LE(machine.held_until(), start + 1s);
}

TEST(LeaseMachine, OnlyTheHolderMayMakeADeletedLeaseAgainAtOnce) {
  auto holder = leader();
  auto other = standby();
  holder.observed(std::nullopt, start + 2s);
  other.observed(std::nullopt, start + 2s);
  EXPECT_TRUE(holder.claim(start + 2s, later));
  EXPECT_FALSE(other.claim(start + 31s, later));
  EXPECT_TRUE(other.claim(start + 32s, later));
}

TEST(LeaseMachine, ReleasesOnlyItsOwnLease) {
  auto machine = leader();
  EXPECT_EQ(machine.release(later), (LeaseRecord{"", 1, later, later, 0}));
  EXPECT_LE(machine.held_until(), start);
  EXPECT_FALSE(standby().release(later));
}

TEST(LeaseMachine, OnlyAStandbyJittersAndItWakesForTheExpiry) {
  EXPECT_EQ(leader().next_attempt(start, 0.5), start + 2s);
  EXPECT_EQ(standby().next_attempt(start, 0.5), start + 3200ms);
  EXPECT_EQ(standby().next_attempt(start + 29s, 0.5), start + 30s);
  EXPECT_EQ(standby().next_attempt(start + 31s, 0), start + 33s);
}

TEST(LeaseMachine, RoundsTheStoredDurationUp) {
  LeaseMachine machine{{.identity = "us", .lease_duration = 10'001ms}};
  machine.observed(std::nullopt, start);
  EXPECT_EQ(machine.claim(start, noon).value().duration_seconds, 11);
}

TEST(LeaseMachine, RefusesTimingsThatCannotWork) {
  EXPECT_THROW(LeaseMachine({.lease_duration = 10s}), UsageError);
  EXPECT_THROW(LeaseMachine({.lease_duration = std::chrono::hours::max()}), UsageError);
  EXPECT_THROW(LeaseMachine({.retry_period = 9s}), UsageError);
  EXPECT_THROW(LeaseMachine({.retry_period = 0s}), UsageError);
}

/// Three candidates and a store that compares and swaps. A request takes three steps (sent, carried out, answered),
/// so any delay, pause or loss can fall between them.
class Simulation {
 public:
  explicit Simulation(unsigned seed) : random_(seed) {
    for (const char* name : {"a", "b", "c"}) candidates_.push_back({.machine = LeaseMachine{{.identity = name}}});
  }

  void disturb() {
    auto& candidate = candidates_[roll(candidates_.size())];
    const auto fate = roll(200);
    if (fate < 8) {
      // The candidate gives up on its request, which may still arrive at any later time.
      if (candidate.step == Step::sent && candidate.request.record) strays_.push_back(candidate.request);
      candidate.step = Step::idle;
    } else if (fate < 12 && !strays_.empty()) {
      carry_out(strays_[roll(strays_.size())]);
    } else if (fate < 16 && candidate.step == Step::idle) {
      if (const auto record = candidate.machine.release(noon)) send(candidate, record);
    } else if (fate == 16 && !deleted_ && std::ranges::all_of(candidates_, &Candidate::has_looked)) {
      // Once only, and known to all: no protocol protects a newcomer who finds no Lease.
      deleted_ = true;
      stored_.reset();
      ++version_;
    } else if (fate < 50) {
      now_ += roll(8) == 0 ? std::chrono::milliseconds{roll(20'000)} : std::chrono::milliseconds{roll(1500)};
    } else {
      advance(candidate);
    }
  }

  /// A tenth of a second in which every request is answered.
  void run_smoothly() {
    now_ += 100ms;
    for (auto& candidate : candidates_) {
      if (now_ < candidate.due) continue;
      for (int step = 0; step < 9; ++step) advance(candidate);
      candidate.due = candidate.machine.next_attempt(now_, static_cast<double>(roll(100)) / 100);
    }
  }

  /// The names of all who believe that they hold the Lease.
  std::string holders() const {
    std::string names;
    for (std::size_t i = 0; i < candidates_.size(); ++i) {
      if (now_ < candidates_[i].machine.held_until()) names += static_cast<char>('a' + i);
    }
    return names;
  }

 private:
  enum class Step { idle, sent, carried_out };
  /// A read, unless it has a record.
  struct Request {
    std::optional<LeaseRecord> record{};
    int version{};
    Instant sent{};
  };
  struct Reply {
    bool ok{};
    std::optional<LeaseRecord> record{};
    int version{};
  };
  struct Candidate {
    LeaseMachine machine;
    Step step = Step::idle;
    Request request{};
    Reply reply{};
    int version{};
    bool has_looked{};
    bool must_read{};
    Instant due{};
  };

  std::size_t roll(std::size_t sides) { return random_() % sides; }

  void send(Candidate& candidate, const std::optional<LeaseRecord>& record) {
    candidate.request = {record, candidate.version, now_};
    candidate.step = Step::sent;
  }

  Reply carry_out(const Request& request) {
    const bool ok = !request.record || request.version == version_;
    if (request.record && ok) {
      stored_ = request.record;
      ++version_;
    }
    return {ok, stored_, version_};
  }

  void advance(Candidate& candidate) {
    if (candidate.step == Step::idle) {
      // Times of day are unrelated to each other and to the monotonic clock.
      const MicroTime time_of_day = noon.point() + std::chrono::microseconds{random_()};
      send(candidate, candidate.must_read ? std::nullopt : candidate.machine.claim(now_, time_of_day));
    } else if (candidate.step == Step::sent) {
      candidate.reply = carry_out(candidate.request);
      candidate.step = Step::carried_out;
    } else {
      candidate.step = Step::idle;
      candidate.must_read = !candidate.reply.ok;
      if (!candidate.reply.ok) return;
      candidate.version = candidate.reply.version;
      candidate.has_looked = true;
      if (const auto& record = candidate.request.record; record && !record->holder.empty()) {
        candidate.machine.claimed(*record, candidate.request.sent);
      } else {
        candidate.machine.observed(candidate.reply.record, now_);
      }
    }
  }

  std::mt19937 random_;
  Instant now_ = start;
  std::vector<Candidate> candidates_;
  std::vector<Request> strays_;
  std::optional<LeaseRecord> stored_ = LeaseRecord{};
  int version_ = 1;
  bool deleted_ = false;
};

TEST(LeaseMachine, NeverHasTwoHoldersAndSettlesOnOneWhenFaultsEnd) {
  int handovers = 0;
  for (unsigned seed = 1; seed <= 200; ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    Simulation simulation{seed};
    std::string last;
    for (int step = 0; step < 1500; ++step) {
      simulation.disturb();
      const auto holders = simulation.holders();
      ASSERT_LE(holders.size(), 1U) << holders << " at step " << step;
      if (!holders.empty() && std::exchange(last, holders) != holders) ++handovers;
    }

    // The Lease's duration, and two looks by a standby.
    for (int tick = 0; tick < 250; ++tick) simulation.run_smoothly();
    const auto settled = simulation.holders();
    ASSERT_EQ(settled.size(), 1U);
    for (int tick = 0; tick < 400; ++tick) {
      simulation.run_smoothly();
      ASSERT_EQ(simulation.holders(), settled);
    }
  }
  EXPECT_GT(handovers, 500) << "the faults are too mild to prove anything";
}

}  // namespace
}  // namespace skeg::detail
