#include "control/runtime/scheduler.hpp"

#include <atomic>
#include <random>

#include <gtest/gtest.h>

namespace skeg::detail {
namespace {

constexpr int object_count = 40;

Key key_number(unsigned number) { return "o" + std::to_string(number % object_count); }

/// A scheduler of twenty workers over objects that no server backs.
struct Workshop {
  explicit Workshop(const Client& client) : hub(client, {}) {
    std::vector<RecordPtr> records;
    for (unsigned i = 0; i < object_count; ++i) {
      records.push_back(
          std::make_shared<const Record>(summarize({.name = key_number(i).name, .resourceVersion = "1"})));
    }
    sort_by_key(records);
    hub.with_engine([&](Engine& engine) {
      engine.open({}, now());
      engine.add_controller({});
      engine.begin_list({});
      engine.end_list({}, std::move(records), "1", now());
      engine.set_health({}, {.broken = false}, Trouble::none, now());
    });
    scheduler.add_controller(20, std::chrono::minutes{10});
  }

  Hub hub;
  Scheduler scheduler{hub};
};

TEST(Shutdown, AtARandomMomentEndsEveryThreadAndStartsNoFurtherPass) {
  const unsigned seed = std::random_device{}();
  SCOPED_TRACE("seed " + std::to_string(seed));
  std::mt19937 random(seed);
  const Client never_used(Config{.server = "https://127.0.0.1:1"});

  for (int round = 0; round < 1000; ++round) {
    const auto shop = std::make_shared<Workshop>(never_used);
    std::atomic<unsigned> passes = 0;
    const auto work = [&](Job&) {
      std::this_thread::yield();
      return Ending{.kind = ++passes % 2 == 0 ? Ending::Kind::again : Ending::Kind::threw};
    };
    shop->scheduler.start(work, shop);
    shop->hub.start([&] { shop->scheduler.dispatch(); });
    shop->scheduler.acquire(0, {});
    const auto trigger = [&](unsigned number) {
      shop->hub.change_engine([&](Engine& engine) { engine.trigger({0, key_number(number)}, now()); });
    };
    const std::jthread adder([&](const std::stop_token& stop) {
      for (unsigned number = 0; !stop.stop_requested(); std::this_thread::yield()) trigger(++number);
    });

    for (const unsigned target = random() % 30; passes < target;) std::this_thread::yield();
    ASSERT_TRUE(shop->scheduler.release(std::nullopt, now() + std::chrono::minutes{1}));
    const unsigned at_release = passes;
    trigger(0);
    shop->scheduler.stop();
    ASSERT_EQ(passes, at_release);
    ASSERT_EQ(shop.use_count(), 1) << "a worker is still running";
  }
}

}  // namespace
}  // namespace skeg::detail
