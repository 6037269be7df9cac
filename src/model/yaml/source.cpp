#include "model/yaml/source.hpp"

#include <skeg/model/detail/format.hpp>
#include <skeg/model/error.hpp>

#include "model/yaml/limits.hpp"
#include "support/text/scanner.hpp"
#include "support/text/utf8.hpp"

namespace skeg::detail::yaml {

Source::Source(std::string_view bytes, std::string_view name) : name_(name) {
  if (bytes.size() > max_size) fail({}, format("larger than the limit of {} MiB", max_size / mebibyte));
  text_.reserve(bytes.size());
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

void Source::fail(Position position, std::string_view cause) const {
  throw ParseError(format("{}:{}:{}: {}", name_, position.line, position.column, cause));
}

void Source::fail_at_byte(std::size_t offset, std::string_view cause) const {
  Position position;
  for (const char c : text().substr(0, offset)) {
    if (c == '\n') {
      position = {.line = position.line + 1};
    } else if (starts_character(c)) {
      ++position.column;
    }
  }
  fail(position, cause);
}

}  // namespace skeg::detail::yaml
