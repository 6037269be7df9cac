#include "generator/rules.hpp"

#include <algorithm>
#include <initializer_list>
#include <map>

namespace skeg::generator {
namespace {

bool is_one_of(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, name) != names.end();
}

}  // namespace

std::optional<std::string_view> provided_type(std::string_view schema) {
  static const std::map<std::string_view, std::string_view> types{
      {"api.resource.Quantity", "skeg::Quantity"},
      {"apiextensions.v1.JSON", "skeg::Json"},
      {"apiextensions.v1.JSONSchemaPropsOrArray", "skeg::Json"},
      {"apiextensions.v1.JSONSchemaPropsOrBool", "skeg::Json"},
      {"apiextensions.v1.JSONSchemaPropsOrStringArray", "skeg::Json"},
      {"meta.v1.Condition", "skeg::Condition"},
      {"meta.v1.LabelSelector", "skeg::LabelSelector"},
      {"meta.v1.LabelSelectorRequirement", "skeg::LabelSelectorRequirement"},
      {"meta.v1.MicroTime", "skeg::MicroTime"},
      {"meta.v1.ObjectMeta", "skeg::ObjectMeta"},
      {"meta.v1.Time", "skeg::Time"},
      {"pkg.runtime.RawExtension", "skeg::Json"},
      {"util.intstr.IntOrString", "skeg::IntOrString"},
  };
  const auto found = types.find(schema);
  return found == types.end() ? std::nullopt : std::optional{found->second};
}

std::string_view encoding_of(std::string_view schema) {
  if (schema.ends_with(".JSONSchemaPropsOrArray")) return "schema_or_array";
  if (schema.ends_with(".JSONSchemaPropsOrBool")) return "schema_or_bool";
  if (schema.ends_with(".JSONSchemaPropsOrStringArray")) return "schema_or_string_array";
  return provided_type(schema) == "skeg::Json" ? "raw_json" : "";
}

// In the other strings that the server keeps behind a pointer, "" is invalid or means the same as unset.
bool empty_string_has_meaning(std::string_view member) {
  return is_one_of(
      member,
      {
          "apiextensions.v1.CustomResourceDefinitionVersion.deprecationWarning",  // unset gets a standard warning
          "batch.v1.JobStatus.failedIndexes",                                     // unset unless indexes can fail
          "core.v1.AzureDiskVolumeSource.fsType",                                 // unset becomes ext4
          "core.v1.PersistentVolumeClaimSpec.storageClassName",                   // unset gets the default class
          "core.v1.PersistentVolumeClaimSpec.volumeAttributesClassName",          // "" is a value that can be kept
          "resource.v1.DeviceAttribute.string",                                   // one of a union
      });
}

bool omits_default_zero(std::string_view member) {
  return is_one_of(member, {"autoscaling.v1.ScaleSpec.replicas", "core.v1.ReplicationControllerSpec.minReadySeconds"});
}

bool is_always_plain(std::string_view wire_name) { return is_one_of(wire_name, {"metadata", "spec", "template"}); }

}  // namespace skeg::generator
