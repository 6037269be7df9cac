#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "tenancy/expansion.hpp"

// Aliases let a few bytes of YAML fill a hundred megabytes, so a text is measured before it is parsed.
namespace skeg::plans {

struct YamlForecast {
  std::size_t certain = 0;   ///< The memory that parsing will take.
  std::size_t possible = 0;  ///< More than that for a text that could not be measured to its end.
};

YamlForecast forecast_yaml(std::string_view text);

/// `parse_yaml`, with the documents added to `expansion`. `source` names the text in errors of syntax, and `title` in
/// that of the limit.
std::vector<Json> expand_yaml(std::string_view text, const std::string& source, tenancy::Expansion& expansion,
                              const std::string& title);

}  // namespace skeg::plans
