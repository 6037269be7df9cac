#include "host/cli/code_pages.hpp"

#include <cstddef>
#include <fstream>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include <sys/mman.h>

namespace skeg::detail {

void release_code_pages() {
  std::vector<std::pair<void*, void*>> unchanged;
  std::pair<void*, void*> range;
  bool is_from_file = false;
  std::ifstream mappings{"/proc/self/smaps"};
  for (std::string line; std::getline(mappings, line);) {
    std::istringstream words{line};
    if (line.find(':') > line.find(' ')) {
      char dash{};
      std::string rights;
      words >> range.first >> dash >> range.second >> rights;
      is_from_file = (rights == "r-xp" || rights == "r--p") && line.find(" /") != std::string::npos;
    } else if (is_from_file && line.starts_with("Anonymous:")) {
      // A page that the loader or a debugger has written to would not come back as it was.
      std::string name;
      std::size_t written = 1;
      if (words >> name >> written && written == 0) unchanged.push_back(range);
    }
  }
  for (const auto& [begin, end] : unchanged) {
    madvise(begin, static_cast<std::size_t>(static_cast<char*>(end) - static_cast<char*>(begin)), MADV_DONTNEED);
  }
}

}  // namespace skeg::detail
