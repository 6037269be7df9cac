#include "harness/line_diff.hpp"

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include "support/text/text.hpp"
#include "support/text/utf8.hpp"

namespace skeg::harness {
namespace {

constexpr std::size_t context_lines = 3;
constexpr std::size_t max_lines = 40;
constexpr std::size_t max_line_bytes = 200;
/// Aligning is quadratic, so lines further than this from the first change count as changed.
constexpr std::size_t max_aligned_lines = 500;

using Lines = std::span<const std::string_view>;

struct Edit {
  char sign{};
  std::string_view line{};
};

std::vector<std::string_view> lines_of(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, text.find('\n')));
    text.remove_prefix(std::min(lines.back().size() + 1, text.size()));
  }
  return lines;
}

void add_all(char sign, Lines lines, std::vector<Edit>& edits) {
  for (const std::string_view line : lines) edits.push_back({sign, line});
}

/// Follows a longest common subsequence.
void align(Lines from, Lines to, std::vector<Edit>& edits) {
  const std::size_t rows = std::min(from.size(), max_aligned_lines);
  const std::size_t columns = std::min(to.size(), max_aligned_lines);
  std::vector common(rows + 1, std::vector<int>(columns + 1));
  for (std::size_t i = rows; i-- > 0;) {
    for (std::size_t j = columns; j-- > 0;) {
      common[i][j] = from[i] == to[j] ? common[i + 1][j + 1] + 1 : std::max(common[i + 1][j], common[i][j + 1]);
    }
  }
  std::size_t i = 0;
  std::size_t j = 0;
  while (i < rows && j < columns) {
    const char sign = from[i] == to[j] ? ' ' : common[i + 1][j] >= common[i][j + 1] ? '-' : '+';
    edits.push_back({sign, sign == '+' ? to[j] : from[i]});
    if (sign != '+') ++i;
    if (sign != '-') ++j;
  }
  add_all('-', from.subspan(i), edits);
  add_all('+', to.subspan(j), edits);
}

std::vector<Edit> edits_between(Lines from, Lines to) {
  const std::size_t shorter = std::min(from.size(), to.size());
  std::size_t head = 0;
  while (head < shorter && from[head] == to[head]) ++head;
  std::size_t tail = 0;
  while (head + tail < shorter && from[from.size() - 1 - tail] == to[to.size() - 1 - tail]) ++tail;

  std::vector<Edit> edits;
  add_all(' ', from.first(head), edits);
  align(from.subspan(head, from.size() - head - tail), to.subspan(head, to.size() - head - tail), edits);
  add_all(' ', from.last(tail), edits);
  return edits;
}

bool is_near_change(const std::vector<Edit>& edits, std::size_t index) {
  const std::size_t end = std::min(edits.size(), index + context_lines + 1);
  for (std::size_t i = index - std::min(index, context_lines); i < end; ++i) {
    if (edits[i].sign != ' ') return true;
  }
  return false;
}

/// "start,count" of a hunk, on the side that lacks the lines with the sign `absent`.
std::string range_of(std::span<const Edit> edits, std::size_t begin, std::size_t end, char absent) {
  const auto present = [&](const Edit& edit) { return edit.sign != absent; };
  const auto count = std::ranges::count_if(edits.subspan(begin, end - begin), present);
  return detail::format("{},{}", std::ranges::count_if(edits.first(begin), present) + (count > 0 ? 1 : 0), count);
}

}  // namespace

std::string line_diff(std::string_view from, std::string_view to) {
  const std::vector<Edit> edits = edits_between(lines_of(from), lines_of(to));
  std::string text;
  std::size_t printed = 0;
  for (std::size_t i = 0; i < edits.size(); ++i) {
    if (!is_near_change(edits, i)) continue;
    if (++printed > max_lines) return text + "... and more";
    if (i == 0 || !is_near_change(edits, i - 1)) {
      std::size_t end = i;
      while (end < edits.size() && is_near_change(edits, end)) ++end;
      text += detail::format("@@ -{} +{} @@\n", range_of(edits, i, end, '+'), range_of(edits, i, end, '-'));
    }
    const auto& [sign, line] = edits[i];
    text += sign + detail::to_valid_utf8(line, max_line_bytes) + (line.size() > max_line_bytes ? "...\n" : "\n");
  }
  if (!text.empty()) text.pop_back();
  return text;
}

}  // namespace skeg::harness
