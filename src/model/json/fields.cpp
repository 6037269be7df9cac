#include <utility>

#include <skeg/model/json_fields.hpp>

#include "support/text/json.hpp"
#include "support/text/scanner.hpp"

namespace skeg {

const Json& value_at(const Json& root, std::string_view path) {
  const Json* value = &root;
  detail::Scanner steps{path};
  do {
    value = &detail::member(*value, steps.take_until("."));
  } while (steps.accept("."));
  return *value;
}

std::string text_at(const Json& root, std::string_view path) {
  const Json& value = value_at(root, path);
  return value.is_string() ? value.get<std::string>() : std::string();
}

std::optional<std::int64_t> integer_at(const Json& root, std::string_view path) {
  const Json& value = value_at(root, path);
  if (!value.is_number_integer()) return std::nullopt;
  if (value.is_number_unsigned() && !std::in_range<std::int64_t>(value.get<std::uint64_t>())) return std::nullopt;
  return value.get<std::int64_t>();
}

const Json::array_t& items_at(const Json& root, std::string_view path) {
  static const Json::array_t none;
  const Json& value = value_at(root, path);
  return value.is_array() ? value.get_ref<const Json::array_t&>() : none;
}

}  // namespace skeg
