#pragma once

#include <atomic>
#include <filesystem>
#include <string_view>

#include "support/system/descriptor.hpp"

namespace skeg::detail {

/// A private temporary folder. The destructor removes it; if its process is killed, the next one to be made does.
class ScratchFolder {
 public:
  explicit ScratchFolder(const std::filesystem::path& parent = std::filesystem::temp_directory_path());
  ~ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  const std::filesystem::path& path() const { return path_; }

  /// A path inside the folder that no other call gives.
  std::filesystem::path fresh_path(std::string_view stem) const;

  /// Creates or replaces a file, and gives its path.
  std::filesystem::path write(const std::filesystem::path& name, std::string_view text) const;

  /// Writes a file at a `fresh_path`.
  std::filesystem::path write_fresh(std::string_view stem, std::string_view text) const;

 private:
  std::filesystem::path path_;
  Descriptor lock_;
  mutable std::atomic<int> count_ = 0;
};

}  // namespace skeg::detail
