#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace skeg::gotemplate {

/// A semantic version.
struct Version {
  std::uint64_t major = 0;
  std::uint64_t minor = 0;
  std::uint64_t patch = 0;
  std::string prerelease{};
  std::string metadata{};

  /// With all three numbers and no leading "v": "1.2.0-rc.1+abc".
  std::string str() const;
};

/// By precedence, in which metadata plays no part.
std::weak_ordering operator<=>(const Version& left, const Version& right);
bool operator==(const Version& left, const Version& right);

/// Also takes a leading "v" and missing numbers, as in "v1.2".
std::optional<Version> parse_version(std::string_view text);

/// Whether a version lies in a range such as ">=1.2, <2 || ^3". Nothing if the range is malformed.
std::optional<bool> satisfies(const Version& version, std::string_view range);

}  // namespace skeg::gotemplate
