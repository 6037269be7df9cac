#include "support/text/secret_mask.hpp"

#include <random>

#include <gmock/gmock.h>

#include "support/text/base64.hpp"

namespace skeg::detail {
namespace {

std::string masked(const std::string& value, const std::string& text) {
  SecretMask mask;
  mask.add(value);
  return mask.masked(text);
}

TEST(SecretMasks, FindAValueInEachOfItsForms) {
  EXPECT_EQ(masked("49172\n", "pin49172 or NDkxNzI= or NDkxNzIK"), "pin[secret] or [secret] or [secret]");
  EXPECT_EQ(masked("a\"b/c d", R"(a\"b/c d, db://u:a%22b%2Fc%20d@host)"), "[secret], db://u:[secret]@host");
  EXPECT_EQ(masked("[db]\n  password = hunter2\n", "bad line: password = hunter2 in [db]"),
            "bad line: [secret] in [db]");
  EXPECT_EQ(masked("\xfb\xff\xfe\xfb\xff", "as -__--_8 in a URL"), "as [secret] in a URL");
}

TEST(SecretMasks, TakeAVeryShortValueOnlyAsAWord) {
  EXPECT_EQ(masked("12", "12 of 123 in v12, or MTI="), "[secret] of 123 in v12, or [secret]");
  EXPECT_EQ(masked("", "nothing to hide"), "nothing to hide");
}

TEST(SecretMasks, HideAValueAnywhereInBase64AndAreIdempotent) {
  for (unsigned seed = 0; seed < 2000; ++seed) {
    std::mt19937 dice(seed);
    const auto bytes = [&](std::size_t least) {
      std::string text(least + dice() % 9, ' ');
      for (char& c : text) c = static_cast<char>('!' + dice() % 94);
      return text;
    };
    const std::string value = seed == 0 ? "secret" : bytes(4);
    const std::string encoded = base64_encode(bytes(0) + value + bytes(0));
    const std::string once = masked(value, "(" + std::string(dice() % 6, 'x') + encoded + ") " + value);
    ASSERT_EQ(once, "([secret]) [secret]") << "seed " << seed;
    ASSERT_EQ(masked(value, once), once) << "seed " << seed;
  }
}

}  // namespace
}  // namespace skeg::detail
