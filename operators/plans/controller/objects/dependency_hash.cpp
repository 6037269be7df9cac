#include "plans/controller/objects/dependency_hash.hpp"

#include <algorithm>

#include <skeg/model/bytes.hpp>
#include <skeg/model/codec.hpp>

#include "gotemplate/template.hpp"
#include "plans/api/digest.hpp"
#include "plans/controller/objects/decoration.hpp"
#include "plans/controller/objects/fields.hpp"
#include "support/text/text.hpp"

namespace skeg::plans {
namespace {

constexpr const char* skip_annotation = "kudo.dev/skip-hash-calculation";
constexpr const char* digest_annotation = "skeg.dev/dependency-digest";
constexpr std::size_t md5_size = 16;
const std::string no_digests(2 * md5_size, '\0');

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

/// Of what was last applied, by KUDO's copy or our annotation. Empty if it has neither, or somebody has garbled it.
std::string noted_digests_of(const Json& object) try {
  if (const Json& copy = annotation(object, last_applied_annotation); copy.is_string()) {
    return digests_of_content(parse_json(copy.get_ref<const std::string&>()));
  }
  const Json& noted = annotation(object, digest_annotation);
  const std::string digests = noted.is_string() ? decode<Bytes>(noted).str() : "";
  return digests.size() == 2 * md5_size ? digests : "";
} catch (const ParseError&) {
  return "";
}

std::string digests_of(const Json& object) {
  if (object.is_null() || !annotation(object, skip_annotation).is_null()) return no_digests;
  const std::string noted = noted_digests_of(object);
  return noted.empty() ? digests_of_content(object) : noted;
}

}  // namespace

std::vector<std::pair<std::string, std::string>> dependencies_of(const Json& workload) {
  const char* path = pod_template_path(workload);
  if (path == nullptr) return {};
  const Json& pod = value_at(workload, path);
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

void note_plain_digest(Json& object) {
  const std::string kind = qualified_kind(object);
  if (kind != "ConfigMap" && kind != "Secret") return;
  object["metadata"]["annotations"][digest_annotation] = encode(Bytes(digests_of_content(object)));
}

void note_digest(Json& object, const Json& live, const Fingerprint& fingerprint) {
  note_plain_digest(object);
  if (qualified_kind(object) != "Secret") return;
  Json& noted = object["metadata"]["annotations"][digest_annotation];
  const std::string plain = decode<Bytes>(noted).str();
  if (noted_digests_of(live) != plain) noted = encode(Bytes(fingerprint(plain)));
}

void set_dependency_hash(Json& workload, const Json& live, const FindDependency& find, const Fingerprint& fingerprint) {
  std::string folded;
  std::string unfolded;
  bool covers_secret = false;
  for (const auto& [kind, name] : dependencies_of(workload)) {
    const std::string digests = digests_of(find(kind, name));
    folded += digests.substr(0, md5_size);
    unfolded += digests.substr(md5_size);
    covers_secret |= kind == "Secret" && digests != no_digests;
  }
  if (folded.empty()) return;
  const std::string stored = dependency_hash_of(live);
  const std::string plain = detail::to_hex(md5(folded));
  const bool is_unchanged = stored == plain || stored == detail::to_hex(md5(unfolded));
  (*find_field(workload, pod_template_path(workload)))["metadata"]["annotations"][hash_annotation] =
      is_unchanged    ? stored
      : covers_secret ? fingerprint(folded)
                      : plain;
}

std::string dependency_hash_of(const Json& workload) {
  const char* path = pod_template_path(workload);
  if (path == nullptr) return "";
  const Json& hash = annotation(value_at(workload, path), hash_annotation);
  return hash.is_string() ? hash.get<std::string>() : "";
}

}  // namespace skeg::plans
