#include "testing/explorer/allowance.hpp"

#include <algorithm>

#include <skeg/model/json_fields.hpp>

namespace skeg::detail {
namespace {

void add_texts(const Json& value, std::set<std::string>& texts) {
  if (value.is_string()) texts.insert(value.get<std::string>());
  if (!value.is_structured()) return;
  for (const auto& item : value.items()) {
    if (value.is_object()) texts.insert(item.key());
    add_texts(item.value(), texts);
  }
}

/// An object's name, and the keys and texts in all of it but its metadata.
void add_texts_of(const EndState& state, const std::string& uid, std::set<std::string>& texts) {
  Json object = state.object(uid);
  if (object.is_object()) object.erase("metadata");
  add_texts(object, texts);
  texts.insert(state.places.at(uid).back());
}

}  // namespace

void allow_new_values(const Allowance& allowance, const EndState& before, Comparison& comparison) {
  std::set<std::string> texts;
  if (!allowance.deleted.empty()) {
    add_texts_of(before, allowance.deleted, texts);
    add_texts(value_at(before.object(allowance.deleted), "metadata"), texts);
    if (std::ranges::any_of(texts, [&](const std::string& text) { return comparison.is_generated(text); })) {
      comparison.forget_all_but({});
    }
  } else if (!allowance.recreated.empty()) {
    for (const std::string& uid : allowance.lasting) add_texts_of(before, uid, texts);
    comparison.forget_all_but(texts);
  }
}

EndState without_allowed(const Allowance& allowance, EndState state) {
  for (const std::string& resource : allowance.recreated) {
    if (!state.tree.contains(resource)) continue;
    for (Json& owner : state.tree[resource]) {
      const Json ready = value_at(owner, "status.conditions.Ready.status");
      owner.erase("status");
      owner["status"]["conditions"]["Ready"]["status"] = ready;
    }
  }
  return state;
}

}  // namespace skeg::detail
