#include "harness/files/remote.hpp"

#include <chrono>

#include <skeg/model/error.hpp>

#include "download/download.hpp"
#include "download/url.hpp"
#include "support/system/subprocess.hpp"
#include "support/text/last_lines.hpp"

namespace skeg::harness {

std::string shown_location(const std::string& text) { return web::is_http_url(text) ? web::shown_url(text) : text; }

std::filesystem::path download_archive(const std::string& url, const detail::ScratchFolder& scratch,
                                       const std::stop_token& stop) {
  constexpr std::chrono::minutes time_to_unpack{2};
  const auto archive = scratch.write(scratch.fresh_path("archive"), web::download(url, stop));
  auto folder = scratch.fresh_path("tests");
  std::filesystem::create_directory(folder);
  // tar itself refuses members that would land outside the folder.
  const detail::Subprocess tar({.argv = {"tar", "--no-same-owner", "-xf", archive.string()}, .directory = folder});
  if (tar.wait(detail::now() + time_to_unpack, stop) != 0) {
    throw Error("cannot unpack " + web::shown_url(url) + ": " + detail::last_lines(tar.errors()));
  }
  std::filesystem::path name = std::filesystem::path(web::public_url(url)).stem();
  if (name.extension() == ".tar") name = name.stem();
  const bool named = !name.string().starts_with('.') && std::filesystem::is_directory(folder / name);
  return named ? folder / name : folder;
}

}  // namespace skeg::harness
