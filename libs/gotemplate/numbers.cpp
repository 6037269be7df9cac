#include "gotemplate/numbers.hpp"

#include <array>
#include <charconv>
#include <cmath>
#include <limits>

namespace skeg::gotemplate::detail {
namespace {

/// True for a minus.
bool take_sign(std::string_view& text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  return negative;
}

bool take_base_prefix(std::string_view& text, char letter) {
  const bool found = text.size() > 2 && text[0] == '0' && (text[1] | 0x20) == letter;
  if (found) text.remove_prefix(2);
  return found;
}

bool has_stray_underscore(std::string_view text) {
  return text.starts_with('_') || text.ends_with('_') || text.find("__") != std::string_view::npos;
}

std::string without_underscores(std::string_view text) {
  std::string digits(text);
  std::erase(digits, '_');
  return digits;
}

}  // namespace

std::optional<std::int64_t> parse_integer(std::string_view text, int base) {
  const bool negative = take_sign(text);
  if (has_stray_underscore(text) || (base != 0 && text.find('_') != std::string_view::npos)) return {};
  if (base == 0) {
    base = take_base_prefix(text, 'x')                            ? 16
           : take_base_prefix(text, 'b')                          ? 2
           : take_base_prefix(text, 'o') || text.starts_with('0') ? 8
                                                                  : 10;
  }
  const std::string digits = without_underscores(text);
  std::uint64_t size = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), size, base);
  const std::uint64_t largest = std::uint64_t{std::numeric_limits<std::int64_t>::max()} + (negative ? 1 : 0);
  if (error != std::errc() || end != digits.data() + digits.size() || size > largest) return {};
  return static_cast<std::int64_t>(negative ? 0 - size : size);
}

std::optional<double> parse_double(std::string_view text) {
  const bool negative = take_sign(text);
  if (has_stray_underscore(text)) return {};
  const bool hex = take_base_prefix(text, 'x');
  if (text.starts_with('-') || (hex && text.find_first_of("pP") == std::string_view::npos)) return {};
  const std::string digits = without_underscores(text);
  double value = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value,
                                            hex ? std::chars_format::hex : std::chars_format::general);
  if (error != std::errc() || end != digits.data() + digits.size()) return {};
  return negative ? -value : value;
}

std::string digits_of(std::uint64_t number, int base, std::size_t width) {
  std::array<char, 64> buffer{};
  std::string digits(buffer.data(), std::to_chars(buffer.data(), buffer.data() + buffer.size(), number, base).ptr);
  if (digits.size() < width) digits.insert(0, width - digits.size(), '0');
  return digits;
}

std::string format_double(double value, char style, std::optional<int> precision) {
  if (std::isnan(value)) return "NaN";
  if (std::isinf(value)) return value > 0 ? "+Inf" : "-Inf";
  if (style == 'g' && !precision) {
    const double size = std::abs(value);
    style = size != 0 && (size < 1e-4 || size >= 1e6) ? 'e' : 'f';
  }
  if (style == 'f' && !precision && std::abs(value) >= 1e16) {
    // Go pads the shortest digits with zeros, where to_chars prints the exact ones.
    std::string digits = format_double(value, 'e');
    const std::size_t mark = digits.find('e');
    const std::size_t size = std::stoul(digits.substr(mark + 1)) + (value < 0 ? 2 : 1);
    digits.resize(mark);
    std::erase(digits, '.');
    digits.resize(size, '0');
    return digits;
  }
  const auto format = style == 'e'   ? std::chars_format::scientific
                      : style == 'f' ? std::chars_format::fixed
                                     : std::chars_format::general;
  constexpr std::size_t longest_without_precision = 350;
  std::string text(longest_without_precision + precision.value_or(0), '\0');
  char* const end = text.data() + text.size();
  const auto result = precision ? std::to_chars(text.data(), end, value, format, *precision)
                                : std::to_chars(text.data(), end, value, format);
  text.resize(result.ptr - text.data());
  return text;
}

}  // namespace skeg::gotemplate::detail
