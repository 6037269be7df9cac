#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include <skeg/model/detail/descriptor.hpp>

// Enums are open. Text that names no enumerator is remembered by the process and stands for a spare value of the enum,
// so it neither fails a read nor is lost by a write.

namespace skeg::detail {

/// Once an enum's spare values (at most 256) are used up, new text gives one value that has no text.
std::int64_t enum_value(const Type& type, std::string_view text);

/// The text lives as long as the process.
std::optional<std::string_view> enum_text(const Type& type, std::int64_t value);

}  // namespace skeg::detail
