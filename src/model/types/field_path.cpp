#include "model/types/field_path.hpp"

#include <algorithm>

#include "support/text/utf8.hpp"

namespace skeg::detail {

std::string FieldPath::message(std::string_view problem) const {
  constexpr std::size_t max_steps = 24;
  constexpr std::size_t max_name_bytes = 100;
  std::string text;
  const FieldPath* step = this;
  for (; step->parent && depth - step->depth < max_steps; step = step->parent) {
    text.insert(0, step->index == no_index ? "." + to_valid_utf8(step->name, max_name_bytes)
                                           : "[" + std::to_string(step->index) + "]");
  }
  if (text.starts_with('.')) text.erase(0, 1);
  if (step->parent) text.insert(0, "...");
  std::ranges::replace_if(text, [](unsigned char byte) { return byte < ' ' || byte == 0x7F; }, '?');
  return text.append(text.empty() ? "" : ": ").append(problem);
}

}  // namespace skeg::detail
