#include <gtest/gtest.h>

#include "control/status/merge.hpp"

namespace skeg::detail {
namespace {

using State = StatusEdit::Progress::State;

Json json(const char* text) { return Json::parse(text); }

StatusEdit automatic(std::int64_t generation, const std::string& now, std::optional<State> state) {
  StatusEdit edit{.generation = generation, .sets_observed_generation = true, .stamps_conditions = true, .now = now};
  if (state) edit.progress = {*state, "Why", "because"};
  return edit;
}

std::string conditions_of(const Json& status) {
  std::string text;
  for (const Json& condition : status.at("conditions")) {
    text += condition.at("type").get<std::string>() + "=" + condition.at("status").get<std::string>() + " ";
  }
  return text;
}

TEST(StatusMerge, ChangesJustWhatThePassChanged) {
  const StatusEdit edit{.before = json(R"({"url": "a", "old": 1, "theirs": 1, "map": {"x": 1}, "list": [1]})"),
                        .after = json(R"({"url": "b", "theirs": 1, "list": [2]})")};
  const Json stored =
      json(R"({"url": "a", "old": 1, "theirs": 2, "unknown": 3, "map": {"x": 1, "y": 2}, "list": [1]})");
  EXPECT_EQ(merge_status(edit, stored),
            json(R"({"url": "b", "theirs": 2, "unknown": 3, "map": {"y": 2}, "list": [2]})"));
}

TEST(StatusMerge, StoresAZeroOnceButNotOverSomeoneElsesValue) {
  const Json typed = json(R"({"ours": 0, "theirs": 0, "flag": false})");
  const StatusEdit edit{.before = only_stored(typed, Json::object()), .after = typed};
  EXPECT_EQ(merge_status(edit, Json::object()), typed);
  EXPECT_EQ(merge_status(edit, json(R"({"theirs": 5, "flag": true})")),
            json(R"({"ours": 0, "theirs": 5, "flag": true})"));
}

TEST(StatusMerge, MergesConditionsByType) {
  const StatusEdit edit{
      .before = json(R"({"conditions": [{"type": "A", "status": "False"}, {"type": "B", "status": "False"},
                                        {"type": "Old", "status": "True"}]})"),
      .after = json(R"({"conditions": [{"type": "A", "status": "True"}, {"type": "B", "status": "False"}]})")};
  const Json stored = json(R"({"conditions": [{"type": "Theirs", "status": "True"}, {"type": "B", "status": "True"},
    {"type": "Old", "status": "True"}, {"type": "A", "status": "False", "extra": 1}]})");
  const Json merged = merge_status(edit, stored);
  EXPECT_EQ(conditions_of(merged), "Theirs=True B=True A=True ");
  EXPECT_EQ(merged.at("conditions").back().at("extra"), 1);
}

TEST(StatusMerge, ShowsReconcilingAndStalledOnlyWhileTheyAreTrue) {
  Json status = merge_status(automatic(1, "t", State::reconciling), {});
  EXPECT_EQ(conditions_of(status), "Ready=False Reconciling=True ");
  status = merge_status(automatic(1, "t", State::stalled), status);
  EXPECT_EQ(conditions_of(status), "Ready=False Stalled=True ");
  EXPECT_EQ(conditions_of(merge_status(automatic(1, "t", State::ready), status)), "Ready=True ");
}

TEST(StatusMerge, MovesATransitionTimeOnlyOnATransition) {
  const Json first = merge_status(automatic(1, "early", State::ready), {});
  EXPECT_EQ(merge_status(automatic(1, "late", State::ready), first), first);

  const Json edited = merge_status(automatic(2, "late", State::ready), first);
  EXPECT_EQ(edited.at("observedGeneration"), 2);
  EXPECT_EQ(edited.at("conditions").at(0).at("observedGeneration"), 2);
  EXPECT_EQ(edited.at("conditions").at(0).at("lastTransitionTime"), "early");

  const Json broken = merge_status(automatic(2, "late", State::stalled), first);
  EXPECT_EQ(broken.at("conditions").at(0).at("lastTransitionTime"), "late");
}

TEST(StatusMerge, HoldsObservedGenerationBackBesideAnOlderReady) {
  const Json stored = merge_status(automatic(1, "t", State::ready), {});
  StatusEdit edit = automatic(2, "t", std::nullopt);
  edit.before = edit.after = stored;
  EXPECT_EQ(merge_status(edit, stored).at("observedGeneration"), 1);

  edit.after["conditions"][0].erase("observedGeneration");  // As setting the condition again does.
  EXPECT_EQ(merge_status(edit, stored).at("observedGeneration"), 2);
}

TEST(StatusMerge, TreatsOtherListsNamedConditionsAsPlainValues) {
  const StatusEdit edit{.before = json(R"({"conditions": ["a"]})"), .after = json(R"({"conditions": ["b"]})")};
  EXPECT_EQ(merge_status(edit, edit.before), edit.after);
}

}  // namespace
}  // namespace skeg::detail
