#pragma once

#include <set>
#include <string>
#include <vector>

#include <skeg/model/json.hpp>

namespace skeg::detail {

/// A field or an item that the stored object has, and that the body neither has nor had: a default, or another's.
struct Leftover {
  std::string id{};      ///< The same whichever leftovers are dropped.
  std::string path{};    ///< In the merged object, as the server spells it: "spec.ports[1]".
  std::string parent{};  ///< Likewise.
};

struct Merged {
  Json object{};
  std::vector<Leftover> leftovers{};
};

/// What a forced apply of `body` would make of `stored`, which has its managed fields. Unlike the server's own merge it
/// keeps items that repeat a key, and can leave out the leftovers with the given ids. No I/O.
Merged merge_as_apply(const Json& stored, const Json& body, const std::string& manager,
                      const std::set<std::string>& dropped = {});

}  // namespace skeg::detail
