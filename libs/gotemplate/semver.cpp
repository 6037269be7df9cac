#include "gotemplate/semver.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "gotemplate/unicode.hpp"

namespace skeg::gotemplate {
namespace {

bool is_numeric(std::string_view text) { return !text.empty() && std::ranges::all_of(text, detail::is_digit); }

/// Removes and returns what comes before the first separator.
std::string_view take_until(std::string_view& text, std::string_view separator) {
  const std::size_t end = text.find(separator);
  const std::string_view head = text.substr(0, end);
  text = end == std::string_view::npos ? std::string_view() : text.substr(end + separator.size());
  return head;
}

/// Moves the identifiers after `mark` from `text` to `suffix`. False if they are malformed.
bool take_suffix(std::string_view& text, char mark, std::string& suffix) {
  const std::size_t start = text.find(mark);
  if (start == std::string_view::npos) return true;
  std::string_view rest = text.substr(start + 1);
  text = text.substr(0, start);
  suffix = rest;
  if (rest.empty() || rest.ends_with('.')) return false;
  while (!rest.empty()) {
    const std::string_view part = take_until(rest, ".");
    const auto allowed = [](char c) { return c == '-' || detail::is_digit(c) || detail::is_ascii_letter(c); };
    if (part.empty() || !std::ranges::all_of(part, allowed)) return false;
    if (mark == '-' && part.size() > 1 && part.front() == '0' && is_numeric(part)) return false;
  }
  return true;
}

/// A version of which only the first `given` numbers were written.
struct PartialVersion {
  Version version{};
  std::size_t given = 0;
};

std::optional<PartialVersion> parse_partial(std::string_view text, bool wildcards) {
  PartialVersion result;
  Version& version = result.version;
  if (text.starts_with('v')) text.remove_prefix(1);
  if (!take_suffix(text, '+', version.metadata) || !take_suffix(text, '-', version.prerelease)) return {};
  if (text.empty() || text.ends_with('.')) return {};
  bool open = false;
  for (std::uint64_t* number : {&version.major, &version.minor, &version.patch}) {
    if (text.empty()) break;
    const std::string_view part = take_until(text, ".");
    if (wildcards && (part == "x" || part == "X" || part == "*")) {
      open = true;
    } else if (!is_numeric(part)) {
      return {};
    } else if (!open) {
      if (std::from_chars(part.data(), part.data() + part.size(), *number).ec != std::errc()) return {};
      ++result.given;
    }
  }
  if (!text.empty()) return {};
  return result;
}

std::array<std::uint64_t, 3> numbers_of(const Version& version) {
  return {version.major, version.minor, version.patch};
}

std::optional<bool> meets(const Version& version, std::string_view relation, const PartialVersion& bound) {
  const auto own = numbers_of(version);
  const auto theirs = numbers_of(bound.version);
  const auto shares = [&](std::size_t count) { return std::equal(own.data(), own.data() + count, theirs.data()); };
  const bool at_least = version >= bound.version;
  const bool inside = bound.given == 3 ? version == bound.version : at_least && shares(bound.given);
  if (relation.empty() || relation == "=") return inside;
  if (relation == "!=") return !inside;
  if (relation == ">") return at_least && !inside;
  if (relation == "<") return !at_least;
  if (relation == ">=" || relation == "=>") return at_least;
  if (relation == "<=" || relation == "=<") return !at_least || inside;
  if (relation == "~" || relation == "~>") return at_least && shares(std::min<std::size_t>(bound.given, 2));
  if (relation != "^") return {};
  const std::size_t through_first_nonzero = theirs[0] != 0 ? 1 : theirs[1] != 0 ? 2 : 3;
  return at_least && shares(std::min(bound.given, through_first_nonzero));
}

std::optional<bool> meets_all(const Version& version, std::string_view text) {
  const auto take = [&](std::size_t size) {
    const std::string_view head = text.substr(0, size);
    text.remove_prefix(head.size());
    return head;
  };
  bool met = true;
  bool admits_prereleases = false;
  bool ends_interval = false;
  do {
    take(text.find_first_not_of(" \t"));
    std::string_view relation = take(text.find_first_not_of("<>=!~^"));
    take(text.find_first_not_of(" \t"));
    const auto bound = parse_partial(take(text.find_first_of(" \t,")), true);
    take(text.find_first_not_of(" \t,"));
    if (ends_interval) relation = "<=";
    ends_interval = relation.empty() && text.starts_with("- ");
    if (ends_interval) {
      relation = ">=";
      take(1);
    }
    const std::optional<bool> result = bound ? meets(version, relation, *bound) : std::nullopt;
    if (!result) return {};
    met = met && *result;
    admits_prereleases = admits_prereleases || !bound->version.prerelease.empty();
  } while (!text.empty());
  return met && (version.prerelease.empty() || admits_prereleases);
}

}  // namespace

std::string Version::str() const {
  std::string text = std::to_string(major) + "." + std::to_string(minor) + "." + std::to_string(patch);
  if (!prerelease.empty()) text += "-" + prerelease;
  if (!metadata.empty()) text += "+" + metadata;
  return text;
}

std::weak_ordering operator<=>(const Version& left, const Version& right) {
  if (const auto order = numbers_of(left) <=> numbers_of(right); std::is_neq(order)) return order;
  std::string_view ours = left.prerelease;
  std::string_view theirs = right.prerelease;
  if (ours.empty() || theirs.empty()) return theirs.size() <=> ours.size();
  while (!ours.empty() && !theirs.empty()) {
    const std::string_view a = take_until(ours, ".");
    const std::string_view b = take_until(theirs, ".");
    if (is_numeric(a) != is_numeric(b)) return is_numeric(a) ? std::weak_ordering::less : std::weak_ordering::greater;
    if (is_numeric(a) && a.size() != b.size()) return a.size() <=> b.size();
    if (a != b) return a <=> b;
  }
  return ours.size() <=> theirs.size();
}

bool operator==(const Version& left, const Version& right) { return std::is_eq(left <=> right); }

std::optional<Version> parse_version(std::string_view text) {
  const auto partial = parse_partial(text, false);
  return partial ? std::optional(partial->version) : std::nullopt;
}

std::optional<bool> satisfies(const Version& version, std::string_view range) {
  if (range.ends_with('|')) return {};
  bool any = false;
  do {
    const std::optional<bool> met = meets_all(version, take_until(range, "||"));
    if (!met) return {};
    any = any || *met;
  } while (!range.empty());
  return any;
}

}  // namespace skeg::gotemplate
