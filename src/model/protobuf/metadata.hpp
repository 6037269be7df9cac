#pragma once

#include <string>
#include <string_view>

#include <skeg/model/meta.hpp>

// The protobuf halves of model/types/stored.hpp.

namespace skeg::detail::protobuf {

ObjectMeta read_metadata(std::string_view object);
std::string strip_managed_fields(std::string_view object);

}  // namespace skeg::detail::protobuf
