#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <skeg/model/meta.hpp>

// Finds the objects in a JSON reply without building a tree. The views point into the input. Only their outline is
// checked, so one bad object fails when it is decoded and spoils no other. Both functions throw `ParseError`.

namespace skeg::detail {

struct JsonList {
  ListMeta metadata{};
  std::vector<std::string_view> items{};  ///< Those of built-in kinds lack `kind` and `apiVersion`.
};

JsonList split_json_list(std::string_view body);

struct JsonWatchEvent {
  std::string type{};  ///< "ADDED", "MODIFIED", "DELETED", "BOOKMARK" or "ERROR".
  std::string_view object{};
};

JsonWatchEvent split_json_watch_event(std::string_view line);

}  // namespace skeg::detail
