// Who gets memory, and in which order.

#include <deque>

#include <gmock/gmock.h>

#include "tenancy/expansion.hpp"
#include "tenancy/memory.hpp"

namespace skeg::tenancy {
namespace {

using ::testing::ElementsAre;

constexpr std::size_t much = MemoryBudget::share + 1;

class Turns : public ::testing::Test {
 protected:
  Turns() {
    budget.wake = [this](const Key& key) { woken.push_back(key.name); };
    budget.now = [this] { return now; };
  }

  /// Whether a whole pass gets that much.
  bool completes(const std::string& name, std::size_t bytes, std::int64_t generation = 0) try {
    Allowance(budget, {.name = name, .generation = generation}).take(bytes);
    return true;
  } catch (const Postponed&) {
    return false;
  }

  /// A pass that goes on until `running` is cleared.
  void begin(const std::string& name, std::size_t bytes) {
    running.emplace_back(budget, ObjectMeta{.name = name}).take(bytes);
  }

  MemoryBudget::Instant now{};
  std::vector<std::string> woken;
  MemoryBudget budget;
  std::deque<Allowance> running;
};

TEST_F(Turns, AreNotNeededByOrdinaryPasses) {
  begin("greedy", 100 * much);
  EXPECT_FALSE(completes("second", much));
  EXPECT_TRUE(completes("ordinary", MemoryBudget::share));
}

TEST_F(Turns, GoInTheOrderOfAskingAndNeverTwiceInARow) {
  begin("a", much);
  EXPECT_FALSE(completes("b", much));
  EXPECT_FALSE(completes("c", much));
  running.clear();
  EXPECT_FALSE(completes("a", much));
  EXPECT_FALSE(completes("c", much));
  for (const char* name : {"b", "c", "a"}) EXPECT_TRUE(completes(name, much)) << name;
  EXPECT_THAT(woken, ElementsAre("b", "c", "a"));
}

TEST_F(Turns, AreAwaitedWithoutAnyWorkUnlessTheObjectChanges) {
  begin("a", much);
  EXPECT_FALSE(completes("b", much));
  EXPECT_FALSE(completes("c", much));
  EXPECT_FALSE(completes("b", 0));
  EXPECT_TRUE(completes("b", 1, 2));
  running.clear();
  EXPECT_THAT(woken, ElementsAre("c"));
}

TEST_F(Turns, PassOverAnObjectThatHasGone) {
  begin("a", much);
  EXPECT_FALSE(completes("gone", much));
  EXPECT_FALSE(completes("c", much));
  running.clear();
  now += MemoryBudget::lapse;
  EXPECT_FALSE(completes("c", much));
  now += MemoryBudget::asking_period;
  EXPECT_TRUE(completes("c", much));
}

TEST_F(Turns, AreNeededOnceFurtherWorkersHaveEmptiedThePool) {
  for (std::size_t i = 0; i <= MemoryBudget::pool / MemoryBudget::share; ++i) {
    begin(std::to_string(i), MemoryBudget::share);
  }
  EXPECT_FALSE(completes("late", 1));
  running.clear();
  begin("late", much);
  EXPECT_TRUE(completes("ordinary", MemoryBudget::share));
}

TEST_F(Turns, AreNotNeededForWhatIsHeldOneAfterAnother) {
  begin("greedy", much);
  Allowance allowance(budget, {.name = "long"});
  for (int i = 0; i < 3; ++i) EXPECT_NO_THROW(Hold(&allowance).add(MemoryBudget::share));
  Hold first(&allowance);
  first.add(MemoryBudget::share);
  EXPECT_THROW(Hold(&allowance).add(1), Postponed);
}

}  // namespace
}  // namespace skeg::tenancy
