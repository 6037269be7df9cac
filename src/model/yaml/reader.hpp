#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include <skeg/model/json.hpp>

namespace skeg::detail {

struct YamlDocument {
  Json value{};
  std::size_t line{};  ///< Where its content starts, from 1.
};

/// `parse_yaml`, for callers that name a document's line in their own errors.
std::vector<YamlDocument> parse_yaml_documents(std::string_view text, std::string_view source_name);

}  // namespace skeg::detail
