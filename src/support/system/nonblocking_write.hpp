#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

namespace skeg::detail {

/// Writes what `descriptor` takes without waiting for a reader, and gives its size. That is also 0 if the system has no
/// way to try. Empty if the write failed, as when the reader has gone.
///
/// It raises no SIGPIPE and sets no flag on the descriptor, which other processes may share.
std::optional<std::size_t> write_without_waiting(int descriptor, std::string_view text);

}  // namespace skeg::detail
