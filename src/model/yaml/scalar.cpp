#include "model/yaml/scalar.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <initializer_list>
#include <limits>
#include <utility>

#include "support/text/base64.hpp"
#include "support/text/scanner.hpp"
#include "support/text/utf8.hpp"

namespace skeg::detail::yaml {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

bool is_any(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, text) != words.end();
}

std::optional<Json> resolve_word(std::string_view text) {
  if (text.size() > 5) return std::nullopt;
  if (is_any(text, {"", "~", "null", "Null", "NULL"})) return Json();
  if (is_any(text, {"y", "Y", "yes", "Yes", "YES", "true", "True", "TRUE", "on", "On", "ON"})) return Json(true);
  if (is_any(text, {"n", "N", "no", "No", "NO", "false", "False", "FALSE", "off", "Off", "OFF"})) return Json(false);
  if (is_any(text, {".nan", ".NaN", ".NAN"})) return Json(std::numeric_limits<double>::quiet_NaN());
  Scanner in{text};
  const bool negative = in.take_sign();
  if (is_any(in.rest(), {".inf", ".Inf", ".INF"})) return Json(negative ? -infinity : infinity);
  return std::nullopt;
}

std::optional<Json> resolve_integer(std::string_view text) {
  Scanner in{text};
  const bool negative = in.take_sign();
  int base = 10;
  if (in.rest().size() > 1 && in.accept("0")) {
    base = in.accept_one_of("xX") ? 16 : in.accept_one_of("bB") ? 2 : 8;
    if (base == 8) in.accept_one_of("oO");
  }
  // kubectl takes a sign after the prefix too, but only after "0b".
  if (!text.starts_with("0b") && in.accept_one_of("+-")) return std::nullopt;
  const std::string digits = (negative ? "-" : "") + std::string{in.rest()};
  if (const auto number = to_integer<std::int64_t>(digits, base)) return Json(*number);
  if (text.starts_with('+')) return std::nullopt;
  if (const auto number = to_integer<std::uint64_t>(digits, base)) return Json(*number);
  return std::nullopt;
}

std::optional<Json> resolve_float(std::string_view text) {
  Scanner in{text};
  const bool negative = in.take_sign();
  const std::string_view digits = in.rest();
  if (!in.accept_one_of(".0123456789")) return std::nullopt;
  double number = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
  if (end != digits.data() + digits.size()) return std::nullopt;
  // A number that is too small is zero, while one that is too large stays a string.
  if (error != std::errc{} && digits.find('-') == std::string_view::npos) return std::nullopt;
  return Json(negative ? -number : number);
}

bool underscores_separate_digits(std::string_view text) {
  const auto is_digit_at = [&](std::size_t i) { return i < text.size() && text[i] >= '0' && text[i] <= '9'; };
  for (std::size_t i = 1; i < text.size(); ++i) {
    if (text[i] == '_' && !(is_digit_at(i - 1) && is_digit_at(i + 1))) return false;
  }
  return true;
}

std::optional<Json> resolve_other_than_string(std::string_view text) {
  if (auto word = resolve_word(text)) return word;
  if (!Scanner{text}.accept_one_of("+-.0123456789")) return std::nullopt;
  if (text.starts_with('.') && !underscores_separate_digits(text)) return std::nullopt;
  std::string bare{text};
  std::erase(bare, '_');
  if (auto integer = resolve_integer(bare)) return integer;
  return resolve_float(bare);
}

bool starts_like_a_date(std::string_view text) {
  Scanner in{text};
  return in.take_while(decimal_digits).size() == 4 && in.accept("-") && !in.take_while(decimal_digits).empty() &&
         in.accept("-") && in.accept_one_of(decimal_digits);
}

// Such as 1:30, which is 90 in YAML 1.1.
bool is_base_60(std::string_view text) {
  Scanner in{text};
  in.take_sign();
  if (in.take_while("0123456789_").empty() || !in.accept(":")) return false;
  in.take_while("0123456789_:.");
  return in.done();
}

// kubectl names a fractional key by the shortest text of its nearest single-precision number.
std::string float_key_name(double number) {
  if (std::isnan(number)) return ".nan";
  if (std::abs(number) > std::numeric_limits<float>::max()) return number < 0 ? "-.inf" : ".inf";
  const auto single = static_cast<float>(number);
  const bool fixed = single == 0 || (std::abs(single) >= 1e-4F && std::abs(single) < 1e6F);
  std::array<char, 32> text{};
  const auto notation = fixed ? std::chars_format::fixed : std::chars_format::scientific;
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), single, notation).ptr};
}

}  // namespace

Json resolve_plain(std::string_view text) {
  if (auto value = resolve_other_than_string(text)) return std::move(*value);
  return text;
}

std::optional<Json> resolve_tagged(std::string_view text, std::string_view tag) {
  Scanner in{tag};
  const std::string_view type = in.accept("tag:yaml.org,2002:") ? in.rest() : "";
  if (type == "binary") {
    auto bytes = base64_decode(text);
    // kubectl would silently replace the bytes that JSON cannot hold.
    if (!bytes || !is_utf8(*bytes)) return std::nullopt;
    return Json(std::move(*bytes));
  }
  if (type == "timestamp" && !starts_like_a_date(text)) return std::nullopt;
  if (!is_any(type, {"null", "bool", "int", "float"})) return Json(text);

  Json value = resolve_plain(text);
  if (type == "float" && value.is_number()) return Json(value.get<double>());
  const bool fits = (type == "null" && value.is_null()) || (type == "bool" && value.is_boolean()) ||
                    (type == "int" && value.is_number_integer());
  if (!fits) return std::nullopt;
  return std::make_optional(std::move(value));
}

std::optional<std::string> key_name(Json key) {
  if (key.is_string()) return std::move(key.get_ref<std::string&>());
  if (key.is_number_float()) return float_key_name(key.get<double>());
  if (key.is_number() || key.is_boolean()) return key.dump();
  return std::nullopt;
}

bool is_ambiguous(std::string_view text) {
  return is_any(text, {"<<", "="}) || resolve_other_than_string(text).has_value() || starts_like_a_date(text) ||
         is_base_60(text);
}

bool is_utf8(std::string_view text) {
  while (!text.empty()) {
    const std::size_t length = first_code_point(text).length;
    if (length == 0) return false;
    text.remove_prefix(length);
  }
  return true;
}

}  // namespace skeg::detail::yaml
