#pragma once

#include <cstddef>
#include <string>

#include "support/text/utf8.hpp"

namespace skeg::detail {

/// `text` if it fits `max_bytes`, and otherwise its start and a note of its size. Mask it first: a mask does not know a
/// value that is cut in two.
inline std::string abridged(std::string text, std::size_t max_bytes) {
  if (text.size() <= max_bytes) return text;
  const std::string note = "... (cut from " + std::to_string(text.size()) + " bytes)";
  return to_valid_utf8(text, max_bytes > note.size() ? max_bytes - note.size() : 0) + note;
}

}  // namespace skeg::detail
