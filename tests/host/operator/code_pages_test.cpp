#include "host/cli/code_pages.hpp"

#include <cstdint>

#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/mman.h>

#include "measure/readings.hpp"
#include "support/system/descriptor.hpp"

namespace skeg::detail {
namespace {

bool is_mapped_in(const void* address) {
  const Descriptor pages{open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC)};
  std::uint64_t entry = 0;
  const auto offset = static_cast<off_t>(reinterpret_cast<std::uintptr_t>(address) / getpagesize() * sizeof entry);
  return pread(pages.get(), &entry, sizeof entry, offset) > 0 && entry >> 63U != 0;
}

// Another thread could unmap any other file at that moment, and the heap take its place.
TEST(CodePages, OnlyThoseOfTheProgramAndItsLibrariesAreReleased) {
  const Descriptor file{open("/proc/self/exe", O_RDONLY | O_CLOEXEC)};
  void* own = mmap(nullptr, 1, PROT_READ, MAP_PRIVATE | MAP_POPULATE, file.get(), 0);
  ASSERT_TRUE(is_mapped_in(own));
  const long before = measure::process_status(getpid(), "RssFile");
  release_code_pages();
  EXPECT_LT(measure::process_status(getpid(), "RssFile"), before);
  EXPECT_TRUE(is_mapped_in(own));
  munmap(own, 1);
}

}  // namespace
}  // namespace skeg::detail
