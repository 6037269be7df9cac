#pragma once

#include <cstddef>
#include <set>
#include <string>
#include <string_view>
#include <utility>

namespace skeg::detail {

/// Replaces secret values in text by "[secret]". It finds a value as it is, escaped for JSON or a URL, line by line,
/// and anywhere inside base64.
class SecretMask {
 public:
  void add(std::string_view value);

  /// Masking the result again changes nothing.
  std::string masked(std::string_view text) const;

 private:
  bool is_encoded_in(std::string_view word) const;

  std::set<std::pair<std::size_t, std::string>> forms_;  // Shortest first, so a search of a short text ends early.
};

}  // namespace skeg::detail
