#pragma once

// Keeps a Bundle's status small enough to be stored with it.

#include <cstddef>
#include <string>

#include "bundles/src/bundle.hpp"

namespace skeg::bundles {

inline constexpr std::size_t longest_message = 2000;

/// Why a Bundle of this many bytes, without its status, is refused; or "".
std::string size_problem(std::size_t bundle_bytes);

/// Whether at least the conditions that tell of that problem can be stored.
bool has_room_for_refusal(std::size_t bundle_bytes);

/// Shortens the lists of a status if they do not fit beside the Bundle. Returns a remark on what was left out, or "".
std::string fit_lists(BundleStatus& status, std::size_t bundle_bytes);

}  // namespace skeg::bundles
