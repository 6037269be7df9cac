#pragma once

#include <filesystem>
#include <stop_token>
#include <string>

#include "support/system/scratch_folder.hpp"

namespace skeg::harness {

/// A URL without the parts that may hold credentials, and any other text as it is.
std::string shown_location(const std::string& text);

/// Unpacks the tar archive at a URL, and gives the folder inside that is named like the archive, or else its top.
std::filesystem::path download_archive(const std::string& url, const detail::ScratchFolder& scratch,
                                       const std::stop_token& stop);

}  // namespace skeg::harness
