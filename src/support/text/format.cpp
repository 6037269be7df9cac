#include <skeg/model/detail/format.hpp>

namespace skeg::detail {

std::string vformat(std::string_view pattern, std::format_args arguments) { return std::vformat(pattern, arguments); }

}  // namespace skeg::detail
