#include "control/children/kind_notes.hpp"

#include <gtest/gtest.h>

namespace skeg::detail {
namespace {

TEST(KindNotes, AreReadBackInEitherFormAndNotedOnce) {
  for (const char* group : {"", "apps", "networking.k8s.io"}) {
    for (const bool takes_over : {false, true}) {
      const Resource resource{.group = group, .version = "v1beta1", .kind = "Thing"};
      std::set<std::string> entries;
      ASSERT_TRUE(note_kind(entries, resource, takes_over));
      const KindName name = kind_in_note(*entries.begin()).value();
      EXPECT_EQ(name.api_version, resource.api_version());
      EXPECT_EQ(name.kind, "Thing");
      EXPECT_FALSE(note_kind(entries, resource, true));
      EXPECT_FALSE(note_kind(entries, resource, false));
    }
  }
  EXPECT_FALSE(kind_in_note("Thing"));
}

}  // namespace
}  // namespace skeg::detail
