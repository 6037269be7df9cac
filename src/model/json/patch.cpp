#include "model/json/patch.hpp"

#include <algorithm>
#include <cstddef>
#include <string>
#include <utility>

namespace skeg::detail {
namespace {

// Json::diff pairs list items by index alone, so one insertion rewrites every later item. Applied to an object with
// fields that `from` and `to` do not know, that would leave those fields on the wrong items.
class JsonPatchDiff {
 public:
  Json between(const Json& from, const Json& to) {
    compare(from, to);
    return std::move(patch_);
  }

 private:
  void compare(const Json& from, const Json& to) {
    if (from.is_object() && to.is_object()) {
      compare_objects(from, to);
    } else if (from.is_array() && to.is_array()) {
      compare_arrays(from, to);
    } else if (from != to) {
      record("replace", path_)["value"] = to;
    }
  }

  void compare_at(const std::string& token, const Json& from, const Json& to) {
    path_.push_back(token);
    compare(from, to);
    path_.pop_back();
  }

  void compare_objects(const Json& from, const Json& to) {
    for (const auto& [key, old_value] : from.get_ref<const Json::object_t&>()) {
      if (const auto found = to.find(key); found != to.end()) {
        compare_at(key, old_value, *found);
      } else {
        record("remove", path_ / key);
      }
    }
    for (const auto& [key, value] : to.get_ref<const Json::object_t&>()) {
      if (!from.contains(key)) record("add", path_ / key)["value"] = value;
    }
  }

  // Leaves alone the items that both lists start and end with, and pairs those between by index.
  void compare_arrays(const Json& from, const Json& to) {
    std::size_t start = 0;
    std::size_t from_end = from.size();
    std::size_t to_end = to.size();
    if (from_end != to_end) {
      while (start < std::min(from_end, to_end) && from[start] == to[start]) ++start;
      for (; start < std::min(from_end, to_end) && from[from_end - 1] == to[to_end - 1]; --to_end) --from_end;
    }
    const std::size_t paired_end = std::min(from_end, to_end);
    for (std::size_t i = start; i < paired_end; ++i) compare_at(std::to_string(i), from[i], to[i]);
    for (std::size_t i = from_end; i > paired_end; --i) record("remove", path_ / (i - 1));
    for (std::size_t i = paired_end; i < to_end; ++i) record("add", path_ / i)["value"] = to[i];
  }

  Json& record(const char* operation, const Json::json_pointer& path) {
    return patch_.emplace_back(Json{{"op", operation}, {"path", path.to_string()}});
  }

  Json::json_pointer path_{};
  Json patch_ = Json::array();
};

}  // namespace

Json merge_diff(const Json& from, const Json& to) {
  if (!from.is_object() || !to.is_object()) return to;
  Json patch = Json::object();
  for (const auto& member : from.get_ref<const Json::object_t&>()) {
    if (!to.contains(member.first)) patch[member.first] = nullptr;
  }
  for (const auto& [key, value] : to.get_ref<const Json::object_t&>()) {
    const auto old_value = from.find(key);
    if (old_value == from.end()) {
      if (!value.is_null()) patch[key] = value;
    } else if (old_value->is_object() && value.is_object()) {
      if (Json inner = merge_diff(*old_value, value); !inner.empty()) patch[key] = std::move(inner);
    } else if (*old_value != value) {
      patch[key] = value;
    }
  }
  return patch;
}

Json json_patch_diff(const Json& from, const Json& to) { return JsonPatchDiff{}.between(from, to); }

}  // namespace skeg::detail
