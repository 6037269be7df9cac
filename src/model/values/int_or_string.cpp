#include <skeg/model/int_or_string.hpp>

#include "support/text/scanner.hpp"

namespace skeg {

IntOrString IntOrString::parse(std::string_view text) {
  const auto number = detail::to_integer<std::int32_t>(text);
  if (number && std::to_string(*number) == text) return *number;
  return std::string{text};
}

}  // namespace skeg
