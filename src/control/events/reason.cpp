#include "control/events/reason.hpp"

namespace skeg::detail {

std::string as_reason(std::string_view text) {
  constexpr std::size_t longest = 128;
  std::string reason;
  bool starts_word = false;
  for (const char c : text.substr(0, longest)) {
    const bool lower = c >= 'a' && c <= 'z';
    const bool kept = lower || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9' && !reason.empty());
    if (kept) reason += lower && (starts_word || reason.empty()) ? static_cast<char>(c - 'a' + 'A') : c;
    starts_word = !kept;
  }
  return reason.empty() ? "Unknown" : reason;
}

}  // namespace skeg::detail
