#pragma once

#include <stop_token>
#include <string>

namespace skeg::web {

/// The body at an http or https URL, up to 64 MiB. Throws `Error`, also when `stop` fires.
std::string download(const std::string& url, const std::stop_token& stop = {});

}  // namespace skeg::web
