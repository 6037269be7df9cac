#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>

namespace skeg::detail {

/// An exact number: digits times a power of ten. Nothing but a sum costs more for a larger exponent.
class Decimal {
 public:
  Decimal() = default;
  Decimal(bool negative, std::string digits, std::int64_t exponent);

  bool is_zero() const { return digits_.empty(); }
  bool negative() const { return negative_; }

  /// Without leading or trailing zeros.
  const std::string& digits() const { return digits_; }
  std::int64_t exponent() const { return exponent_; }

  /// The least n for which the absolute value is below ten to the n.
  std::int64_t order() const { return exponent_ + static_cast<std::int64_t>(digits_.size()); }

  Decimal negated() const { return {!negative_, digits_, exponent_}; }
  Decimal times_ten_to(std::int64_t power) const { return {negative_, digits_, exponent_ + power}; }

  /// `factor` must be below 2^60.
  Decimal times(std::uint64_t factor) const;

  /// Rounded away from zero to a multiple of ten to the `power`.
  Decimal rounded_to(std::int64_t power) const;

  /// Takes time and memory for every place from the lower exponent to the higher order.
  Decimal plus(const Decimal& other) const;

  /// Empty if it has a fraction or does not fit.
  std::optional<std::int64_t> to_int64() const;

  std::strong_ordering compare(const Decimal& other) const;
  std::strong_ordering compare_absolute(const Decimal& other) const;

 private:
  int digit_at(std::int64_t power) const;

  bool negative_ = false;
  std::string digits_{};
  std::int64_t exponent_ = 0;
};

}  // namespace skeg::detail
