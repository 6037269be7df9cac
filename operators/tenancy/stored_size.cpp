#include "tenancy/stored_size.hpp"

#include <string_view>

#include "support/text/json.hpp"
#include "support/text/utf8.hpp"

namespace skeg::tenancy {

std::size_t stored_size(const Json& value) {
  const std::string text = detail::json_text(value);
  std::size_t size = text.size();
  // Go escapes these too.
  for (const std::string_view special : {"<", ">", "&", "\u2028", "\u2029"}) {
    for (std::size_t at = text.find(special); at != std::string::npos; at = text.find(special, at + 1)) {
      size += longest_escape - special.size();
    }
  }
  return size;
}

std::size_t size_without_status(Json object) {
  object.erase("status");
  object["metadata"].erase("managedFields");
  object["metadata"].erase("resourceVersion");  // Not stored, and a limit must not depend on its digits.
  return stored_size(object);
}

std::string shortened(const std::string& text, std::size_t bytes) {
  return detail::to_valid_utf8(text, bytes) + (text.size() > bytes ? "..." : "");
}

}  // namespace skeg::tenancy
