#include <gmock/gmock.h>

#include "model/json/split.hpp"
#include "sample.hpp"

namespace skeg::sample {
namespace {

using detail::split_json_list;
using detail::split_json_watch_event;

TEST(JsonSplit, FindsItemsAndMetadataInEitherOrder) {
  const auto list = split_json_list(R"( {"items": [ {"a":"}\"]\\"} , {"items":[{}]} ],
                                        "metadata":{"continue":"a\u003d","resourceVersion":"7"}})"
                                    "\n");
  EXPECT_THAT(list.items, ::testing::ElementsAre(R"({"a":"}\"]\\"})", R"({"items":[{}]})"));
  EXPECT_EQ(list.metadata.continue_, "a=");
  EXPECT_EQ(list.metadata.resourceVersion, "7");
}

TEST(JsonSplit, NullItemsAreNone) { EXPECT_TRUE(split_json_list(R"({"metadata":{},"items":null})").items.empty()); }

TEST(JsonSplit, AReplyWithoutItemsIsNotAnEmptyList) {
  EXPECT_THROW(split_json_list(R"({"kind":"Status","metadata":{}})"), ParseError);
}

TEST(JsonSplit, EveryTruncationOfAListIsRefused) {
  const std::string body = R"({"metadata":{"resourceVersion":"7"},"items":[{"a":"\"}"},{"b":[1]}],"n":1})";
  ASSERT_EQ(split_json_list(body).items.size(), 2U);
  for (std::size_t size = 0; size < body.size(); ++size) {
    EXPECT_THROW(split_json_list(body.substr(0, size)), ParseError) << size;
  }
}

TEST(JsonSplit, SplitsAWatchEvent) {
  const auto event = split_json_watch_event("{\"object\":{\"type\":\"Opaque\"},\"type\":\"ADDED\"}\r\n");
  EXPECT_EQ(event.type, "ADDED");
  EXPECT_EQ(event.object, R"({"type":"Opaque"})");
}

TEST(JsonSplit, RefusesWhatIsNoWatchEvent) {
  for (const char* line : {"<html>", R"({"type":"ADDED"})", R"({"type":"ADDED","object":null})", R"({"object":{}})",
                           R"({"type":"ADDED","object":{}}{})", R"({"type":"ADDED" "object":{}})"}) {
    EXPECT_THROW(split_json_watch_event(line), ParseError) << line;
  }
}

}  // namespace
}  // namespace skeg::sample
