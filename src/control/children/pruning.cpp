#include "control/pruning.hpp"

#include <algorithm>

#include "control/own_metadata.hpp"
#include "control/ownership.hpp"
#include "control/reading.hpp"

namespace skeg::detail {
namespace {

std::vector<const Binding*> child_bindings(Gateway& gateway) {
  std::vector<const Binding*> bindings;
  for (const Binding& binding : gateway.pass.bindings.declared()) {
    if (binding.use->owns) bindings.push_back(&binding);
  }
  for (const Resource& resource : untyped_child_kinds(gateway)) {
    try {
      bindings.push_back(&metadata_binding(gateway, resource));
    } catch (const ApiError& error) {
      if (!error.kind_missing()) throw;  // Its objects went with its CRD.
    }
  }
  return bindings;
}

// Objects outlive the API version that they were made in.
std::optional<Resource> served_form(const Client& client, const std::string& api_version, const std::string& kind) {
  try {
    return client.resolve(api_version, kind);
  } catch (const ApiError& error) {
    if (!error.kind_missing()) throw;
  }
  for (Resource& other : client.discover()) {
    if (other.kind == kind && api_version.starts_with(other.group + "/")) return std::move(other);
  }
  return std::nullopt;
}

/// Deletes the children that `is_unwanted`, judging again any that changed meanwhile.
void remove_children(Gateway& gateway, const std::function<bool(const Resource&, const Record&)>& is_unwanted) {
  PassState& pass = gateway.pass;
  for (const Binding* binding : child_bindings(gateway)) {
    const Resource& resource = binding->kind.resource;
    const auto must_go = [&](const RecordPtr& child) {
      return child && child->owner_uid() == pass.record->uid && is_unwanted(resource, *child) &&
             made_by_controller(pass, *child);
    };
    const Filter children = Filter::by_owner(pass.record->uid);
    for (RecordPtr child : search(gateway, *binding, children)) {
      for (int attempt = 1; must_go(child) && !child->deleting; ++attempt) {
        const Json options{{"propagationPolicy", "Background"},
                           {"preconditions", {{"uid", child->uid}, {"resourceVersion", child->version}}}};
        try {
          send(gateway.client,
               {.resource = resource, .verb = Verb::remove, .key = child->key, .body = dump_json(options)});
          pass.log.info("deleted {}", describe(resource, child->key));
          break;
        } catch (const ApiError& error) {
          if (!is_outdated(error) || attempt == most_conflicts) throw;
        }
        child = reread(gateway, *binding, child->key);
      }
    }
  }
}

}  // namespace

std::vector<Resource> untyped_child_kinds(const Gateway& gateway) {
  std::vector<Resource> kinds;
  for (const auto& [api_version, kind] : recorded_child_kinds(gateway.pass)) {
    std::optional<Resource> resource = served_form(gateway.client, api_version, kind);
    if (resource && std::ranges::count(kinds, *resource) == 0) kinds.push_back(std::move(*resource));
  }
  return kinds;
}

void prune_children(Gateway& gateway) {
  remove_children(gateway, [&](const Resource& resource, const Record& child) {
    return !gateway.pass.kept.contains({resource.full_name(), child.key});
  });
}

std::size_t remove_labelled_children(Gateway& gateway) {
  remove_children(gateway, [](const Resource&, const Record& child) { return child.controller_uid.empty(); });
  const auto remains = [&](const RecordPtr& child) {
    return child->controller_uid.empty() && made_by_controller(gateway.pass, *child);
  };
  std::size_t remaining = 0;
  for (const Binding* binding : child_bindings(gateway)) {
    remaining += std::ranges::count_if(search(gateway, *binding, Filter::by_owner(gateway.pass.record->uid)), remains);
  }
  return remaining;
}

}  // namespace skeg::detail
