#pragma once

namespace skeg::detail {

/// Lets go of the mapped pages of the program and its libraries. Most of them serve only the start. The kernel may keep
/// them in its file cache, from where those that are used again come back at once.
void release_code_pages();

}  // namespace skeg::detail
