#include "control/pass/preconditions.hpp"

#include <gtest/gtest.h>

namespace skeg::detail {
namespace {

const Call create{.verb = Verb::create};
const Call merge{.verb = Verb::patch};
const Call status{.verb = Verb::patch, .subresource = "status"};
const Call json_patch{.verb = Verb::patch, .patch_type = PatchType::json};
const Call apply{.verb = Verb::patch, .patch_type = PatchType::apply};
const Call removal{.verb = Verb::remove};

std::string guarded(const Call& call, const char* text) {
  Json body = Json::parse(text);
  require_identity(call, body, "u", "7");
  return body.dump();
}

TEST(Preconditions, EachSortOfWriteDemandsTheUidInItsOwnWay) {
  EXPECT_EQ(guarded(merge, "{}"), R"({"metadata":{"uid":"u"}})");
  EXPECT_EQ(guarded(removal, "{}"), R"({"preconditions":{"uid":"u"}})");
  EXPECT_EQ(guarded(json_patch, "[]"), R"([{"op":"test","path":"/metadata/uid","value":"u"}])");
}

TEST(Preconditions, StatusAlsoDemandsAVersionSinceItIgnoresTheUid) {
  EXPECT_EQ(guarded(status, "{}"), R"({"metadata":{"resourceVersion":"7","uid":"u"}})");
  const char* own = R"({"metadata":{"resourceVersion":"9","uid":"v"}})";
  EXPECT_EQ(guarded(status, own), own);
}

TEST(Preconditions, CreationsAndOtherSubresourcesAreLeftAlone) {
  const char* creating = R"({"metadata":{"resourceVersion":"1"}})";
  EXPECT_EQ(guarded(apply, creating), creating);
  EXPECT_EQ(guarded(create, "{}"), "{}");
  EXPECT_EQ(guarded({.verb = Verb::patch, .subresource = "scale"}, "{}"), "{}");
}

TEST(Preconditions, AMalformedBodyIsLeftForTheServerToRefuse) {
  EXPECT_EQ(guarded(merge, R"({"metadata":"x"})"), R"({"metadata":"x"})");
  EXPECT_EQ(guarded(merge, "[1]"), "[1]");
  EXPECT_EQ(guarded(json_patch, "{}"), "{}");
}

TEST(Preconditions, FindsTheVersionThatAWriteDependsOn) {
  const auto version = [](const Call& call, const char* text) { return required_version(call, Json::parse(text)); };
  EXPECT_EQ(version(create, "{}"), "");
  EXPECT_EQ(version(apply, R"({"metadata": {"resourceVersion": "1"}})"), "");
  EXPECT_EQ(version(merge, R"({"metadata": {"resourceVersion": "1"}})"), "1");
  EXPECT_EQ(version(removal, R"({"preconditions": {"resourceVersion": "5"}})"), "5");
  EXPECT_EQ(version(json_patch, R"([{"op": "test", "path": "/metadata/resourceVersion", "value": "5"}])"), "5");
  EXPECT_EQ(version(merge, R"({"metadata": {"uid": "u"}})"), std::nullopt);
}

TEST(Preconditions, RemovingTheLastFinalizerIsADeletion) {
  const Time time = Time::parse("2024-01-01T00:00:00Z");
  EXPECT_TRUE(was_removed(merge, {.deletionTimestamp = time}));
  EXPECT_TRUE(was_removed(removal, {}));
  EXPECT_FALSE(was_removed(merge, {}));
  EXPECT_FALSE(was_removed(removal, {.deletionTimestamp = time, .finalizers = {"a/b"}}));
  EXPECT_FALSE(was_removed(removal, {.deletionGracePeriodSeconds = 30, .deletionTimestamp = time}));
  EXPECT_FALSE(was_removed({.resource = {.plural = "namespaces"}, .verb = Verb::remove}, {.deletionTimestamp = time}));
}

}  // namespace
}  // namespace skeg::detail
