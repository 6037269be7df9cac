#include "model/yaml/source.hpp"

#include <cstdint>

#include <skeg/model/detail/format.hpp>
#include <skeg/model/error.hpp>

#include "model/yaml/limits.hpp"
#include "support/text/scanner.hpp"

namespace skeg::detail::yaml {
namespace {

void append_code_point(std::string& text, std::uint32_t code) {
  constexpr std::uint32_t lead[] = {0x00, 0xC0, 0xE0, 0xF0};
  const int trailing = int{code >= 0x80} + int{code >= 0x800} + int{code >= 0x10000};
  text += static_cast<char>(lead[trailing] | code >> 6 * trailing);
  for (int i = trailing - 1; i >= 0; --i) text += static_cast<char>(0x80 | (code >> 6 * i & 0x3F));
}

}  // namespace

Source::Source(std::string_view bytes, std::string_view name) : name_(name) {
  if (bytes.size() > max_size) fail({}, format("larger than the limit of {} MiB", max_size / mebibyte));
  text_.reserve(bytes.size() + 1);
  const bool big_endian = bytes.starts_with("\xFE\xFF");
  if (big_endian || bytes.starts_with("\xFF\xFE")) {
    append_utf16(bytes.substr(2), big_endian);
  } else {
    append_utf8(bytes);
  }
  // Decides whether a block scalar on the last line ends in a line break.
  if (!text_.ends_with('\n')) text_ += '\n';
}

void Source::append_utf8(std::string_view bytes) {
  // Files that were joined with "---" between them each bring their own byte order mark.
  bool document_starts = true;
  for (Scanner in{bytes}; !in.done();) {
    if (document_starts) in.accept("\xEF\xBB\xBF");
    const std::string_view line = in.take(in.rest().find('\n'));
    document_starts = line.starts_with("---");
    text_ += line;
    text_ += in.take(1);
  }
}

void Source::append_utf16(std::string_view bytes, bool big_endian) {
  const auto require = [&](bool condition) {
    if (!condition) fail_at_byte(text_.size(), "invalid UTF-16");
  };
  const auto next_unit = [&] {
    require(bytes.size() >= 2);
    const std::uint32_t first = static_cast<unsigned char>(bytes[0]);
    const std::uint32_t second = static_cast<unsigned char>(bytes[1]);
    bytes.remove_prefix(2);
    return big_endian ? first << 8 | second : second << 8 | first;
  };
  while (!bytes.empty()) {
    std::uint32_t code = next_unit();
    if (code >= 0xD800 && code < 0xE000) {
      const std::uint32_t low = next_unit();
      require(code < 0xDC00 && low >= 0xDC00 && low < 0xE000);
      code = 0x10000 + ((code - 0xD800) << 10) + (low - 0xDC00);
    }
    append_code_point(text_, code);
  }
}

void Source::fail(Position position, std::string_view cause) const {
  throw ParseError(format("{}:{}:{}: {}", name_, position.line, position.column, cause));
}

void Source::fail_at_byte(std::size_t offset, std::string_view cause) const {
  Position position;
  for (const char c : text().substr(0, offset)) {
    if (c == '\n') {
      position = {.line = position.line + 1};
    } else if ((c & 0xC0) != 0x80) {
      ++position.column;
    }
  }
  fail(position, cause);
}

}  // namespace skeg::detail::yaml
