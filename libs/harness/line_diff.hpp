#pragma once

#include <string>
#include <string_view>

namespace skeg::harness {

/// The hunks of a unified diff, with no line break at the end. Long lines and long diffs are cut short.
std::string line_diff(std::string_view from, std::string_view to);

}  // namespace skeg::harness
