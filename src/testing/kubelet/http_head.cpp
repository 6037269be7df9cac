#include "testing/kubelet/http_head.hpp"

#include <algorithm>
#include <charconv>

#include <skeg/model/detail/format.hpp>
#include <skeg/model/error.hpp>

#include "support/text/text.hpp"

namespace skeg::detail {
namespace {

constexpr std::string_view line_end = "\r\n";
constexpr auto npos = std::string_view::npos;

// Removes the text up to the next separator, and the separator, from `rest`.
std::string_view take(std::string_view& rest, std::string_view separator) {
  const std::string_view piece = rest.substr(0, rest.find(separator));
  rest.remove_prefix(std::min(rest.size(), piece.size() + separator.size()));
  return piece;
}

std::string unescaped(std::string_view text) {
  std::string out;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '%') {
      out += text[i] == '+' ? ' ' : text[i];
      continue;
    }
    const std::string_view digits = text.substr(i + 1, 2);
    unsigned byte = 0;
    if (std::from_chars(digits.data(), digits.data() + digits.size(), byte, 16).ptr - digits.data() != 2) {
      throw ParseError("bad HTTP head: a percent sign lacks its two digits");
    }
    out += static_cast<char>(byte);
    i += 2;
  }
  return out;
}

void parse_target(std::string_view target, HttpHead& head) {
  std::string_view path = take(target, "?");
  take(path, "/");
  while (!path.empty()) head.path.push_back(unescaped(take(path, "/")));
  while (!target.empty()) {
    std::string_view pair = take(target, "&");
    std::string name = unescaped(take(pair, "="));
    head.query.emplace(std::move(name), unescaped(pair));
  }
}

}  // namespace

std::string_view HttpHead::field(std::string_view lower_case_name) const {
  const auto found = fields.find(lower_case_name);
  return found == fields.end() ? std::string_view{} : found->second;
}

std::string_view HttpHead::parameter(std::string_view name) const {
  const auto found = query.find(name);
  return found == query.end() ? std::string_view{} : found->second;
}

std::optional<HttpHead> parse_head(std::string_view bytes) {
  constexpr std::string_view blank_line = "\r\n\r\n";
  const std::size_t end = bytes.substr(0, max_head_size).find(blank_line);
  if (end == npos) {
    if (bytes.size() < max_head_size) return std::nullopt;
    throw ParseError(format("bad HTTP head: it is over the limit of {} bytes", max_head_size));
  }

  std::string_view rest = bytes.substr(0, end);
  std::string_view first_line = take(rest, line_end);
  if (first_line.find("HTTP/1.") == npos) throw ParseError("bad HTTP head: it is not HTTP/1.1");
  take(first_line, " ");
  HttpHead head{.size = end + blank_line.size()};
  parse_target(take(first_line, " "), head);

  while (!rest.empty()) {
    std::string_view line = take(rest, line_end);
    if (line.find(':') == npos) throw ParseError("bad HTTP head: a field has no colon");
    std::string& value = head.fields[lower_case(take(line, ":"))];
    if (!value.empty()) value += ", ";
    value += trimmed(line);
  }
  return head;
}

}  // namespace skeg::detail
