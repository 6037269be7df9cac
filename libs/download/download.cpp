#include "download/download.hpp"

#include <cstddef>
#include <memory>
#include <new>

#include <curl/curl.h>

#include <skeg/model/error.hpp>

#include "download/url.hpp"
#include "support/system/system_ca.hpp"

namespace skeg::web {
namespace {

constexpr std::size_t max_download_bytes = std::size_t{64} << 20U;

std::size_t append_to_body(char* data, std::size_t /*one*/, std::size_t size, void* text) {
  auto& body = *static_cast<std::string*>(text);
  if (body.size() + size > max_download_bytes) return CURL_WRITEFUNC_ERROR;
  body.append(data, size);
  return size;
}

int is_stopped(void* stop, curl_off_t, curl_off_t, curl_off_t, curl_off_t) {
  return static_cast<const std::stop_token*>(stop)->stop_requested() ? 1 : 0;
}

}  // namespace

std::string download(const std::string& url, const std::stop_token& stop) {
  const std::unique_ptr<CURL, void (*)(CURL*)> handle(curl_easy_init(), curl_easy_cleanup);
  if (!handle) throw std::bad_alloc{};
  CURL* easy = handle.get();
  std::string body;
  curl_easy_setopt(easy, CURLOPT_URL, url.c_str());
  curl_easy_setopt(easy, CURLOPT_USERAGENT, "skeg");
  curl_easy_setopt(easy, CURLOPT_PROTOCOLS_STR, "http,https");
  curl_easy_setopt(easy, CURLOPT_REDIR_PROTOCOLS_STR, url.starts_with("https") ? "https" : "http,https");
  curl_easy_setopt(easy, CURLOPT_FOLLOWLOCATION, 1L);
  curl_easy_setopt(easy, CURLOPT_MAXREDIRS, 10L);
  curl_easy_setopt(easy, CURLOPT_FAILONERROR, 1L);
  curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(easy, CURLOPT_CONNECTTIMEOUT, 30L);
  curl_easy_setopt(easy, CURLOPT_LOW_SPEED_LIMIT, 1L);
  curl_easy_setopt(easy, CURLOPT_LOW_SPEED_TIME, 30L);
  curl_easy_setopt(easy, CURLOPT_TIMEOUT, 300L);
  curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, append_to_body);
  curl_easy_setopt(easy, CURLOPT_WRITEDATA, &body);
  curl_easy_setopt(easy, CURLOPT_NOPROGRESS, 0L);
  curl_easy_setopt(easy, CURLOPT_XFERINFOFUNCTION, is_stopped);
  curl_easy_setopt(easy, CURLOPT_XFERINFODATA, &stop);
  // A machine with no authorities of its own may have those that came with libcurl.
  if (std::error_code unreadable; std::filesystem::exists(detail::system_ca_file(), unreadable)) {
    curl_easy_setopt(easy, CURLOPT_CAINFO, detail::system_ca_file().c_str());
    curl_easy_setopt(easy, CURLOPT_PROXY_CAINFO, detail::system_ca_file().c_str());
  }

  const CURLcode result = curl_easy_perform(easy);
  long status = 0;
  curl_easy_getinfo(easy, CURLINFO_RESPONSE_CODE, &status);
  if (result == CURLE_OK && status == 200) return body;
  std::string cause = curl_easy_strerror(result);
  if (result == CURLE_OK || result == CURLE_HTTP_RETURNED_ERROR)
    cause = "the server answered " + std::to_string(status);
  if (result == CURLE_WRITE_ERROR) cause = "it is larger than 64 MiB";
  throw Error("cannot download " + shown_url(url) + ": " + cause);
}

}  // namespace skeg::web
