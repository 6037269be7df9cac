#include "plans/controller/objects/dependency_hash.hpp"

#include <algorithm>

#include <skeg/model/bytes.hpp>
#include <skeg/model/codec.hpp>

#include "gotemplate/template.hpp"
#include "plans/api/digest.hpp"
#include "plans/controller/objects/decoration.hpp"
#include "plans/controller/objects/fields.hpp"

namespace skeg::plans {
namespace {

constexpr const char* skip_annotation = "kudo.dev/skip-hash-calculation";
constexpr const char* digest_annotation = "skeg.dev/dependency-digest";
constexpr std::size_t md5_size = 16;

// What is hashed is YAML text, and releases of Go's YAML library differ in whether they fold long lines. So an object
// has two digests, one after the other: that of the folded text, and that of the unfolded.
std::string digests_of_content(const Json& object) {
  Json normal{{"apiVersion", ""}, {"kind", ""}};
  for (const char* name : {"binaryData", "data", "immutable", "stringData", "type"}) {
    const Json& value = value_at(object, name);
    const bool is_empty = value.is_string() ? value.get_ref<const std::string&>().empty() : value.empty();
    if (!is_empty) normal[name] = value;
  }
  normal["metadata"] = {
      {"annotations", Json::object()},  {"deletionGracePeriodSeconds", 0},           {"finalizers", Json::array()},
      {"managedFields", Json::array()}, {"name", value_at(object, "metadata.name")}, {"ownerReferences", Json::array()},
      {"remainingItemCount", 0}};
  if (const Json& labels = value_at(object, "metadata.labels"); !labels.empty()) normal["metadata"]["labels"] = labels;
  const Json document{{"object", std::move(normal)}};
  return md5(gotemplate::to_yaml(document, true)) + md5(gotemplate::to_yaml(document, false));
}

std::string digests_of(const Json& object) {
  if (object.is_null() || !annotation(object, skip_annotation).is_null()) return std::string(2 * md5_size, '\0');
  try {
    if (const Json& copy = annotation(object, last_applied_annotation); copy.is_string()) {
      return digests_of_content(parse_json(copy.get_ref<const std::string&>()));
    }
    if (const Json& noted = annotation(object, digest_annotation); noted.is_string()) {
      if (const auto digests = decode<Bytes>(noted); digests.str().size() == 2 * md5_size) return digests.str();
    }
  } catch (const ParseError&) {
    return digests_of_content(object);  // Somebody has garbled the annotation.
  }
  return digests_of_content(object);
}

/// Kinds and names, in order and with repeats.
std::vector<std::pair<std::string, std::string>> dependencies_of(const Json& pod) {
  std::vector<std::pair<std::string, std::string>> found;
  const auto add = [&](const char* kind, std::string name) {
    if (!name.empty()) found.emplace_back(kind, std::move(name));
  };
  for (const Json& secret : items_at(pod, "spec.imagePullSecrets")) add("Secret", text_at(secret, "name"));
  for (const Json& volume : items_at(pod, "spec.volumes")) {
    add("ConfigMap", text_at(volume, "configMap.name"));
    add("Secret", text_at(volume, "secret.secretName"));
  }
  std::ranges::sort(found);
  return found;
}

}  // namespace

void note_digest(Json& object) {
  const std::string kind = qualified_kind(object);
  if (kind != "ConfigMap" && kind != "Secret") return;
  object["metadata"]["annotations"][digest_annotation] = encode(Bytes(digests_of_content(object)));
}

void set_dependency_hash(Json& workload, const Json& live, const FindDependency& find) {
  const char* path = pod_template_path(workload);
  Json* pod = path != nullptr ? find_field(workload, path) : nullptr;
  if (pod == nullptr) return;
  std::string folded;
  std::string unfolded;
  for (const auto& [kind, name] : dependencies_of(*pod)) {
    const std::string digests = digests_of(find(kind, name));
    folded += digests.substr(0, md5_size);
    unfolded += digests.substr(md5_size);
  }
  if (folded.empty()) return;
  const std::string stored = dependency_hash_of(live);
  (*pod)["metadata"]["annotations"][hash_annotation] = stored == to_hex(md5(unfolded)) ? stored : to_hex(md5(folded));
}

std::string dependency_hash_of(const Json& workload) {
  const char* path = pod_template_path(workload);
  if (path == nullptr) return "";
  const Json& hash = annotation(value_at(workload, path), hash_annotation);
  return hash.is_string() ? hash.get<std::string>() : "";
}

}  // namespace skeg::plans
