#include "support/text/json.hpp"

namespace skeg::detail {

std::string json_text(const Json& value) { return value.dump(-1, ' ', false, Json::error_handler_t::replace); }

std::string json_quoted(std::string_view text) { return json_text(text); }

}  // namespace skeg::detail
