#include "testing/explorer/comparison.hpp"

#include <algorithm>

#include <skeg/model/detail/format.hpp>

#include "support/text/json.hpp"
#include "support/text/utf8.hpp"

namespace skeg::detail {
namespace {

constexpr std::size_t longest_shown = 200;
constexpr auto unrepeatable = "differs even between two clean runs, and by more than a generated value";

/// The key of the member that is most like `model`. Clears `certain` if another is as close.
std::string nearest_key(const Json& model, const Json& candidates, bool& certain) {
  std::multimap<std::size_t, std::string> by_distance;
  for (const auto& [key, value] : candidates.items()) by_distance.emplace(Json::diff(model, value).size(), key);
  certain = certain && by_distance.count(by_distance.begin()->first) == 1;
  return by_distance.begin()->second;
}

}  // namespace

std::vector<std::string> Comparison::differences(const EndState& clean, const EndState& twin, const EndState& actual) {
  std::vector<Json> trees;
  for (const EndState* state : {&clean, &twin, &actual}) {
    secrets_.insert(state->secrets.begin(), state->secrets.end());
    trees.push_back(state->tree);
  }
  // So that a report names the object that is missing, and not its whole kind.
  for (const EndState* state : {&clean, &twin, &actual}) {
    for (const auto& item : state->tree.items()) {
      for (Json& tree : trees) tree.emplace(item.key(), Json::object());
    }
  }
  compare({}, trees[0], trees[1], trees[2]);
  return std::exchange(lines_, {});
}

bool Comparison::is_generated(const std::string& text) const {
  return std::ranges::any_of(sighted_, [&](const auto& entry) { return entry.second.text == text; });
}

void Comparison::forget_all_but(const std::set<std::string>& texts) {
  std::erase_if(sighted_, [&](const auto& entry) { return !texts.contains(entry.second.text); });
}

void Comparison::compare(const Place& place, const Json& clean, const Json& twin, const Json& actual) {
  if (!clean.is_structured() && !twin.is_structured()) {
    if (clean != twin) return compare_generated(place, clean, twin, actual);
    if (actual != clean) differ(place, clean, actual);
    return;
  }
  if (clean.type() != twin.type() || clean.size() != twin.size()) return note(place, unrepeatable);
  if (actual.type() != clean.type()) return differ(place, clean, actual);
  if (clean.is_object()) return compare_members(place, clean, twin, actual);
  if (actual.size() != clean.size()) {
    return note(place, format("has {} items, but {} in the clean run", actual.size(), clean.size()));
  }
  for (std::size_t i = 0; i < clean.size(); ++i) compare(place.below(std::to_string(i)), clean[i], twin[i], actual[i]);
}

void Comparison::compare_members(const Place& place, const Json& clean, const Json& twin, const Json& actual) {
  const auto unshared = [&](const Json& object) {
    Json rest = Json::object();
    for (const auto& [key, value] : object.items()) {
      if (!clean.contains(key) || !twin.contains(key)) rest[key] = value;
    }
    return rest;
  };
  for (const auto& [key, value] : clean.items()) {
    if (!twin.contains(key)) continue;
    if (actual.contains(key)) {
      compare(place.below(path_part(key)), value, twin.at(key), actual.at(key));
    } else {
      note(place.below(path_part(key)), "is missing");
    }
  }
  const Json generated = unshared(clean);
  const Json rest = unshared(actual);
  if (!generated.empty()) return compare_generated_keys(place, generated, unshared(twin), rest);
  for (const auto& item : rest.items()) note(place.below(path_part(item.key())), "is not in the clean run");
}

void Comparison::compare_generated_keys(const Place& place, const Json& clean, Json twin, Json actual) {
  if (actual.size() != clean.size()) {
    return note(place, format("has {} with generated names, but {} in the clean run", actual.size(), clean.size()));
  }
  Place member = place.below("*");
  for (const auto& [key, value] : clean.items()) {
    const std::string twin_key = nearest_key(value, twin, member.certain);
    const std::string actual_key = nearest_key(value, actual, member.certain);
    compare_generated(member, key, twin_key, actual_key);
    compare(member, value, twin.at(twin_key), actual.at(actual_key));
    twin.erase(twin_key);
    actual.erase(actual_key);
  }
}

void Comparison::compare_generated(const Place& place, const Json& clean, const Json& twin, const Json& actual) {
  generated_.insert(place.path);
  const Json blank = "";
  const auto is_like = [&](const Json& model) {
    return std::string_view(model.type_name()) == actual.type_name() && (model == blank) == (actual == blank);
  };
  if (!is_like(clean) && !is_like(twin)) {
    return note(place, format("is {}, but a generated {} in the clean run", shown(place, actual), clean.type_name()));
  }
  if (!place.certain || !clean.is_string() || !twin.is_string() || !actual.is_string()) return;
  const Sighted& first = sighted_.try_emplace({clean, twin}, Sighted{actual, place.path}).first->second;
  if (actual == first.text) return;
  note(place, first.path == place.path ? "has been generated anew, but keeps its value in the clean run"
                                       : "is not the same as " + first.path + ", as it is in the clean run");
}

void Comparison::differ(const Place& place, const Json& clean, const Json& actual) {
  note(place, format("is {}, but {} in the clean run", shown(place, actual), shown(place, clean)));
}

void Comparison::note(const Place& place, const std::string& what) { lines_.push_back(place.path + " " + what); }

std::string Comparison::shown(const Place& place, const Json& value) const {
  if (value.is_structured()) return format("an {}", value.type_name());
  const bool in_secret = place.path.starts_with("secrets/") && place.path.find("/data/") != std::string::npos;
  if (in_secret || (value.is_string() && holds_secret(value))) return "a secret value";
  return to_valid_utf8(json_text(value), longest_shown);
}

bool Comparison::holds_secret(const std::string& text) const {
  return std::ranges::any_of(secrets_,
                             [&](const std::string& secret) { return text.find(secret) != std::string::npos; });
}

}  // namespace skeg::detail
