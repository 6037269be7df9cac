#include "support/system/scratch_folder.hpp"

#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <string>
#include <system_error>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <skeg/model/error.hpp>

namespace skeg::detail {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view prefix = "skeg-scratch-";
/// Written once the owner holds the lock, so a folder that is still being set up is not taken for a stale one.
constexpr const char* marker = ".locked-by-its-owner";

Descriptor open_folder(const fs::path& path) {
  return Descriptor(::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
}

// The kernel drops a lock when its holder dies. A process id would not do: ids are reused, and differ in containers.
void sweep(const fs::path& parent) {
  std::error_code ignored;
  for (fs::directory_iterator entry(parent, ignored), end; entry != end; entry.increment(ignored)) {
    const fs::path& path = entry->path();
    if (!path.filename().string().starts_with(prefix) || !fs::exists(path / marker, ignored)) continue;
    const Descriptor folder = open_folder(path);
    struct stat facts{};
    const bool ours = folder && ::fstat(folder.get(), &facts) == 0 && facts.st_uid == ::geteuid();
    if (ours && ::flock(folder.get(), LOCK_EX | LOCK_NB) == 0) fs::remove_all(path, ignored);
  }
}

}  // namespace

ScratchFolder::ScratchFolder(const fs::path& parent) {
  sweep(parent);
  std::string name = fs::absolute(parent / prefix).string() + "XXXXXX";
  if (::mkdtemp(name.data()) == nullptr) {
    throw Error("cannot make a folder in " + parent.string() + ": " + std::generic_category().message(errno));
  }
  path_ = name;
  lock_ = open_folder(path_);
  if (::flock(lock_.get(), LOCK_EX) == 0) write(marker, "");
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

fs::path ScratchFolder::fresh_path(std::string_view stem) const {
  return path_ / (std::string(stem) + "-" + std::to_string(++count_));
}

fs::path ScratchFolder::write(const fs::path& name, std::string_view text) const {
  fs::path path = path_ / name;
  std::ofstream file(path, std::ios::binary);
  if (!(file << text << std::flush)) throw Error("cannot write " + path.string());
  return path;
}

fs::path ScratchFolder::write_fresh(std::string_view stem, std::string_view text) const {
  return write(fresh_path(stem), text);
}

}  // namespace skeg::detail
