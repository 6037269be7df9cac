#include "testing/explorer/census.hpp"

#include <algorithm>
#include <iterator>

#include "cache/record.hpp"
#include "control/sources/marks.hpp"
#include "host/operator_spec.hpp"
#include "support/text/json.hpp"

namespace skeg::detail {
namespace {

bool is_marked_as_child(const Json& metadata) {
  return metadata.contains("ownerReferences") || member(metadata, "labels").contains(owner_label) ||
         member(metadata, "annotations").contains(controller_annotation);
}

}  // namespace

ControlledKinds controlled_kinds(const Operator& op) {
  ControlledKinds kinds;
  for (const auto& controller : OperatorSpec::of(op).controllers) {
    kinds[controller->kind->resource.full_name()] = controller->is_own_kind();
  }
  return kinds;
}

std::vector<LedgerObject> Census::children_of(const std::string& resource) const {
  std::vector<LedgerObject> found;
  std::ranges::copy_if(children, std::back_inserter(found),
                       [&](const LedgerObject& child) { return child.resource.full_name() == resource; });
  return found;
}

Census take_census(std::vector<LedgerObject> objects, const ControlledKinds& controlled) {
  std::ranges::sort(objects, {}, &LedgerObject::order);
  Census census;
  for (const LedgerObject& object : objects) {
    const std::string resource = object.resource.full_name();
    const Json& metadata = object.content.at("metadata");
    const bool holds_others = resource == "namespaces" || resource == "customresourcedefinitions.apiextensions.k8s.io";
    if (object.maker == Actor::nobody || holds_others) continue;
    if (object.cluster.empty()) census.all.push_back(object);
    const auto kind = controlled.find(resource);
    if (metadata.contains("deletionTimestamp")) {
      census.has_terminating = true;
    } else if (object.maker == Actor::scenario && kind != controlled.end()) {
      census.owners.push_back(object);
    } else if (object.maker == Actor::operator_ && is_marked_as_child(metadata)) {
      census.children.push_back(object);
      if (kind == controlled.end() || !kind->second) census.copiable.push_back(object);
    }
  }
  return census;
}

const LedgerObject* find_namesake(const std::vector<LedgerObject>& objects, const LedgerObject& object) {
  const auto found = std::ranges::find_if(objects, [&](const LedgerObject& other) {
    return other.cluster == object.cluster && other.key == object.key &&
           other.resource.full_name() == object.resource.full_name();
  });
  return found == objects.end() ? nullptr : &*found;
}

}  // namespace skeg::detail
