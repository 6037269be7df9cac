#include "harness/files/remote.hpp"

#include <memory>
#include <new>

#include <archive.h>
#include <archive_entry.h>

#include <skeg/client/errors.hpp>

#include "download/download.hpp"
#include "download/url.hpp"
#include "support/text/text.hpp"

namespace skeg::harness {
namespace {

constexpr la_int64_t max_unpacked_bytes = la_int64_t{1} << 30;
constexpr la_int64_t bytes_per_member = 4096;

void unpack_into(const std::filesystem::path& folder, const std::string& bytes, const std::string& source,
                 const std::stop_token& stop) {
  const std::unique_ptr<archive, int (*)(archive*)> reader(archive_read_new(), archive_read_free);
  if (!reader) throw std::bad_alloc();
  const auto failure = [&](const char* cause) {
    return Error("cannot unpack " + source + ": " + detail::one_line(cause != nullptr ? cause : "it is damaged"));
  };
  const auto checked = [&](int result) {
    if (result < ARCHIVE_WARN) throw failure(archive_error_string(reader.get()));
    return result;
  };
  for (const auto support :
       {archive_read_support_format_tar, archive_read_support_filter_gzip, archive_read_support_filter_bzip2,
        archive_read_support_filter_xz, archive_read_support_filter_zstd}) {
    // A warning here means that it would run another program.
    if (support(reader.get()) != ARCHIVE_OK) throw failure(archive_error_string(reader.get()));
  }
  checked(archive_read_open_memory(reader.get(), bytes.data(), bytes.size()));
  const auto inside = [top = std::filesystem::canonical(folder).string() + "/"](const char* name) {
    return top + name;
  };
  la_int64_t room = max_unpacked_bytes;
  for (archive_entry* entry = nullptr; checked(archive_read_next_header(reader.get(), &entry)) != ARCHIVE_EOF;) {
    if (stop.stop_requested()) throw Cancelled();
    const char* name = archive_entry_pathname(entry);
    const char* linked = archive_entry_hardlink(entry);
    const auto type = archive_entry_filetype(entry);
    if (name == nullptr || (type != AE_IFREG && type != AE_IFDIR && type != AE_IFLNK && linked == nullptr)) {
      throw failure("it holds something other than files, folders and links");
    }
    if (archive_entry_size(entry) > room - bytes_per_member) throw failure("it unpacks to more than 1 GiB");
    room -= archive_entry_size(entry) + bytes_per_member;
    if (linked != nullptr) archive_entry_copy_hardlink(entry, inside(linked).c_str());
    archive_entry_copy_pathname(entry, inside(name).c_str());
    // This call turns even a refusal into a warning.
    if (archive_read_extract(reader.get(), entry, ARCHIVE_EXTRACT_SECURE_NODOTDOT | ARCHIVE_EXTRACT_SECURE_SYMLINKS) !=
        ARCHIVE_OK) {
      throw failure(archive_error_string(reader.get()));
    }
  }
}

}  // namespace

std::string shown_location(const std::string& text) { return web::is_http_url(text) ? web::shown_url(text) : text; }

std::filesystem::path download_archive(const std::string& url, const detail::ScratchFolder& scratch,
                                       const std::stop_token& stop) {
  auto folder = scratch.fresh_path("tests");
  std::filesystem::create_directory(folder);
  unpack_into(folder, web::download(url, stop), web::shown_url(url), stop);
  std::filesystem::path name = std::filesystem::path(web::public_url(url)).stem();
  if (name.extension() == ".tar") name = name.stem();
  const bool named = !name.string().starts_with('.') && std::filesystem::is_directory(folder / name);
  return named ? folder / name : folder;
}

}  // namespace skeg::harness
