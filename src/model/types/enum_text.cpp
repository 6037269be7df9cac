#include "model/types/enum_text.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <mutex>
#include <string>

#include "model/types/access.hpp"

namespace skeg::detail {
namespace {

constexpr std::size_t max_unknown_texts = 256;

struct UnknownTexts {
  std::mutex mutex{};
  std::map<const Type*, std::map<std::string, std::int64_t, std::less<>>> values{};
};

UnknownTexts& unknown_texts() {
  static auto& texts = *new UnknownTexts;  // Never destroyed: other threads may decode while the program exits.
  return texts;
}

const Enumerator* find_enumerator(const Type& type, std::int64_t value) {
  const auto found = std::ranges::find(type.enumerators, value, &Enumerator::value);
  return found == type.enumerators.end() ? nullptr : &*found;
}

/// Counts down from the top of the enum's range, past its enumerators. Not positive if there are too few.
std::int64_t spare_value(const Type& type, std::size_t position) {
  constexpr auto top = static_cast<std::uint64_t>(std::numeric_limits<std::int64_t>::max());
  auto value = static_cast<std::int64_t>(std::min(range_of(type).max, top));
  while (find_enumerator(type, value) || position-- > 0) --value;
  return value;
}

}  // namespace

std::int64_t enum_value(const Type& type, std::string_view text) {
  const auto known = std::ranges::find(type.enumerators, text, &Enumerator::name);
  if (known != type.enumerators.end()) return known->value;

  const std::scoped_lock lock{unknown_texts().mutex};
  auto& values = unknown_texts().values[&type];
  if (const auto seen = values.find(text); seen != values.end()) return seen->second;
  const std::int64_t value = spare_value(type, values.size() + 1);
  if (value <= 0 || values.size() == max_unknown_texts) return spare_value(type, 0);
  values.emplace(text, value);
  return value;
}

std::optional<std::string_view> enum_text(const Type& type, std::int64_t value) {
  if (const Enumerator* known = find_enumerator(type, value)) return known->name;
  const std::scoped_lock lock{unknown_texts().mutex};
  for (const auto& [text, spare] : unknown_texts().values[&type]) {
    if (spare == value) return text;
  }
  return std::nullopt;
}

}  // namespace skeg::detail
