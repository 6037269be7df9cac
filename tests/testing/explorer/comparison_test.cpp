#include "testing/explorer/comparison.hpp"

#include <gmock/gmock.h>

namespace skeg::detail {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

EndState outside(const char* text, const std::vector<std::string>& ignored = {}) {
  return end_state({}, Json::parse(text), "home-1", ignored);
}

std::vector<std::string> differences(const char* clean, const char* twin, const char* actual) {
  return Comparison().differences(outside(clean), outside(twin), outside(actual));
}

LedgerObject stored(const std::string& plural, const std::string& home, const std::string& name, const char* text) {
  return {.resource = {.version = "v1", .kind = "Kind", .plural = plural},
          .key = {home, name},
          .content = Json::parse(text)};
}

TEST(Comparison, NamesEachDifference) {
  const char* clean = R"({"a": 1, "b/c": [1], "gone": true})";
  EXPECT_THAT(differences(clean, clean, R"({"a": 2, "b/c": [1, 1], "new": true})"),
              ElementsAre("outside/a is 2, but 1 in the clean run", "outside/b~1c has 2 items, but 1 in the clean run",
                          "outside/gone is missing", "outside/new is not in the clean run"));
}

TEST(Comparison, LetsAGeneratedValueBeAnythingOfItsType) {
  EXPECT_THAT(differences(R"({"id": "x"})", R"({"id": "y"})", R"({"id": "z"})"), IsEmpty());
  EXPECT_THAT(differences(R"({"id": "x"})", R"({"id": "y"})", R"({"id": ""})"), ElementsAre(HasSubstr("outside/id")));
  EXPECT_THAT(differences(R"({"id": "x"})", R"({"id": "y"})", "{}"), ElementsAre("outside/id is missing"));
}

TEST(Comparison, CountsGeneratedKeysAndComparesWhatIsBelowThem) {
  const char* clean = R"({"a1": {"n": 1}, "a2": {"n": 2}})";
  const char* twin = R"({"b1": {"n": 2}, "b2": {"n": 1}})";
  EXPECT_THAT(differences(clean, twin, R"({"c1": {"n": 2}, "c2": {"n": 1}})"), IsEmpty());
  EXPECT_THAT(differences(clean, twin, R"({"c1": {"n": 1}, "c2": {"n": 3}})"),
              ElementsAre("outside/*/n is 3, but 2 in the clean run"));
  EXPECT_THAT(differences(clean, twin, R"({"c1": {"n": 1}, "c2": {"n": 2}, "c3": {"n": 2}})"),
              ElementsAre("outside has 3 with generated names, but 2 in the clean run"));
}

TEST(Comparison, WantsASharedGeneratedValueToStayShared) {
  const char* clean = R"({"all": {"x": 1}, "id": "x"})";
  const char* twin = R"({"all": {"y": 1}, "id": "y"})";
  EXPECT_THAT(differences(clean, twin, R"({"all": {"z": 1}, "id": "z"})"), IsEmpty());
  EXPECT_THAT(differences(clean, twin, R"({"all": {"z": 1}, "id": "w"})"),
              ElementsAre("outside/id is not the same as outside/all/*, as it is in the clean run"));
}

TEST(Comparison, WantsAGeneratedValueToLastAsLongAsInTheCleanRuns) {
  Comparison comparison;
  EXPECT_THAT(comparison.differences(outside(R"("x")"), outside(R"("y")"), outside(R"("z")")), IsEmpty());
  EXPECT_THAT(comparison.differences(outside(R"("x")"), outside(R"("y")"), outside(R"("w")")),
              ElementsAre(HasSubstr("generated anew")));
}

TEST(Comparison, ReportsCleanRunsOfDifferentShapes) {
  EXPECT_THAT(differences("[1]", "[1, 2]", "[1]"), ElementsAre(HasSubstr("even between two clean runs")));
}

TEST(Comparison, ShowsNothingThatASecretHolds) {
  const auto state = [](const char* secret, const char* url) {
    return end_state({stored("secrets", "home-1", "s", secret)}, url, "home-1", {});
  };
  const EndState clean = state(R"({"metadata": {}, "data": {"p": "aHVudGVyMg=="}})", "db://hunter2@host");
  const EndState actual = state(R"({"metadata": {}, "data": {"p": "c3dvcmRmaXNo"}})", "db://swordfish@host");
  EXPECT_THAT(Comparison().differences(clean, clean, actual),
              ElementsAre("outside is a secret value, but a secret value in the clean run",
                          "secrets/s/data/p is a secret value, but a secret value in the clean run"));
}

TEST(EndState, KeepsWhatUidsAndGenerationsMean) {
  const char* object = R"({"metadata": {"uid": "1234", "generation": 3, "labels": {"of": "home-1.1234"}},
      "status": {"observedGeneration": 2,
                 "conditions": [{"type": "Ready", "observedGeneration": 3, "at": "2031-05-06T07:00:00Z"}]}})";
  EXPECT_EQ(end_state({stored("things", "other", "a", object)}, {}, "home-1", {}).tree, Json::parse(R"({"things": {
      "other:a": {"metadata": {"labels": {"of": "<namespace>.<UID of Kind other:a>"}},
                  "status": {"observedGeneration": "<outdated>", "conditions": {
                      "Ready": {"type": "Ready", "observedGeneration": "<current>", "at": "<time>"}}}}}})"));
}

TEST(EndState, DoesNotKeepTheOrderOfOwnerReferences) {
  const auto tree = [](const char* text) {
    return end_state({stored("things", "h-1", "a", text)}, {}, "h-1", {}).tree;
  };
  EXPECT_EQ(tree(R"({"metadata": {"ownerReferences": [{"kind": "A"}, {"kind": "B"}]}})"),
            tree(R"({"metadata": {"ownerReferences": [{"kind": "B"}, {"kind": "A"}]}})"));
}

TEST(EndState, KeepsTheFinalizerForChildrenOnlyWhileThereIsOne) {
  const LedgerObject owner =
      stored("things", "h-1", "a", R"({"metadata": {"uid": "u-1", "finalizers": ["skeg.dev/children.main"]}})");
  LedgerObject child = stored("things", "h-1", "a", R"({"metadata": {"labels": {"skeg.dev/owner-uid": "u-1"}}})");
  child.cluster = "eu";
  const Json::json_pointer finalizers("/things/a/metadata/finalizers");
  EXPECT_TRUE(end_state({owner, child}, {}, "h-1", {}).tree.contains(finalizers));
  EXPECT_TRUE(end_state({owner, child}, {}, "h-1", {}).tree.at("things").contains("a@eu"));
  EXPECT_FALSE(end_state({owner}, {}, "h-1", {}).tree.contains(finalizers));
}

TEST(EndState, LeavesOutIgnoredPaths) {
  EXPECT_EQ(outside(R"({"a": {"x/y": 1, "z": 2}, "b": [3, 4]})", {"outside/*/x~1y", "outside/b/0", "none/*"}).tree,
            Json::parse(R"({"outside": {"a": {"z": 2}, "b": [null, 4]}})"));
}

}  // namespace
}  // namespace skeg::detail
