#pragma once

#include <string>

#include <skeg/model/json.hpp>

namespace skeg::detail {

/// What the subcommand `why` prints about KIND/NAME, having asked the operator at this debug address. An empty
/// namespace stands for any. Throws `Error`.
std::string ask_why(const std::string& debug_address, const std::string& object, const std::string& namespace_);

/// The reply of /api/object, for a terminal.
std::string why_text(const Json& objects);

}  // namespace skeg::detail
