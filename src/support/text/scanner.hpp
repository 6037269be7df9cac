#pragma once

#include <charconv>
#include <cstddef>
#include <optional>
#include <string_view>
#include <system_error>

namespace skeg::detail {

inline constexpr std::string_view decimal_digits = "0123456789";
inline constexpr std::string_view white_space = " \t\r\n";

/// The integer that all of `text` spells, with an optional sign. Empty if it spells none, or one that does not fit.
template <class Integer>
std::optional<Integer> to_integer(std::string_view text, int base = 10) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  Integer value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return value;
}

/// Consumes a text from the front, for the small grammars.
class Scanner {
 public:
  explicit Scanner(std::string_view text) : rest_(text) {}

  bool done() const { return rest_.empty(); }
  std::string_view rest() const { return rest_; }

  /// Consumes `prefix` if it comes next.
  bool accept(std::string_view prefix) {
    if (!rest_.starts_with(prefix)) return false;
    rest_.remove_prefix(prefix.size());
    return true;
  }

  /// Consumes the next character if it is one of `characters`.
  bool accept_one_of(std::string_view characters) {
    return !done() && characters.find(rest_.front()) != std::string_view::npos && !take(1).empty();
  }

  /// Consumes a sign if there is one, and says whether it was a minus.
  bool take_sign() { return !accept("+") && accept("-"); }

  std::string_view take(std::size_t at_most) {
    const std::string_view taken = rest_.substr(0, at_most);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::string_view take_while(std::string_view characters) { return take(rest_.find_first_not_of(characters)); }
  std::string_view take_until(std::string_view characters) { return take(rest_.find_first_of(characters)); }

 private:
  std::string_view rest_;
};

}  // namespace skeg::detail
