#include "support/text/base64.hpp"

#include <gtest/gtest.h>

#include "support/property.hpp"

namespace skeg::detail {
namespace {

TEST(Base64, PadsToGroupsOfFour) {
  EXPECT_EQ(base64_encode(""), "");
  EXPECT_EQ(base64_encode("s"), "cw==");
  EXPECT_EQ(base64_encode("sk"), "c2s=");
  EXPECT_EQ(base64_encode("ske"), "c2tl");
  EXPECT_EQ(base64_encode("\xFB\xFF\xFE"), "+//+");
}

TEST(Base64, SkipsLineBreaks) { EXPECT_EQ(base64_decode("c2\r\ntlZw=\n=\n"), "skeg"); }

TEST(Base64, RefusesBadPaddingAndOtherAlphabets) {
  for (const char* text : {"cw", "cw=", "c===", "====", "cw==cw==", "c2tl=", "c2 tl", "-__-", "c2t\xFF"}) {
    EXPECT_EQ(base64_decode(text), std::nullopt) << text;
  }
}

TEST(Base64, RoundTripsAnyBytes) {
  test::check_property(
      [](const std::string& bytes) { RC_ASSERT(base64_decode(base64_encode(bytes)).value() == bytes); });
}

}  // namespace
}  // namespace skeg::detail
