#include "host/observe/debug/history.hpp"

#include <gmock/gmock.h>

#include "support/property.hpp"

namespace skeg::detail {
namespace {

using Result = PassReport::Result;
using namespace std::chrono_literals;

constexpr std::chrono::system_clock::time_point epoch{};

PassReport pass_of(const std::string& name, Result result = Result::done, std::chrono::milliseconds at = {}) {
  return {.controller = "c", .key = {"ns", name}, .uid = "u", .started = epoch + at, .result = result};
}

TEST(History, KeepsTheLatestPassesOfAnObject) {
  PassHistory history;
  for (int i = 0; i < 25; ++i) history.pass_ended(pass_of("a", i < 22 ? Result::done : Result::threw, i * 1min));
  const ObjectHistory found = history.named("a").at(0);
  ASSERT_EQ(found.passes.size(), PassHistory::passes_per_object);
  EXPECT_EQ(found.passes.front().started(), epoch + 24min);
  EXPECT_EQ(found.passes.back().started(), epoch + 5min);
  EXPECT_EQ(found.count, 25U);
  EXPECT_EQ(found.failures_in_a_row, 3U);
}

TEST(History, GivesBackAllThatAPassReported) {
  const PassReport pass{.id = "p1",
                        .uid = "u",
                        .generation = std::int64_t{1} << 40,
                        .cause = "a timer",
                        .started = epoch + 1h,
                        .queued_for = 3ms,
                        .took = 2min,
                        .cleanup = true,
                        .result = Result::waiting,
                        .reason = "Missing",
                        .message = std::string(300, '\0'),
                        .timer = -5s,
                        .reads = {"", "pods a"},
                        .writes = {{"patch a", 409}, {"delete b", 0}}};
  const auto all_of = [](const PassReport& report) {
    return std::tie(report.id, report.uid, report.generation, report.cause, report.started, report.queued_for,
                    report.took, report.cleanup, report.result, report.reason, report.message, report.timer,
                    report.reads);
  };
  const PassReport kept = PackedReport(pass).unpack();
  EXPECT_TRUE(all_of(kept) == all_of(pass));
  using ::testing::FieldsAre;
  EXPECT_THAT(kept.writes, ::testing::ElementsAre(FieldsAre("patch a", 409), FieldsAre("delete b", 0)));
  EXPECT_FALSE(PackedReport(pass_of("a")).unpack().timer);
}

TEST(History, ASuccessorOfTheSameNameStartsAfresh) {
  PassHistory history;
  history.pass_ended(pass_of("a", Result::failed));
  PassReport successor = pass_of("a");
  successor.uid = "another";
  history.pass_ended(successor);
  EXPECT_EQ(history.named("a").at(0).count, 1U);
  EXPECT_TRUE(history.notable().empty());
}

TEST(History, KeepsOnlyTheLastOfTheDeletedObjects) {
  PassHistory history;
  history.pass_ended(pass_of("alive"));
  for (int i = 0; i < 300; ++i) history.pass_ended(pass_of(std::to_string(i), Result::failed));
  const std::size_t full = history.bytes();
  for (int i = 0; i < 300; ++i) history.object_gone("c", {"ns", std::to_string(i)});
  EXPECT_LT(history.bytes(), full / 2);
  EXPECT_TRUE(history.named("199").empty());
  EXPECT_EQ(history.named("200").size(), 1U);
  EXPECT_EQ(history.recent("", 1000).size(), PassHistory::deleted_objects + 1);
  EXPECT_TRUE(history.notable().empty());

  history.pass_ended(pass_of("200", Result::failed));
  EXPECT_EQ(history.notable().size(), 1U) << "it came back into the selection";
}

TEST(History, ALoopIsHotOnlyWhileItIsFastAndGoesOn) {
  PassHistory history;
  for (int i = 0; i < 40; ++i) {
    history.pass_ended(pass_of("fast", Result::done, i * 100ms));
    history.pass_ended(pass_of("steady", Result::done, i * 1s));
  }
  ASSERT_EQ(history.notable().size(), 1U);
  EXPECT_TRUE(history.named("fast").at(0).is_hot(epoch + 4s));
  EXPECT_FALSE(history.named("fast").at(0).is_hot(epoch + 20s));
  EXPECT_FALSE(history.named("steady").at(0).is_hot(epoch + 39s));
}

TEST(History, HealthyObjectsDoNotPushOutAStalledOne) {
  PassHistory history(20'000);
  history.pass_ended(pass_of("stalled", Result::failed));
  for (int i = 0; i < 500; ++i) history.pass_ended(pass_of(std::to_string(i)));
  EXPECT_TRUE(history.named("0").empty());
  EXPECT_EQ(history.named("499").size(), 1U);
  EXPECT_EQ(history.named("stalled").size(), 1U);
}

TEST(History, FindsRecentObjectsByPartOfTheirKey) {
  PassHistory history;
  history.pass_ended(pass_of("web-1", Result::done, 1s));
  history.pass_ended(pass_of("web-2", Result::failed, 2s));
  history.pass_ended(pass_of("web-3", Result::done, 3s));
  history.pass_ended(pass_of("db", Result::done, 4s));
  const auto found = history.recent("ns/web", 2);
  ASSERT_EQ(found.size(), 2U);
  EXPECT_EQ(found[0].object.name, "web-3");
  EXPECT_EQ(found[1].object.name, "web-2");
}

TEST(History, NeverHoldsMoreThanItsLimit) {
  test::check_property([](const std::vector<std::uint16_t>& steps) {
    constexpr std::size_t limit = 30'000;
    PassHistory history(limit);
    for (const unsigned step : steps) {
      PassReport pass = pass_of(std::to_string(step % 7), step % 3 == 0 ? Result::threw : Result::done);
      pass.uid = step % 11 == 0 ? "another" : "u";
      pass.reads.assign(step % 32, std::string(step % 400, 'r'));
      history.pass_started(pass);
      history.pass_ended(pass);
      std::size_t held = 0;
      for (const ObjectHistory& object : history.recent("", 100)) {
        for (const PackedReport& kept : object.passes) {
          for (const std::string& read : kept.unpack().reads) held += read.size();
        }
      }
      RC_ASSERT(held <= history.bytes());
      RC_ASSERT(history.bytes() <= limit);
    }
  });
}

}  // namespace
}  // namespace skeg::detail
