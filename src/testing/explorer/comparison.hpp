#pragma once

#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "testing/explorer/end_state.hpp"

namespace skeg::detail {

/// Holds one run against two clean ones, a stage at a time.
///
/// A value or a key that differs between the clean runs is generated, and may be anything. But there must be as many
/// such keys, and places that share a generated text in both clean runs, in any stages, must share one in this run.
class Comparison {
 public:
  /// How `actual` differs, one line each. They show no generated value, and nothing that a Secret holds.
  std::vector<std::string> differences(const EndState& clean, const EndState& twin, const EndState& actual);

  /// The paths of the generated values so far.
  const std::set<std::string>& generated() const { return generated_; }

  /// Whether this run has had this text in the place of a generated one.
  bool is_generated(const std::string& text) const;

  /// Lets this run generate each of its texts anew, except these.
  void forget_all_but(const std::set<std::string>& texts);

 private:
  struct Place {
    std::string path{};
    bool certain = true;  // False below keys that could have been paired in another way.

    Place below(const std::string& part) const { return {path.empty() ? part : path + "/" + part, certain}; }
  };

  struct Sighted {
    std::string text{};
    std::string path{};
  };

  void compare(const Place& place, const Json& clean, const Json& twin, const Json& actual);
  void compare_members(const Place& place, const Json& clean, const Json& twin, const Json& actual);
  void compare_generated_keys(const Place& place, const Json& clean, Json twin, Json actual);
  void compare_generated(const Place& place, const Json& clean, const Json& twin, const Json& actual);
  void differ(const Place& place, const Json& clean, const Json& actual);
  void note(const Place& place, const std::string& what);
  std::string shown(const Place& place, const Json& value) const;
  bool holds_secret(const std::string& text) const;

  std::map<std::pair<std::string, std::string>, Sighted> sighted_;  // By the texts in the two clean runs.
  std::set<std::string> generated_;
  std::set<std::string> secrets_;
  std::vector<std::string> lines_;
};

}  // namespace skeg::detail
