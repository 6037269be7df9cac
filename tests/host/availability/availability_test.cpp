#include "host/availability/availability.hpp"

#include <csignal>

#include <gmock/gmock.h>

#include "host/availability/fleet.hpp"
#include "support/client_helpers.hpp"

namespace skeg::test {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using testing::eventually;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Pair;
using testing::RelayedRequest;

bool is_lease_write(const RelayedRequest& request) { return request.write && request.resource == "leases"; }

template <class Base>
class WithFleet : public Base {
 protected:
  void TearDown() override {
    if (Base::HasFailure()) std::cerr << fleet.logs();
  }

  Fleet fleet{4};
};

/// What holds for `--leader-elect` (0) and for `--shards` alike.
class Replicas : public WithFleet<::testing::TestWithParam<int>> {
 protected:
  /// The first is at work, and so is the second if there are shards.
  std::pair<Replica&, Replica&> start_two(ReplicaOptions options) {
    options.shards = GetParam();
    Replica& first = fleet.start(options);
    EXPECT_TRUE(fleet.settles({{&first, 4}}));
    Replica& second = fleet.start(options);
    if (GetParam() != 0) {
      EXPECT_TRUE(fleet.settles_evenly({&first, &second}));
      return {first, second};
    }
    const Replica* leader = fleet.sole_worker();
    // A stall of the machine can outlast a short Lease, and the new leader then stays.
    if (options.expires && leader == &second) return {second, first};
    EXPECT_EQ(leader, &first);
    return {first, second};
  }

  void expect_work_after_a_loss(Replica& deposed, Replica& other) {
    other.process.signal(SIGTERM);
    EXPECT_TRUE(fleet.settles({{&deposed, 4}}));
    EXPECT_THAT(deposed.process.errors(), HasSubstr("standing again"));
    EXPECT_LE(fleet.most_stray_writes(), 1);  // One may have been on its way.
  }
};

INSTANTIATE_TEST_SUITE_P(, Replicas, ::testing::Values(0, 4),
                         [](const auto& test) { return test.param == 0 ? "Leader" : "Shards"; });

TEST_P(Replicas, OneThatCanDoNoWorkGivesUpItsLeasesAndStandsAgainWhenItCan) {
  auto [first, second] = start_two({.expires = true, .relayed = true});
  const auto is_read = [](const RelayedRequest& request) { return request.resource == "configmaps" && !request.write; };
  const testing::Rule denial = first.relay->inject_status(is_read, {.code = 403}, testing::Times::always);
  first.relay->cut_watches();
  EXPECT_TRUE(fleet.settles({{&second, 4}}));
  EXPECT_THAT(first.process.errors(), HasSubstr("holds no Lease until"));
  denial.release();
  second.process.signal(SIGTERM);
  EXPECT_TRUE(first.process.wait_for_output("can work again", 1min));
  EXPECT_TRUE(fleet.settles({{&first, 4}}));
  EXPECT_LE(fleet.most_stray_writes(), 1);
}

TEST_P(Replicas, AnotherTakesOverFromOneThatIsKilled) {
  auto [first, second] = start_two({.expires = true});
  first.process.signal(SIGKILL);
  EXPECT_TRUE(fleet.settles({{&second, 4}}));
  EXPECT_EQ(fleet.most_stray_writes(), 0);
  // The leader's Lease, and with shards those and the survivor's own: the dead member's is cleaned up.
  EXPECT_TRUE(eventually([&] { return fleet.lease_holders().size() == (GetParam() == 0 ? 1U : 6U); }));
}

TEST_P(Replicas, OneThatIsPausedPastItsLeaseStopsWorkAndStandsAgain) {
  auto [first, second] = start_two({.expires = true});
  first.process.signal(SIGSTOP);
  EXPECT_TRUE(fleet.settles({{&second, 4}}));
  first.process.signal(SIGCONT);
  EXPECT_TRUE(first.process.wait_for_output("standing again"));
  expect_work_after_a_loss(first, second);
}

TEST_P(Replicas, OneThatIsCutOffStopsWorkAndStandsAgain) {
  auto [first, second] = start_two({.expires = true, .relayed = true});
  first.relay->freeze_all();
  EXPECT_TRUE(first.process.wait_for_output("standing again"));
  EXPECT_TRUE(fleet.settles({{&second, 4}}));
  first.relay->thaw();
  expect_work_after_a_loss(first, second);
}

TEST_P(Replicas, OneThatCanWriteButNotRenewStopsWriting) {
  auto [first, second] = start_two({.expires = true, .relayed = true});
  const testing::Rule held = first.relay->hold_request(is_lease_write, testing::Times::always);
  EXPECT_TRUE(fleet.settles({{&second, 4}}));
  EXPECT_TRUE(fleet.goes_on_renewing(second, 12));
  EXPECT_LE(fleet.most_stray_writes(), 1);  // One may have been on its way. A replica that went on would make several.
}

TEST_P(Replicas, AStopHandsOverAtOnceEvenIfARenewalsReplyWasWithheld) {
  auto [first, second] = start_two({.relayed = true});
  ASSERT_TRUE(first.relay->hold_reply(is_lease_write).wait());
  first.process.signal(SIGTERM);
  EXPECT_EQ(first.process.wait().exit_code, 0);
  EXPECT_TRUE(fleet.settles({{&second, 4}}));
  EXPECT_EQ(fleet.most_stray_writes(), 0);
}

TEST_P(Replicas, ANewHolderKeepsRenewingButStartsNoPassUntilItHasCaughtUp) {
  Replica& first = fleet.start({.shards = GetParam() == 0 ? 0 : 1});
  ASSERT_TRUE(fleet.settles({{&first, 4}}));
  Replica& second = fleet.start({.shards = first.shards, .relayed = true});
  const auto is_read = [](const RelayedRequest& request) { return !request.write && request.resource == "configmaps"; };
  const testing::Rule held = second.relay->hold_request(is_read, testing::Times::always);
  first.process.signal(SIGTERM);
  ASSERT_TRUE(held.wait());
  EXPECT_TRUE(fleet.goes_on_renewing(second));
  EXPECT_THAT(second.relay->requests([](auto& request) { return request.write && request.resource == "configmaps"; }),
              IsEmpty());
  held.release();
  EXPECT_TRUE(fleet.settles({{&second, 4}}));
}

TEST_P(Replicas, AStopKeepsTheLeaseUntilThePassesHaveEnded) {
  Replica& first = fleet.start({.shards = GetParam()});
  fleet.block(0);
  ASSERT_TRUE(first.process.wait_for_output("blocked"));
  first.process.signal(SIGTERM);
  ASSERT_TRUE(first.process.wait_for_output("asked to stop"));
  Replica& second = fleet.start({.shards = GetParam()});
  EXPECT_TRUE(fleet.goes_on_renewing(first));
  fleet.unblock();
  EXPECT_EQ(first.process.wait().exit_code, 0);
  EXPECT_TRUE(fleet.settles({{&second, 4}}));
  EXPECT_EQ(fleet.most_stray_writes(), 0);
}

TEST_P(Replicas, AStuckPassLeavesTheLeaseToRunOut) {
  Replica& replica = fleet.start({.shards = GetParam(), .shutdown_timeout = "10ms"});
  ASSERT_TRUE(fleet.settles({{&replica, 4}}));
  fleet.block(0);
  ASSERT_TRUE(replica.process.wait_for_output("blocked"));
  const auto holders = fleet.lease_holders();
  replica.process.signal(SIGTERM);
  EXPECT_EQ(replica.process.wait().exit_code, 1);
  EXPECT_EQ(fleet.lease_holders(), holders);
}

using Shards = WithFleet<::testing::Test>;

TEST_F(Shards, ARollingRestartKeepsThemEvenAndTheLastReplicaFreesEverything) {
  std::vector<const Replica*> running;
  for (int started = 1; started <= 4; ++started) {
    running.push_back(&fleet.start({.shards = 4}));
    ASSERT_TRUE(fleet.settles_evenly(running));
    if (started <= 2) continue;
    running.front()->process.signal(SIGTERM);
    EXPECT_EQ(running.front()->process.wait().exit_code, 0);
    running.erase(running.begin());
    ASSERT_TRUE(fleet.settles_evenly(running));
  }
  for (const Replica* replica : running) replica->process.signal(SIGTERM);
  for (const Replica* replica : running) EXPECT_EQ(replica->process.wait().exit_code, 0);
  EXPECT_EQ(fleet.most_stray_writes(), 0);
  EXPECT_THAT(fleet.lease_holders(),
              ElementsAre(Pair("ticker", ""), Pair("ticker.shard-0-of-4", ""), Pair("ticker.shard-1-of-4", ""),
                          Pair("ticker.shard-2-of-4", ""), Pair("ticker.shard-3-of-4", "")));
}

TEST_F(Shards, ReplicasThatDisagreeSaySoAndTakeTurns) {
  Replica& leader = fleet.start({});
  ASSERT_TRUE(fleet.settles({{&leader, 4}}));
  Replica& four = fleet.start({.shards = 4});
  EXPECT_TRUE(four.process.wait_for_output("has --shards 4 but others are at work with --leader-elect"));
  leader.process.signal(SIGTERM);
  ASSERT_TRUE(fleet.settles({{&four, 4}}));
  EXPECT_EQ(fleet.lease_holders()["ticker"], "skeg.dev/shards=4");

  Replica& two = fleet.start({.shards = 2});
  EXPECT_TRUE(two.process.wait_for_output("has --shards 2 but others are at work with --shards 4"));
  EXPECT_TRUE(four.process.wait_for_output("a replica with --shards 2 cannot work with this one"));
  four.process.signal(SIGTERM);
  ASSERT_TRUE(fleet.settles({{&two, 4}}));
  EXPECT_TRUE(eventually([&] { return fleet.lease_holders().size() == 4; })) << "the old shards' Leases remain";

  Replica& next_leader = fleet.start({});
  EXPECT_TRUE(next_leader.process.wait_for_output("has --leader-elect but others are at work with --shards 2"));
  two.process.signal(SIGTERM);
  EXPECT_TRUE(fleet.settles({{&next_leader, 4}}));
  EXPECT_EQ(fleet.most_stray_writes(), 0);
}

TEST_F(Shards, OneIsHandedOverOnlyAfterItsPassesAndRenewalsGoOnMeanwhile) {
  Replica& first = fleet.start({.shards = 4});
  ASSERT_TRUE(fleet.settles({{&first, 4}}));
  const std::string holder = fleet.lease_holders()["ticker.shard-3-of-4"];
  fleet.block(3);
  ASSERT_TRUE(first.process.wait_for_output("blocked"));
  Replica& second = fleet.start({.shards = 4});
  ASSERT_TRUE(first.process.wait_for_output("asked to stop"));
  EXPECT_TRUE(fleet.goes_on_renewing(first));
  EXPECT_EQ(fleet.lease_holders()["ticker.shard-3-of-4"], holder);
  fleet.unblock();
  EXPECT_TRUE(fleet.settles_evenly({&first, &second}));
  EXPECT_EQ(fleet.most_stray_writes(), 0);
}

TEST_F(Shards, OneWithAStuckPassStaysAndAnotherGoesInItsPlace) {
  Replica& first = fleet.start({.shards = 4, .shutdown_timeout = "10ms"});
  ASSERT_TRUE(fleet.settles({{&first, 4}}));
  const std::string holder = fleet.lease_holders()["ticker.shard-3-of-4"];
  fleet.block(3);
  ASSERT_TRUE(first.process.wait_for_output("blocked"));
  Replica& second = fleet.start({.shards = 4});
  EXPECT_TRUE(fleet.settles({{&first, 1}, {&second, 2}}));
  EXPECT_EQ(fleet.lease_holders()["ticker.shard-3-of-4"], holder);
  fleet.unblock();
  EXPECT_TRUE(fleet.settles_evenly({&first, &second}));
}

TEST_F(Shards, DeletedLeasesAreMadeAgainByTheirHolders) {
  Replica& first = fleet.start({.shards = 4});
  Replica& second = fleet.start({.shards = 4});
  ASSERT_TRUE(fleet.settles_evenly({&first, &second}));
  const auto holders = fleet.lease_holders();
  EXPECT_TRUE(fleet.goes_on_renewing(first) && fleet.goes_on_renewing(second));  // Both have seen the same.
  fleet.client().of(fleet.client().resolve("coordination.k8s.io/v1", "Lease")).remove_all({});
  EXPECT_TRUE(eventually([&] { return fleet.lease_holders() == holders; }));
}

TEST_F(Shards, ASettledReplicaMakesThreeRequestsARoundHoweverManyThereAre) {
  Replica& replica = fleet.start({.shards = 64, .relayed = true});
  ASSERT_TRUE(eventually([&] { return fleet.lease_holders().size() == 66; }));
  replica.relay->clear_requests();
  ASSERT_TRUE(fleet.goes_on_renewing(replica));
  std::map<std::string, int> counts;
  for (const RelayedRequest& request : replica.relay->requests()) {
    if (request.resource == "leases") ++counts[request.method + " " + request.name.substr(0, 13)];
  }
  const auto once_a_round = ::testing::AllOf(::testing::Ge(counts["GET "] - 1), ::testing::Le(counts["GET "] + 1));
  EXPECT_THAT(counts, ElementsAre(Pair("GET ", once_a_round), Pair("PATCH ticker", once_a_round),
                                  Pair("PATCH ticker.member", once_a_round)));
}

TEST(Availability, OptionsThatCannotWorkAreRefusedByTheirFlags) {
  const auto refusal = [](const OperatorOptions& options) {
    return std::string(thrown<UsageError>([&] { detail::shard_count_of(options); }).what());
  };
  EXPECT_THAT(refusal({.shards = -1}), HasSubstr("--shards must be from 1 to 1024"));
  EXPECT_THAT(refusal({.shards = 1025}), HasSubstr("--shards must be from 1 to 1024"));
  EXPECT_THAT(refusal({.lease_duration = 5s}), HasSubstr("--lease-duration > --renew-deadline"));
}

}  // namespace
}  // namespace skeg::test
