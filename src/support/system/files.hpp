#pragma once

#include <cstddef>
#include <cstdio>
#include <filesystem>
#include <string>
#include <string_view>

namespace skeg::detail {

/// What a read gave, for a caller that words its own error.
struct FileContent {
  std::string bytes{};
  std::string problem{};  ///< Why it failed, such as "larger than 16 MiB". Empty if it did not.
};

FileContent try_to_read(std::FILE* stream, std::size_t max_mebibytes);
FileContent try_to_read(const std::filesystem::path& file, std::size_t max_mebibytes);

/// All of a file, which may be a pipe. Throws `Error`, also past the limit.
std::string read_file(const std::filesystem::path& file, std::size_t max_mebibytes);

/// Creates or replaces a file in one step, so that a failure leaves the old one whole. Throws `Error`.
void replace_file(const std::filesystem::path& file, std::string_view content);

}  // namespace skeg::detail
