#include "support/system/files.hpp"

#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <random>
#include <system_error>
#include <utility>

#include <sys/stat.h>
#include <unistd.h>

#include <skeg/model/detail/format.hpp>
#include <skeg/model/error.hpp>

namespace skeg::detail {
namespace {

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using OpenFile = std::unique_ptr<std::FILE, CloseFile>;

std::string last_error() { return std::generic_category().message(errno); }

}  // namespace

FileContent try_to_read(std::FILE* stream, std::size_t max_mebibytes) {
  std::string bytes;
  std::array<char, 16384> buffer{};
  while (std::feof(stream) == 0) {
    bytes.append(buffer.data(), std::fread(buffer.data(), 1, buffer.size(), stream));
    if (std::ferror(stream) != 0) return {.problem = last_error()};
    if (bytes.size() > max_mebibytes << 20U) return {.problem = format("larger than {} MiB", max_mebibytes)};
  }
  return {.bytes = std::move(bytes)};
}

FileContent try_to_read(const std::filesystem::path& file, std::size_t max_mebibytes) {
  const OpenFile open(std::fopen(file.c_str(), "rbe"));
  return open ? try_to_read(open.get(), max_mebibytes) : FileContent{.problem = last_error()};
}

std::string read_file(const std::filesystem::path& file, std::size_t max_mebibytes) {
  FileContent content = try_to_read(file, max_mebibytes);
  if (!content.problem.empty()) throw Error(format("cannot read {}: {}", file.string(), content.problem));
  return std::move(content.bytes);
}

void replace_file(const std::filesystem::path& file, std::string_view content) {
  const std::filesystem::path target = std::filesystem::weakly_canonical(file);  // A link stays a link.
  // Process ids repeat in containers, where a draft that a kill left would be in the way.
  const std::filesystem::path draft = format("{}.new-{}", target.string(), std::random_device{}());
  const auto failure = [&] { return format("cannot write {}: {}", file.string(), last_error()); };
  const OpenFile open(std::fopen(draft.c_str(), "wbxe"));
  if (!open) throw Error(failure());
  struct stat old{};
  const bool done = (::stat(target.c_str(), &old) != 0 || ::fchmod(::fileno(open.get()), old.st_mode) == 0) &&
                    std::fwrite(content.data(), 1, content.size(), open.get()) == content.size() &&
                    std::fflush(open.get()) == 0 && std::rename(draft.c_str(), target.c_str()) == 0;
  if (done) return;
  const std::string message = failure();
  ::unlink(draft.c_str());
  throw Error(message);
}

}  // namespace skeg::detail
