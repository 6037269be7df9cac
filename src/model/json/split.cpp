#include "model/json/split.hpp"

#include <skeg/model/detail/codec.hpp>
#include <skeg/model/error.hpp>

#include "model/json/outline.hpp"

namespace skeg::detail {

JsonList split_json_list(std::string_view body) {
  JsonList list;
  bool has_items = false;
  for (JsonOutline member{body, '{'}; member.next();) {
    if (member.key() == "metadata") {
      decode_bytes(ListMeta::skeg_type, Format::json, member.value(), &list.metadata);
    } else if (member.key() == "items") {
      has_items = true;
      if (member.value() == "null") continue;
      for (JsonOutline item{member.value(), '['}; item.next();) list.items.push_back(item.value());
    }
  }
  // Taking some other reply for an empty list would tell a cache that everything was deleted.
  if (!has_items) throw ParseError("the reply is not a list: it has no items field");
  return list;
}

JsonWatchEvent split_json_watch_event(std::string_view line) {
  JsonWatchEvent event;
  for (JsonOutline member{line, '{'}; member.next();) {
    if (member.key() == "type") decode_bytes(type_of<std::string>(), Format::json, member.value(), &event.type);
    if (member.key() == "object") event.object = member.value();
  }
  if (event.type.empty() || !event.object.starts_with('{')) throw ParseError("a watch event lacks its type or object");
  return event;
}

}  // namespace skeg::detail
