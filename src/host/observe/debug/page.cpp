#include "host/observe/debug/page.hpp"

#include <string_view>

#include <openssl/sha.h>

#include "support/text/base64.hpp"

namespace skeg::detail {
namespace {

// cmake/embed.cmake makes these files.
constexpr std::string_view markup =
#include "page.html.inc"
    ;
constexpr std::string_view style =
#include "page.css.inc"
    ;
constexpr std::string_view script =
#include "page.js.inc"
    ;

std::string hash_source(std::string_view text) {
  std::string digest(SHA256_DIGEST_LENGTH, '\0');
  SHA256(reinterpret_cast<const unsigned char*>(text.data()), text.size(),
         reinterpret_cast<unsigned char*>(digest.data()));
  return "'sha256-" + base64_encode(digest) + "'";
}

}  // namespace

HttpResponse diagnostics_page() {
  std::string page(markup);
  page.insert(page.find("</script>"), script);
  page.insert(page.find("</style>"), style);
  return {.content_type = "text/html; charset=utf-8", .body = std::move(page)};
}

const std::string& content_security_policy() {
  static const std::string policy = "default-src 'none'; script-src " + hash_source(script) + "; style-src " +
                                    hash_source(style) +
                                    "; connect-src 'self'; base-uri 'none'; form-action 'none'; "
                                    "frame-ancestors 'none'; require-trusted-types-for 'script'";
  return policy;
}

}  // namespace skeg::detail
