#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace skeg::gotemplate::detail {

/// With base 0 it reads Go's literals: `0x1f`, `0o17`, `017`, `0b11` and `1_000`.
std::optional<std::int64_t> parse_integer(std::string_view text, int base = 0);
std::optional<double> parse_double(std::string_view text);

/// In lower case, with zeros in front up to `width`.
std::string digits_of(std::uint64_t number, int base, std::size_t width = 0);

/// Go's strconv.FormatFloat for 'e', 'f' and 'g'. No precision means as few digits as identify the number.
std::string format_double(double value, char style, std::optional<int> precision = {});

}  // namespace skeg::gotemplate::detail
