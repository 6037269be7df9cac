#include "model/values/decimal.hpp"

#include <algorithm>
#include <cstddef>
#include <utility>

#include "support/text/scanner.hpp"

namespace skeg::detail {

Decimal::Decimal(bool negative, std::string digits, std::int64_t exponent) {
  const std::size_t last = digits.find_last_not_of('0');
  if (last == std::string::npos) return;
  negative_ = negative;
  exponent_ = exponent + static_cast<std::int64_t>(digits.size() - last - 1);
  digits.erase(last + 1);
  digits.erase(0, digits.find_first_not_of('0'));
  digits_ = std::move(digits);
}

int Decimal::digit_at(std::int64_t power) const {
  return power >= exponent_ && power < order() ? digits_[static_cast<std::size_t>(order() - 1 - power)] - '0' : 0;
}

Decimal Decimal::times(std::uint64_t factor) const {
  std::string product;
  std::uint64_t carry = 0;
  for (std::int64_t power = exponent_; power < order() || carry > 0; ++power) {
    carry += static_cast<std::uint64_t>(digit_at(power)) * factor;
    product += static_cast<char>('0' + carry % 10);
    carry /= 10;
  }
  std::ranges::reverse(product);
  return {negative_, std::move(product), exponent_};
}

Decimal Decimal::rounded_to(std::int64_t power) const {
  if (is_zero() || exponent_ >= power) return *this;
  const auto kept = static_cast<std::size_t>(std::max<std::int64_t>(order() - power, 0));
  return Decimal{negative_, digits_.substr(0, kept), power}.plus({negative_, "1", power});
}

Decimal Decimal::plus(const Decimal& other) const {
  if (is_zero()) return other;
  if (other.is_zero()) return *this;
  const bool is_larger = std::is_gteq(compare_absolute(other));
  const Decimal& larger = is_larger ? *this : other;
  const Decimal& smaller = is_larger ? other : *this;
  const int sign = negative_ == other.negative_ ? 1 : -1;
  const std::int64_t lowest = std::min(exponent_, other.exponent_);

  std::string sum;
  int carry = 0;
  for (std::int64_t power = lowest; power <= larger.order(); ++power) {
    const int place = 10 + larger.digit_at(power) + sign * smaller.digit_at(power) + carry;
    sum += static_cast<char>('0' + place % 10);
    carry = place / 10 - 1;
  }
  std::ranges::reverse(sum);
  return {larger.negative_, std::move(sum), lowest};
}

std::optional<std::int64_t> Decimal::to_int64() const {
  if (exponent_ < 0 || order() > 19) return std::nullopt;
  std::string text = negative_ ? "-0" : "0";
  text += digits_;
  text.append(static_cast<std::size_t>(exponent_), '0');
  return to_integer<std::int64_t>(text);
}

std::strong_ordering Decimal::compare(const Decimal& other) const {
  if (negative_ != other.negative_) return other.negative_ <=> negative_;
  return negative_ ? other.compare_absolute(*this) : compare_absolute(other);
}

std::strong_ordering Decimal::compare_absolute(const Decimal& other) const {
  if (is_zero() || other.is_zero()) return other.is_zero() <=> is_zero();
  return order() != other.order() ? order() <=> other.order() : digits_ <=> other.digits_;
}

}  // namespace skeg::detail
