#include "download/url.hpp"

#include <algorithm>
#include <cctype>
#include <memory>

#include <curl/curl.h>

namespace skeg::web {
namespace {

using ParsedUrl = std::unique_ptr<CURLU, void (*)(CURLU*)>;

/// Null if it is malformed.
ParsedUrl parsed_url(const std::string& url) {
  ParsedUrl parsed(curl_url(), curl_url_cleanup);
  if (curl_url_set(parsed.get(), CURLUPART_URL, url.c_str(), CURLU_NON_SUPPORT_SCHEME) != CURLUE_OK) parsed.reset();
  return parsed;
}

std::string part_of(const ParsedUrl& url, CURLUPart part) {
  char* text = nullptr;
  curl_url_get(url.get(), part, &text, part == CURLUPART_PORT ? CURLU_DEFAULT_PORT : 0);
  const std::unique_ptr<char, void (*)(void*)> owner(text, curl_free);
  return text == nullptr ? "" : text;
}

}  // namespace

std::string with_credentials_of(const std::string& lender, const std::string& url) {
  const ParsedUrl from = parsed_url(lender);
  const ParsedUrl to = parsed_url(url);
  if (!from || !to || part_of(from, CURLUPART_USER).empty() || !part_of(to, CURLUPART_USER).empty()) return url;
  for (const CURLUPart part : {CURLUPART_SCHEME, CURLUPART_HOST, CURLUPART_PORT}) {
    if (part_of(from, part) != part_of(to, part)) return url;
  }
  for (const CURLUPart part : {CURLUPART_USER, CURLUPART_PASSWORD}) {
    curl_url_set(to.get(), part, part_of(from, part).c_str(), 0);
  }
  return part_of(to, CURLUPART_URL);
}

bool is_http_url(std::string_view text) { return text.starts_with("http://") || text.starts_with("https://"); }

std::string public_url(std::string_view url) {
  // An unescaped / or # in a password makes the URL malformed, and then no telling where the password ends.
  if (url.find('@') != std::string_view::npos && !parsed_url(std::string(url))) return "(a malformed URL)";
  std::string shown(url.substr(0, url.find_first_of("?#")));
  const std::size_t scheme = shown.find("://");
  const std::size_t host = scheme == std::string::npos ? 0 : scheme + 3;
  const std::size_t at = shown.rfind('@', shown.find('/', host));
  if (at != std::string::npos && at >= host) shown.erase(host, at + 1 - host);
  return shown;
}

std::string shown_url(std::string_view url) {
  // A password with an unescaped / after digits alone reads as a port, and then a path.
  const std::size_t scheme = url.substr(0, url.find_first_of("?#")).find("://");
  const std::size_t host = scheme == std::string_view::npos ? 0 : scheme + 3;
  const std::size_t path = url.find_first_of("/?#", host);
  const std::size_t at = url.find('@');
  if (at != std::string_view::npos && at > path && url.find(':', host) < path && parsed_url(std::string(url))) {
    return std::string(url.substr(0, host)) + "(what may hold a password)";
  }
  return public_url(url);
}

std::string url_below(std::string_view base, std::string_view path) {
  const std::size_t query = std::min(base.find('?'), base.size());
  std::string url(base.substr(0, query));
  if (!url.ends_with('/')) url += '/';
  for (const char letter : path) {
    const auto byte = static_cast<unsigned char>(letter);
    if (std::isalnum(byte) != 0 || std::string_view("-._~/").find(letter) != std::string_view::npos) {
      url += letter;
    } else {
      url += {'%', "0123456789ABCDEF"[byte / 16], "0123456789ABCDEF"[byte % 16]};
    }
  }
  return url.append(base.substr(query));
}

}  // namespace skeg::web
