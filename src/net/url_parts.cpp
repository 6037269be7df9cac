#include "net/url_parts.hpp"

#include <memory>

#include <curl/curl.h>

#include "support/text/text.hpp"

namespace skeg::detail {

std::optional<UrlParts> split_url(const std::string& url) {
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> handle{curl_url(), curl_url_cleanup};
  if (url.find('\0') != std::string::npos ||
      curl_url_set(handle.get(), CURLUPART_URL, url.c_str(), CURLU_NON_SUPPORT_SCHEME) != CURLUE_OK) {
    return std::nullopt;
  }
  const auto part = [&](CURLUPart which) -> std::string {
    char* text = nullptr;
    if (curl_url_get(handle.get(), which, &text, 0) != CURLUE_OK) return {};
    const std::unique_ptr<char, decltype(&curl_free)> owner{text, curl_free};
    return text;
  };

  UrlParts parts{.scheme = lower_case(part(CURLUPART_SCHEME)),
                 .host = lower_case(part(CURLUPART_HOST)),
                 .user_info = part(CURLUPART_USER),
                 .path = part(CURLUPART_PATH)};
  if (parts.host.empty()) return std::nullopt;
  if (const auto port = part(CURLUPART_PORT); !port.empty()) parts.port = static_cast<std::uint16_t>(std::stoi(port));
  if (const auto password = part(CURLUPART_PASSWORD); !password.empty()) parts.user_info += ":" + password;
  return parts;
}

}  // namespace skeg::detail
