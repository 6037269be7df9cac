#include "support/system/files.hpp"

#include <string>

#include <gtest/gtest.h>
#include <unistd.h>

#include "support/system/scratch_folder.hpp"

namespace skeg::test {
namespace {

TEST(ReplaceFile, IsNotBlockedByTheDraftOfAKilledProcessWithTheSameId) {
  const detail::ScratchFolder folder;
  const auto file = folder.write("index.yaml", "old");
  folder.write("index.yaml.new-" + std::to_string(::getpid()), "half");
  detail::replace_file(file, "new");
  EXPECT_EQ(detail::read_file(file, 1), "new");
}

}  // namespace
}  // namespace skeg::test
