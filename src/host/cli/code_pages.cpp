#include "host/cli/code_pages.hpp"

#include <cstddef>
#include <cstdint>
#include <fstream>
#include <span>
#include <sstream>
#include <string>
#include <vector>

#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

namespace skeg::detail {
namespace {

struct AddressRange {
  std::uintptr_t begin{};
  std::uintptr_t end{};
};

/// A page that the loader or a debugger has written to would not come back as it was.
std::vector<AddressRange> unwritten_mappings() {
  std::vector<AddressRange> unwritten;
  std::string heading;
  std::ifstream mappings{"/proc/self/smaps"};
  for (std::string line; std::getline(mappings, line);) {
    if (line.find(':') > line.find(' ')) heading = line;
    if (!line.starts_with("Anonymous:") || !line.ends_with(" 0 kB")) continue;
    AddressRange range;
    char dash{};
    if (std::istringstream{heading} >> std::hex >> range.begin >> dash >> range.end) unwritten.push_back(range);
  }
  return unwritten;
}

// The loader holds its lock meanwhile, so nothing else can take the place of this library.
int release_segments(dl_phdr_info* library, std::size_t /*size*/, void* unwritten) {
  const auto page = static_cast<std::uintptr_t>(getpagesize());
  for (const auto& segment : std::span{library->dlpi_phdr, library->dlpi_phnum}) {
    if (segment.p_type != PT_LOAD || (segment.p_flags & PF_W) != 0) continue;
    const std::uintptr_t begin = library->dlpi_addr + segment.p_vaddr;
    for (const AddressRange& range : *static_cast<std::vector<AddressRange>*>(unwritten)) {
      if (range.begin + page <= begin || range.end >= begin + segment.p_memsz + page) continue;
      // NOLINTNEXTLINE(performance-no-int-to-ptr)
      madvise(reinterpret_cast<void*>(range.begin), range.end - range.begin, MADV_DONTNEED);
    }
  }
  return 0;
}

}  // namespace

void release_code_pages() {
  std::vector<AddressRange> unwritten = unwritten_mappings();
  dl_iterate_phdr(release_segments, &unwritten);
}

}  // namespace skeg::detail
