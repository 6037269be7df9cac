#include "support/system/scratch_folder.hpp"

#include <gtest/gtest.h>

namespace skeg::detail {
namespace {

namespace fs = std::filesystem;

TEST(ScratchFolder, IsPrivateAndGoesWithItsOwner) {
  fs::path path;
  {
    const ScratchFolder folder;
    path = folder.write("key", "secret").parent_path();
    EXPECT_EQ(fs::status(path).permissions(), fs::perms::owner_all);
  }
  EXPECT_FALSE(fs::exists(path));
}

TEST(ScratchFolder, SweepsOnlyFoldersWhoseOwnerIsDead) {
  const ScratchFolder parent;
  const ScratchFolder living(parent.path());
  // A copy is what a killed owner leaves: the same files, and no lock.
  const auto dead = parent.path() / "skeg-scratch-dead";
  const auto foreign = parent.path() / "something-else";
  fs::copy(living.path(), dead);
  fs::copy(living.path(), foreign);

  const ScratchFolder next(parent.path());
  EXPECT_FALSE(fs::exists(dead));
  EXPECT_TRUE(fs::exists(living.path()));
  EXPECT_TRUE(fs::exists(foreign));
}

}  // namespace
}  // namespace skeg::detail
