#include <limits>
#include <thread>

#include <gmock/gmock.h>

#include "model/json/limits.hpp"
#include "sample.hpp"

namespace skeg::sample {
namespace {

using ::testing::HasSubstr;
using ::testing::StartsWith;

/// The error, which must be the same from bytes and from a tree.
template <class T = Everything>
std::string error_of(const std::string& text) {
  const std::string message = message_of<ParseError>([&] { from_text<T>(text); });
  EXPECT_EQ(message, message_of<ParseError>([&] { decode<T>(parse_json(text)); })) << text;
  return message;
}

std::string nested_lists(std::size_t depth) { return std::string(depth, '[') + std::string(depth, ']'); }

TEST(JsonDecode, NullsAndMissingFieldsKeepInitialisersAndUnknownFieldsAreIgnored) {
  const auto read = from_text<Everything>(R"({"greeting":null,"part":null,"tags":null,"i8":null,"new":{"a":[1]}})");
  EXPECT_TRUE(equal(read, Everything{}));
}

TEST(JsonDecode, APresentListReplacesItsInitialiser) {
  EXPECT_THAT(from_text<Everything>(R"({"tags":["b",null]})").tags, ::testing::ElementsAre("b", ""));
}

TEST(JsonDecode, APresentStructStartsFromItsOwnInitialisers) {
  const Part part = from_text<Everything>(R"({"part":{}})").part;
  EXPECT_EQ(part.name, "");
  EXPECT_EQ(part.weight, 3);
}

TEST(JsonDecode, ErrorsNameThePathAndTheTypesButNeverTheValue) {
  EXPECT_EQ(error_of(R"({"named":{"k":{"parts":[{},{"weight":"s3cret"}]}}})"),
            "named.k.parts[1].weight: expected an integer, found a string");
  EXPECT_EQ(error_of(R"({"text":123456})"), "text: expected a string, found a number");
  EXPECT_EQ(error_of(R"({"flag":"true"})"), "flag: expected a boolean, found a string");
  EXPECT_EQ(error_of(R"({"tags":{}})"), "tags: expected a list, found an object");
  EXPECT_EQ(error_of(R"({"port":true})"), "port: expected an integer or a string, found a boolean");
  EXPECT_EQ(error_of(R"({"amount":"s3cret"})"), "amount: expected a quantity, found other text");
  EXPECT_EQ(error_of(R"({"time":"s3cret"})"), "time: expected an RFC 3339 time, found other text");
  EXPECT_EQ(error_of(R"({"bytes":"s3cret!"})"), "bytes: expected base64 text, found other text");
  EXPECT_EQ(error_of("[]"), "expected an object, found a list");
}

TEST(JsonDecode, AnErrorStaysOneShortLineWhateverTheKey) {
  const std::string message = error_of(R"({"named":{"a\nb)" + std::string(5000, 'x') + R"(":1}})");
  EXPECT_THAT(message, StartsWith("named.a?bxxx"));
  EXPECT_LT(message.size(), 200U);
}

template <class T>
void check_range(const std::string& below, const std::string& above) {
  const std::string min = std::to_string(std::numeric_limits<T>::min());
  const std::string max = std::to_string(std::numeric_limits<T>::max());
  EXPECT_EQ(from_text<T>(min), std::numeric_limits<T>::min());
  EXPECT_EQ(from_text<T>(max), std::numeric_limits<T>::max());
  for (const std::string& outside : {below, above, std::string{"1.5"}, std::string{"1e300"}}) {
    EXPECT_EQ(error_of<T>(outside), "expected an integer from " + min + " to " + max) << outside;
  }
  EXPECT_EQ(from_text<T>("1e2"), T{100});
}

TEST(JsonDecode, EveryIntegerWidthIsRangeChecked) {
  check_range<std::int8_t>("-129", "128");
  check_range<std::uint8_t>("-1", "256");
  check_range<std::int16_t>("-32769", "32768");
  check_range<std::uint16_t>("-1", "65536");
  check_range<std::int32_t>("-2147483649", "2147483648");
  check_range<std::uint32_t>("-5", "4294967296");
  check_range<std::int64_t>("-9223372036854775809", "9223372036854775808");
  check_range<std::uint64_t>("-1", "18446744073709551616");
}

TEST(JsonDecode, FloatsAreRangeChecked) {
  EXPECT_EQ(from_text<float>(to_text(std::numeric_limits<float>::max())), std::numeric_limits<float>::max());
  EXPECT_EQ(error_of<float>("1e39"), "expected a number that fits a float");
}

TEST(JsonDecode, ReadsLargeFloatsAsTheServerWritesThem) {
  EXPECT_EQ(from_text<double>("100000000000000000000"), 1e20);
  EXPECT_EQ(parse_json(R"([-10000000000000000000,20000000000000000000,"20000000000000000000",1])"),
            Json::array({-1e19, 2e19, "20000000000000000000", 1}));
}

TEST(JsonDecode, QuantitiesMayBeNumbers) {
  EXPECT_EQ(from_text<Quantity>("2"), Quantity{"2"});
  EXPECT_EQ(from_text<Quantity>("0.5"), Quantity{"500m"});
}

TEST(JsonDecode, IntOrStringKeepsItsJsonType) {
  for (const char* text : {"8080", R"("http")", "0", R"("25%")", R"("80")", R"("")"}) {
    EXPECT_EQ(to_text(from_text<IntOrString>(text)), text);
  }
}

TEST(ParseJson, AcceptsAByteOrderMarkAndCrlf) { EXPECT_EQ(parse_json("\xEF\xBB\xBF{\r\n\"a\": 1\r\n}\r\n")["a"], 1); }

TEST(ParseJson, TheLastOfARepeatedKeyWins) { EXPECT_EQ(parse_json(R"({"a":{"b":[1]},"a":[2]})"), R"({"a":[2]})"_json); }

TEST(ParseJson, RefusesMalformedTextWithoutQuotingIt) {
  for (const char* text : {"", "  ", "{", R"({"s3cret"})", "s3cret", "\"s3cret\xFF\"", "[1,]", "{} {}", "1e999"}) {
    const std::string message = message_of<ParseError>([&] { parse_json(text); });
    EXPECT_THAT(message, StartsWith("invalid JSON: ")) << text;
    EXPECT_THAT(message, ::testing::Not(HasSubstr("s3cret")));
  }
}

TEST(ParseJson, HandlesAllTheNestingThatAClusterStoresAndRefusesMore) {
  const std::string deepest = nested_lists(detail::max_json_depth);
  std::thread{[&] { EXPECT_EQ(to_text(from_text<Json>(deepest)), deepest); }}.join();
  EXPECT_EQ(message_of<ParseError>([] { parse_json(nested_lists(1'000'000)); }),
            "JSON is nested deeper than 10100 levels");
}

TEST(ParseJson, RefusesTextPastTheSizeLimit) {
  EXPECT_EQ(parse_json('"' + std::string(4 << 20, 'x') + '"').get<std::string>().size(), 4U << 20U);
  EXPECT_EQ(message_of<ParseError>([] { parse_json(std::string(detail::max_json_bytes + 1, ' ')); }),
            "JSON is larger than 256 MiB");
}

TEST(JsonDecode, RecursiveStructsHaveADepthLimit) {
  const auto chain = [](int parts) {
    std::string text = "{}";
    for (int i = 0; i < parts; ++i) text = R"({"parts":[)" + text + "]}";
    return text;
  };
  EXPECT_EQ(from_text<Part>(chain(249)).parts.size(), 1U);
  EXPECT_THAT(error_of<Part>(chain(251)), ::testing::EndsWith("parts: nested deeper than 500 levels"));
}

}  // namespace
}  // namespace skeg::sample
