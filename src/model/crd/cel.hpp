#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

// The CEL that skeg writes into schemas.

namespace skeg::detail {

/// How a rule refers to a field. None if it cannot.
std::optional<std::string> cel_name(std::string_view wire_name);

/// A rule that the field at `path`, a list of CEL names, is neither added nor removed.
std::string presence_rule(const std::vector<std::string>& path);

}  // namespace skeg::detail
