#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace skeg::detail::yaml {

/// Counts from 1.
struct Position {
  std::size_t line = 1;
  std::size_t column = 1;
};

/// An input without the byte order marks of UTF-8, which libyaml takes only at the very start.
class Source {
 public:
  /// `name` must outlive it. Throws ParseError.
  Source(std::string_view bytes, std::string_view name);

  std::string_view text() const { return text_; }

  /// Throws a ParseError that names the place.
  [[noreturn]] void fail(Position position, std::string_view cause) const;
  [[noreturn]] void fail_at_byte(std::size_t offset, std::string_view cause) const;

 private:
  std::string_view name_;
  std::string text_{};
};

}  // namespace skeg::detail::yaml
