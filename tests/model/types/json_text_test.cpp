#include <gmock/gmock.h>

#include "sample.hpp"
#include "support/text/utf8.hpp"

namespace skeg::sample {
namespace {

TEST(JsonText, EscapesWhatAYamlParserWouldRefuseOrChange) {
  EXPECT_EQ(detail::dump_json("\x7F\u0085\u009F\u2028\u2029\uFEFF\uFFFF\x01\n\t\"\\"),
            R"("\u007f\u0085\u009f\u2028\u2029\ufeff\uffff\u0001\n\t\"\\")");
}

TEST(JsonText, LeavesSlashesAndEmojiRaw) { EXPECT_EQ(detail::dump_json("a/é\U0001F600"), "\"a/é\U0001F600\""); }

TEST(JsonText, WritesTreesCompactly) {
  const std::string text = R"({"":[],"a":[{},null,true,-1,18446744073709551615,1.0,"["],"b":{"{":"{"}})";
  EXPECT_EQ(detail::dump_json(parse_json(text)), text);
}

TEST(Utf8, RefusesOverlongFormsSurrogatesAndTruncation) {
  for (const char* bad :
       {"\x80", "\xC0\xAF", "\xE0\x80\xAF", "\xED\xA0\x80", "\xF4\x90\x80\x80", "\xE2\x82", "\xC3("}) {
    EXPECT_EQ(detail::first_code_point(bad).length, 0U) << ::testing::PrintToString(bad);
  }
}

TEST(Utf8, RepairsTextAndCutsItBetweenCharacters) {
  EXPECT_EQ(detail::to_valid_utf8("a\xFFz", 100), "a\uFFFDz");
  EXPECT_EQ(detail::to_valid_utf8("aéé", 4), "aé");
}

}  // namespace
}  // namespace skeg::sample
