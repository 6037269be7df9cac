#include "testing/explorer/end_state.hpp"

#include <algorithm>
#include <string_view>
#include <utility>

#include <skeg/model/json_fields.hpp>
#include <skeg/model/time.hpp>

#include "cache/record.hpp"
#include "control/sources/marks.hpp"
#include "support/text/base64.hpp"
#include "support/text/json.hpp"

namespace skeg::detail {
namespace {

/// Text that differs in each run, and what it stands for. A UID thus still shows whose it is.
using Aliases = std::vector<std::pair<std::string, std::string>>;

bool is_time(const std::string& text) {
  if (text.size() < 20 || text[4] != '-' || text[10] != 'T') return false;
  try {
    return !Time::parse(text).empty();
  } catch (const ParseError&) {
    return false;
  }
}

std::string substituted(std::string text, const Aliases& aliases) {
  for (const auto& [from, to] : aliases) {
    for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
      text.replace(at, from.size(), to);
    }
  }
  return text;
}

Json with_aliases(const Json& value, const Aliases& aliases) {
  if (value.is_string()) return is_time(value) ? "<time>" : substituted(value, aliases);
  if (!value.is_structured()) return value;
  Json result(value.type());
  for (const auto& [key, item] : value.items()) {
    if (value.is_array()) {
      result.push_back(with_aliases(item, aliases));
    } else {
      result[substituted(key, aliases)] = with_aliases(item, aliases);
    }
  }
  return result;
}

// A fault may add a generation, or change the order in which conditions first appear.
void tidy_status(Json& status, const Json& generation) {
  const auto relate = [&](Json& holder) {
    if (!holder.contains("observedGeneration")) return;
    holder["observedGeneration"] = holder["observedGeneration"] == generation ? "<current>" : "<outdated>";
  };
  relate(status);
  if (!member(status, "conditions").is_array()) return;
  Json by_type = Json::object();
  for (Json condition : status["conditions"]) {
    relate(condition);
    std::string type = text_at(condition, "type");
    while (by_type.contains(type)) type += " again";
    by_type[type] = std::move(condition);
  }
  status["conditions"] = std::move(by_type);
}

void tidy_metadata(Json& metadata) {
  for (const char* field : {"name", "namespace", "uid", "resourceVersion", "generation", "managedFields"}) {
    metadata.erase(field);
  }
  if (metadata.contains("finalizers")) std::sort(metadata["finalizers"].begin(), metadata["finalizers"].end());
  if (metadata.contains("ownerReferences")) {
    std::ranges::stable_sort(metadata["ownerReferences"].get_ref<Json::array_t&>(), {}, [](const Json& owner) {
      return std::pair(text_at(owner, "kind"), text_at(owner, "name"));
    });
  }
  if (!metadata.contains("annotations")) return;
  metadata["annotations"].erase(applied_annotation);
  metadata["annotations"].erase(child_annotation);  // It only repeats the name.
  metadata["annotations"].erase("deployment.kubernetes.io/revision");
  // These keep a former UID until a pass prunes. If one is wrong, a child is left behind, which shows.
  std::erase_if(metadata["annotations"].get_ref<Json::object_t&>(),
                [](const auto& entry) { return entry.first.starts_with(places_annotation("")); });
}

// It stays after the last child by label is pruned, but is not put back without one.
void drop_idle_children_finalizers(Json& metadata, const std::vector<LedgerObject>& objects) {
  const auto is_its_child = [&](const LedgerObject& object) {
    return member(value_at(object.content, "metadata.labels"), owner_label) == member(metadata, "uid");
  };
  if (!metadata.contains("finalizers") || metadata.contains("deletionTimestamp") ||
      std::ranges::any_of(objects, is_its_child))
    return;
  std::erase_if(metadata["finalizers"].get_ref<Json::array_t&>(),
                [](const Json& name) { return name.get<std::string>().starts_with(children_finalizer("")); });
  if (metadata["finalizers"].empty()) metadata.erase("finalizers");
}

// A former UID may live on in a name or a value, but what ties a child to its owner must be current.
void expose_stale_ties(Json& metadata, const Aliases& former) {
  for (const std::string& tie : {std::string("/ownerReferences"), "/labels/" + path_part(owner_label),
                                 "/annotations/" + path_part(owner_annotation)}) {
    const Json::json_pointer at(tie);
    if (metadata.contains(at)) metadata[at] = with_aliases(metadata[at], former);
  }
}

// These come from small ranges, so two clean runs could get the same by chance.
void tidy_service(Json& spec, const std::string& name, Aliases& aliases) {
  for (const Json& address : member(spec, "clusterIPs")) {
    if (address != "None") aliases.emplace_back(address.get<std::string>(), "<cluster IP of " + name + ">");
  }
  if (!spec.contains("ports")) return;
  for (Json& port : spec["ports"]) {
    if (port.contains("nodePort")) port["nodePort"] = "<node port>";
  }
}

// Decoded, a value can be recognised where else it is used.
void decode_secret(Json& secret, std::set<std::string>& values) {
  if (!secret.contains("data")) return;
  for (Json& value : secret["data"]) {
    if (!value.is_string() || value.get_ref<const std::string&>().empty()) continue;
    values.insert(value.get<std::string>());
    value = base64_decode(value.get_ref<const std::string&>()).value_or("");
    values.insert(value.get<std::string>());
  }
}

void erase_matches(Json& tree, std::string_view pattern) {
  if (!tree.is_structured()) return;
  const std::size_t slash = pattern.find('/');
  const std::string_view first = pattern.substr(0, slash);
  std::vector<std::string> doomed;
  for (const auto& [key, value] : tree.items()) {
    if (first != "*" && first != path_part(key)) continue;
    if (slash != std::string_view::npos) {
      erase_matches(value, pattern.substr(slash + 1));
    } else if (tree.is_array()) {
      value = nullptr;
    } else {
      doomed.push_back(key);
    }
  }
  for (const std::string& key : doomed) tree.erase(key);
}

}  // namespace

std::string path_part(const std::string& key) { return substituted(key, {{"~", "~0"}, {"/", "~1"}}); }

Json EndState::object(const std::string& uid) const {
  const Json::json_pointer& place = places.at(uid);
  return tree.contains(place) ? tree.at(place) : Json();
}

EndState end_state(const std::vector<LedgerObject>& objects, const Json& outside, const std::string& home,
                   const std::vector<std::string>& ignored) {
  EndState state;
  Aliases aliases;
  Aliases former;
  const auto name_of = [&](const LedgerObject& object) {
    const Key& key = object.key;
    return (key.namespace_.empty() || key.namespace_ == home ? "" : key.namespace_ + ":") + key.name +
           (object.cluster.empty() ? "" : "@" + object.cluster);
  };
  for (const LedgerObject& stored : objects) {
    const std::string title = stored.resource.kind + " " + name_of(stored);
    for (const std::string& uid : {stored.uid(), stored.former_uid})
      aliases.emplace_back(uid, "<UID of " + title + ">");
    if (!stored.former_uid.empty()) former.emplace_back(stored.former_uid, "<former UID of " + title + ">");
  }
  for (const LedgerObject& stored : objects) {
    const Resource& resource = stored.resource;
    const std::string name = name_of(stored);
    Json& object = state.tree[resource.full_name()][name] = stored.content;
    expose_stale_ties(object["metadata"], former);
    if (object.contains("status")) tidy_status(object["status"], member(object["metadata"], "generation"));
    drop_idle_children_finalizers(object["metadata"], objects);
    tidy_metadata(object["metadata"]);
    if (resource.full_name() == "services") tidy_service(object["spec"], name, aliases);
    if (resource.full_name() == "secrets") decode_secret(object, state.secrets);
  }
  if (!outside.is_null()) state.tree["outside"] = outside;

  // Longest first, since one address can be the start of another. The namespace can be part of any alias.
  std::erase_if(aliases, [](const auto& alias) { return alias.first.empty(); });
  std::ranges::sort(aliases, std::greater{}, [](const auto& alias) { return alias.first.size(); });
  aliases.emplace_back(home, "<namespace>");
  state.tree = with_aliases(state.tree, aliases);
  for (const std::string& secret : std::set(state.secrets)) state.secrets.insert(substituted(secret, aliases));
  for (const LedgerObject& stored : objects) {
    state.places[stored.uid()] =
        Json::json_pointer() / stored.resource.full_name() / substituted(name_of(stored), aliases);
  }
  for (const std::string& pattern : ignored) erase_matches(state.tree, pattern);
  return state;
}

}  // namespace skeg::detail
