#include <cstdint>
#include <limits>
#include <string>

#include <gmock/gmock.h>

#include <skeg/model/error.hpp>

#include "support/protobuf_wire.hpp"

namespace skeg::detail::protobuf {
namespace {

using namespace std::literals;

void read_all(std::string_view message) {
  for (WireReader in{message}; in.next();) {
  }
}

TEST(WireReader, ReadsEachWireType) {
  WireReader in{"\x08\x96\x01\x12\x02hi\x1D\x01\x02\x00\x00\x21\x00\x00\x00\x00\x00\x00\x00\x80"sv};
  ASSERT_TRUE(in.next());
  EXPECT_EQ(in.field().number, 1U);
  EXPECT_EQ(in.field().varint(), 150U);
  EXPECT_THROW(in.field().bytes(), ParseError);
  ASSERT_TRUE(in.next());
  EXPECT_EQ(in.field().bytes(), "hi");
  EXPECT_EQ(in.field().encoded, "\x12\x02hi");
  EXPECT_THROW(in.field().varint(), ParseError);
  ASSERT_TRUE(in.next());
  EXPECT_EQ(in.field().scalar, 0x201U);
  ASSERT_TRUE(in.next());
  EXPECT_EQ(in.field().scalar, std::uint64_t{1} << 63U);
  EXPECT_FALSE(in.next());
}

TEST(WireReader, RefusesMalformedFields) {
  for (const std::string_view message : {
           "\x08"sv,                                              // no value
           "\x08\x80"sv,                                          // half a number
           "\x08\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\x01"sv,  // eleven bytes
           "\x0A\x03hi"sv,                                        // too short
           "\x0A\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\x01hi"sv,    // a length that would wrap round
           "\x00\x00"sv,                                          // field 0
           "\x88\x80\x80\x80\x80\x01\x00"sv,                      // a number that would wrap round to 1
           "\x0B"sv,                                              // a group
           "\x09\x00"sv,                                          // one byte of eight
       }) {
    EXPECT_THROW(read_all(message), ParseError) << ::testing::PrintToString(message);
  }
}

TEST(Varint, ComesBackAtEveryLength) {
  for (std::uint64_t value = std::numeric_limits<std::uint64_t>::max(); value != 0; value >>= 1U) {
    for (const std::uint64_t edge : {value, value + 1}) {
      std::string encoded;
      append_varint(encoded, edge);
      std::string_view rest = encoded;
      EXPECT_EQ(take_varint(rest), edge);
      EXPECT_TRUE(rest.empty());
    }
  }
}

}  // namespace
}  // namespace skeg::detail::protobuf
