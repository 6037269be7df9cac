#include "control/children/rules/drift.hpp"

#include <set>

#include <gtest/gtest.h>

#include <skeg/model/codec.hpp>
#include <skeg/model/object.hpp>

namespace skeg::detail {
namespace {

bool text_covers(const char* live, const char* wanted) { return covers(Json::parse(live), Json::parse(wanted)); }

const Json applied = Json::parse(R"({"metadata": {"labels": {"app": "web"}}, "spec": {"replicas": 1}})");

Json applied_with(const char* patch) {
  Json changed = applied;
  changed.merge_patch(Json::parse(patch));
  return changed;
}

TEST(JsonHash, TellsApartValuesThatAWeakHashConfuses) {
  std::set<std::size_t> hashes;
  const auto is_new = [&](const Json& value) { return hashes.insert(json_hash(value)).second; };
  for (int a = 0; a < 100; ++a) {
    for (int b = 0; b < 100; ++b) ASSERT_TRUE(is_new(Json::array({a, b}))) << a << ", " << b;
  }
  for (const Json& value : Json::parse(R"([null, 0, 0.5, "0", false, true, [], {}, [[], []], [[[]]], {"a": "b"},
                                           {"b": "a"}, ["a", "b"], ["ab", ""], {"a": null}, -1])")) {
    EXPECT_TRUE(is_new(value)) << value;
  }
  EXPECT_EQ(json_hash(3), json_hash(3U));
}

TEST(Drift, DefaultsAndDroppedEmptyValuesAreNone) {
  EXPECT_TRUE(text_covers(R"({"env": [{"name": "A"}], "policy": "Always"})",
                          R"({"env": [{"name": "A", "value": ""}], "args": []})"));
}

TEST(Drift, ChangedRemovedAndAddedItemsAreNotCovered) {
  EXPECT_FALSE(text_covers(R"({"replicas": 2})", R"({"replicas": 1})"));
  EXPECT_FALSE(text_covers(R"({})", R"({"replicas": 0})"));
  EXPECT_FALSE(text_covers(R"({"args": ["a", "b"]})", R"({"args": ["a"]})"));
  EXPECT_FALSE(text_covers(R"({"selector": {"a": "1", "b": "2"}})", R"({"selector": {"a": "1"}})"));
}

TEST(Drift, AnEmptyObjectThatWasReplacedIsNotCovered) {
  EXPECT_FALSE(text_covers(R"({"hostPath": {"path": "/"}})", R"({"emptyDir": {}})"));
  EXPECT_TRUE(text_covers(R"({"emptyDir": {}})", R"({"emptyDir": {}})"));
}

TEST(Drift, TheContentHashIgnoresStatusBookkeepingAndOtherPeoplesLabels) {
  const auto hash = [](const char* patch) {
    const auto live = decode<Object>(applied_with(patch));
    return content_hash(Object::skeg_type, &live, applied);
  };
  EXPECT_EQ(hash(R"({"status": {"a": 1}, "metadata": {"resourceVersion": "9", "labels": {"b": "c"}}})"), hash("{}"));
  EXPECT_NE(hash(R"({"metadata": {"labels": {"app": null}}})"), hash("{}"));
  EXPECT_NE(hash(R"({"metadata": {"ownerReferences": [{"uid": "u"}]}})"), hash("{}"));
  EXPECT_NE(hash(R"({"spec": {"replicas": 2}})"), hash("{}"));
}

TEST(Drift, ADryRunThatOnlyMovesBookkeepingChangesNothing) {
  EXPECT_TRUE(same_content(applied, applied_with(R"({"status": {"a": 1}, "metadata": {"generation": 2}})")));
  EXPECT_FALSE(same_content(applied, applied_with(R"({"metadata": {"labels": {"b": "c"}}})")));
}

TEST(Drift, TheDigestNoticesADroppedField) {
  EXPECT_NE(public_digest(applied), public_digest(applied_with(R"({"spec": {"replicas": null}})")));
}

TEST(Drift, TheDigestOfASecretDependsOnItsKeysButNotItsValues) {
  const auto digest = [](const char* kind, const char* field, const char* key, const char* value) {
    return public_digest({{"apiVersion", "v1"}, {"kind", kind}, {field, {{key, value}}}});
  };
  for (const char* field : {"data", "stringData"}) {
    EXPECT_EQ(digest("Secret", field, "a", "one"), digest("Secret", field, "a", "two"));
    EXPECT_NE(digest("Secret", field, "a", "one"), digest("Secret", field, "b", "one"));
  }
  EXPECT_NE(digest("ConfigMap", "data", "a", "one"), digest("ConfigMap", "data", "a", "two"));
}

}  // namespace
}  // namespace skeg::detail
