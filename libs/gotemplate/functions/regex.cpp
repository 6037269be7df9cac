// Sprig's regular expressions. RE2 has Go's syntax, and its time is bounded by pattern times text.

#include <algorithm>
#include <memory>

#include <re2/re2.h>

#include "gotemplate/functions/functions.hpp"
#include "gotemplate/numbers.hpp"
#include "gotemplate/unicode.hpp"

namespace skeg::gotemplate::detail {

/// So that a loop pays for compiling once.
struct PatternCache {
  std::map<std::string_view, std::unique_ptr<const RE2>> compiled{};
};

namespace {

constexpr std::size_t longest_pattern = 4096;
constexpr std::size_t most_cached_patterns = 8;
constexpr std::int64_t memory_per_pattern = 1 << 20;
constexpr std::size_t bytes_per_instruction = 64;
// Parsing a class such as \pL is slow for its length.
constexpr std::size_t steps_per_pattern_byte = 16;
constexpr std::size_t transitions_per_step = 128;

/// Valid until the next call.
const RE2& compile_pattern(Heap& heap, std::string_view pattern) {
  if (!heap.patterns) heap.patterns = std::make_shared<PatternCache>();
  auto& cache = heap.patterns->compiled;
  if (const auto found = cache.find(pattern); found != cache.end()) return *found->second;
  if (pattern.size() > longest_pattern) {
    throw Failure("the pattern is longer than the limit of " + std::to_string(longest_pattern) + " bytes");
  }
  heap.step(pattern.size() * steps_per_pattern_byte);
  RE2::Options options;
  options.set_log_errors(false);
  options.set_max_mem(memory_per_pattern);
  auto regex = std::make_unique<const RE2>(pattern, options);
  // After the colon comes a piece of the pattern, which may be data.
  if (!regex->ok()) throw Failure("the pattern is not valid: " + regex->error().substr(0, regex->error().find(':')));
  heap.step(regex->ProgramSize());
  heap.report(regex->ProgramSize() * bytes_per_instruction);
  if (cache.size() == most_cached_patterns) cache.clear();
  return *cache.emplace(pattern, std::move(regex)).first->second;
}

/// Walks over the matches of the first argument in the second.
class Matches {
 public:
  explicit Matches(const Call& call, bool with_groups = false)
      : heap_(call.heap),
        regex_(compile_pattern(call.heap, call.string(0))),
        text_(call.string(1).empty() ? "" : call[1].string()),
        groups_(with_groups ? regex_.NumberOfCapturingGroups() + 1 : 1) {}

  bool next() {
    while (from_ <= text_.size()) {
      // Any search may read all of the rest, so each pays for that.
      const std::size_t transitions = (text_.size() - from_ + 1) * regex_.ProgramSize() * (1 + groups_.size() / 8);
      heap_.step(1 + transitions / transitions_per_step);
      if (!regex_.Match(text_, from_, text_.size(), RE2::UNANCHORED, groups_.data(),
                        static_cast<int>(groups_.size()))) {
        break;
      }
      const std::size_t start = match().data() - text_.data();
      from_ = start + match().size();
      if (match().empty()) {
        std::string_view ahead = text_.substr(start);
        from_ += ahead.empty() ? 1 : take_rune(ahead).bytes.size();
        if (found_ && start == end_) continue;
      }
      before_ = text_.substr(end_, start - end_);
      end_ = start + match().size();
      found_ = true;
      return true;
    }
    return false;
  }

  std::string_view match() const { return groups_.front(); }
  /// Between the previous match and this one.
  std::string_view before() const { return before_; }
  /// After the last match found.
  std::string_view rest() const { return text_.substr(end_); }

  /// By number or name. Empty if there is none.
  std::string_view group(std::string_view name) const {
    std::optional<std::int64_t> number = parse_integer(name, 10);
    const auto& names = regex_.NamedCapturingGroups();
    if (const auto found = names.find(std::string(name)); found != names.end()) number = found->second;
    return number && *number < std::ssize(groups_) ? groups_[*number] : std::string_view();
  }

 private:
  Heap& heap_;
  const RE2& regex_;
  std::string_view text_;
  std::vector<std::string_view> groups_;
  std::string_view before_{};
  std::size_t from_ = 0;
  std::size_t end_ = 0;
  bool found_ = false;
};

/// Writes a replacement, in which `$1`, `${1}` and `${name}` stand for groups and `$$` for a dollar.
void expand_groups(Text& out, std::string_view text, const Matches& matches) {
  out.heap().scan(text.size());
  for (std::size_t at = 0; (at = text.find('$')) != std::string_view::npos;) {
    out.heap().step();
    out << text.substr(0, at);
    text.remove_prefix(at + 1);
    const std::size_t braces = text.starts_with('{') ? 1 : 0;
    std::size_t end = braces;
    while (end < text.size() && (text[end] == '_' || is_digit(text[end]) || is_ascii_letter(text[end]))) ++end;
    if (end > braces && (braces == 0 || text.substr(end).starts_with('}'))) {
      out << matches.group(text.substr(braces, end - braces));
      text.remove_prefix(end + braces);
    } else {
      out << '$';
      if (text.starts_with('$')) text.remove_prefix(1);
    }
  }
  out << text;
}

Value replace_matches(const Call& call, bool expands) {
  const std::string_view replacement = call.string(2);
  expands = expands && replacement.find('$') != std::string_view::npos;
  Matches matches(call, expands);
  Text out(call.heap);
  while (matches.next()) {
    out << matches.before();
    if (expands) {
      expand_groups(out, replacement, matches);
    } else {
      out << replacement;
    }
  }
  return (out << matches.rest()).keep();
}

Value first_match(const Call& call) {
  Matches matches(call);
  return matches.next() ? matches.match() : std::string_view();
}

Value all_matches(const Call& call) {
  const std::int64_t most = call.integer(2);
  List& found = call.heap.new_list();
  for (Matches matches(call); std::ssize(found) != most && matches.next();) call.heap.push(found, matches.match());
  return found;
}

Value split_at_matches(const Call& call) {
  const std::int64_t most = call.integer(2);
  Matches matches(call);
  List& parts = call.heap.new_list();
  if (most == 0) return parts;
  const std::string_view text = call[1].string();
  while (std::ssize(parts) + 1 != most && matches.next()) {
    // An empty match at either end splits nothing off.
    if (matches.rest().size() == text.size()) continue;
    call.heap.push(parts, matches.before());
    if (matches.match().empty() && matches.rest().empty()) return parts;
  }
  call.heap.push(parts, matches.rest());
  return parts;
}

Value quote_pattern(const Call& call) {
  Text out(call.heap);
  for (const char c : call.string(0)) {
    if (std::string_view("\\.+*?()|[]{}^$").find(c) != std::string_view::npos) out << '\\';
    out << c;
  }
  return out.keep();
}

}  // namespace

std::span<const Function> regex_functions() {
  static constexpr Function functions[] = {
      {"regexMatch", 2, 2, [](const Call& c) -> Value { return Matches(c).next(); }},
      {"regexFind", 2, 2, first_match},
      {"regexFindAll", 3, 3, all_matches},
      {"regexReplaceAll", 3, 3, [](const Call& c) { return replace_matches(c, true); }},
      {"regexReplaceAllLiteral", 3, 3, [](const Call& c) { return replace_matches(c, false); }},
      {"regexSplit", 3, 3, split_at_matches},
      {"regexQuoteMeta", 1, 1, quote_pattern},
  };
  return functions;
}

}  // namespace skeg::gotemplate::detail
