#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "testing/explorer/ledger.hpp"

namespace skeg::detail {

/// How a stage ended, with what is known to differ between any two runs taken out.
struct EndState {
  /// {"configmaps": {"NAME": {...}, "OTHER-NAMESPACE:NAME": {...}, "NAME@CLUSTER": {...}}, "outside": ...}
  Json tree = Json::object();
  /// The values in Secrets, which a report must not show.
  std::set<std::string> secrets{};
  /// Where in the tree each object is, by its UID.
  std::map<std::string, Json::json_pointer> places{};

  /// Null if it is ignored.
  Json object(const std::string& uid) const;
};

/// `outside` may be null. Each of `ignored` is a JSON pointer without its first slash, where `*` is any one part.
EndState end_state(const std::vector<LedgerObject>& objects, const Json& outside, const std::string& home,
                   const std::vector<std::string>& ignored);

/// A key as part of such a path.
std::string path_part(const std::string& key);

}  // namespace skeg::detail
