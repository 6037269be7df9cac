#include "control/children/rules/merge.hpp"

#include <map>

#include "control/children/rules/field_sets.hpp"
#include "support/text/json.hpp"

namespace skeg::detail {
namespace {

/// One place in the object, and who owns what there.
struct Spot {
  const Json& ours;
  const Json& others;
  std::string id{};
  std::string path{};

  Spot below(const std::string& key, const std::string& step) const {
    return {member(ours, key), member(others, key), id + "/" + key, path + step};
  }
  Spot field(const std::string& name) const { return below("f:" + name, (path.empty() ? "" : ".") + name); }
  Spot item(const std::string& key, std::size_t index) const { return below(key, "[" + std::to_string(index) + "]"); }

  std::string key_of(const Json& item) const {
    std::string key = item_key(ours, item);
    return key.empty() ? item_key(others, item) : key;
  }
};

class Merger {
 public:
  Merger(const std::set<std::string>& dropped, std::vector<Leftover>& leftovers)
      : dropped_(dropped), leftovers_(leftovers) {}

  Json merge(const Json& live, const Json& body, const Spot& spot) {
    if (!body.is_structured() || body.type() != live.type() || live.empty()) return body;
    if (body.is_array()) return spot.key_of(live.front()).empty() ? body : merge_items(live, body, spot);
    const bool is_atomic =
        spot.ours.empty() && spot.others.empty() && (spot.ours.is_object() || spot.others.is_object());
    return is_atomic ? body : merge_fields(live, body, spot);
  }

 private:
  Json merge_fields(const Json& live, const Json& body, const Spot& spot) {
    Json result = Json::object();
    for (const auto& [name, value] : body.items()) {
      if (!value.is_null()) result[name] = merge(member(live, name), value, spot.field(name));
    }
    for (const auto& [name, value] : live.items()) {
      if (body.contains(name)) continue;
      const Spot field = spot.field(name);
      if (!field.ours.is_null() && !field.others.empty()) {
        if (is_kept(field, spot)) result[name] = merge(value, Json(value.type()), field);  // Only their share.
      } else if (stays(field, spot)) {
        result[name] = value;
      }
    }
    return result;
  }

  Json merge_items(const Json& live, const Json& body, const Spot& spot) {
    std::map<std::string, std::size_t> wanted;
    std::multimap<std::string, const Json*> stored;
    for (const Json& item : body) ++wanted[spot.key_of(item)];
    for (const Json& item : live) stored.emplace(spot.key_of(item), &item);

    Json result = Json::array();
    for (const Json& item : body) {
      const std::string key = spot.key_of(item);
      const bool is_paired = wanted[key] == 1 && stored.count(key) == 1;
      result.push_back(is_paired ? merge(*stored.find(key)->second, item, spot.item(key, result.size())) : item);
    }
    for (const Json& item : live) {
      const std::string key = spot.key_of(item);
      if (!wanted.contains(key) && stays(spot.item(key, result.size()), spot)) result.push_back(item);
    }
    return result;
  }

  /// For something that the body lacks.
  bool stays(const Spot& spot, const Spot& parent) {
    const bool was_only_ours = !spot.ours.is_null() && !is_owned_whole(spot.others) && !spot.others.contains(".");
    return !was_only_ours && is_kept(spot, parent);
  }

  bool is_kept(const Spot& spot, const Spot& parent) {
    if (dropped_.contains(spot.id)) return false;
    leftovers_.push_back({spot.id, spot.path, parent.path});
    return true;
  }

  const std::set<std::string>& dropped_;
  std::vector<Leftover>& leftovers_;
};

}  // namespace

Merged merge_as_apply(const Json& stored, const Json& body, const std::string& manager,
                      const std::set<std::string>& dropped) {
  const Json ours = fields_of(stored, [&](const Json& entry) { return is_apply_by(entry, manager); });
  const Json others = fields_of(stored, [&](const Json& entry) { return !is_apply_by(entry, manager); });
  Merged merged;
  merged.object = Merger(dropped, merged.leftovers).merge(stored, body, {ours, others});
  return merged;
}

}  // namespace skeg::detail
