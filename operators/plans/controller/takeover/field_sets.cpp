#include "plans/controller/objects/field_sets.hpp"

#include <algorithm>

#include "plans/controller/objects/fields.hpp"

namespace skeg::plans {
namespace {

/// An item may leave a key, such as a port's protocol, to the server.
bool has_keys(const Json& item, const Json& keys) {
  for (const auto& [name, value] : keys.items()) {
    if (item.contains(name) && item.at(name) != value) return false;
  }
  return true;
}

}  // namespace

bool owns_annotation(const Json& fields, const char* name) {
  return value_at(fields, "f:metadata.f:annotations").contains(std::string("f:") + name);
}

Json fields_present_in(const Json& fields, const Json& value) {
  Json present = Json::object();
  for (const auto& [key, below] : fields.items()) {
    if (key.starts_with("f:")) {
      if (const auto found = value.find(key.substr(2)); found != value.end()) {
        present[key] = fields_present_in(below, *found);
      }
    } else if (key.starts_with("k:")) {
      const Json keys = Json::parse(key.substr(2));
      const auto found =
          std::find_if(value.begin(), value.end(), [&](const Json& item) { return has_keys(item, keys); });
      if (found != value.end()) present[key] = fields_present_in(below, *found);
    } else {
      present[key] = below;
    }
  }
  return present;
}

Json with_removals(Json value, const Json& fields, const Json& live) {
  if (!value.is_object() || !live.is_object()) return value;
  if (fields.empty() && !value.empty()) {  // A map that is owned whole, such as a selector.
    for (const auto& [name, old] : live.items()) value.emplace(name, nullptr);
  }
  for (const auto& [key, below] : fields.items()) {
    if (!key.starts_with("f:")) continue;
    const std::string name = key.substr(2);
    // A struct that is not itself among the fields may hold other writers' too.
    const bool shared = !below.empty() && below.begin().key().starts_with("f:");
    if (value.contains(name) || shared) {
      value[name] = with_removals(value.value(name, Json::object()), below, live.value(name, Json()));
    } else {
      value[name] = nullptr;
    }
  }
  return value;
}

}  // namespace skeg::plans
