#include "bundles/src/rollout/config_hash.hpp"

#include <skeg/model/bytes.hpp>
#include <skeg/model/json_fields.hpp>

#include "bundles/src/failure.hpp"
#include "support/text/json.hpp"

namespace skeg::bundles {

std::string ConfigHasher::hash_of(const Json& pod_spec, const std::string& stored) {
  Content content;
  for (const char* list : {"containers", "initContainers"}) {
    for (const Json& container : items_at(pod_spec, list)) {
      for (const Json& item : items_at(container, "envFrom")) {
        add(content, "Secret", value_at(item, "secretRef"), false);
        add(content, "ConfigMap", value_at(item, "configMapRef"), false);
      }
      for (const Json& item : items_at(container, "env")) {
        add(content, "Secret", value_at(item, "valueFrom.secretKeyRef"), true);
        add(content, "ConfigMap", value_at(item, "valueFrom.configMapKeyRef"), true);
      }
    }
  }
  std::string plain = content.digest.hex();
  return content.is_secret && plain != stored ? pass_.fingerprint(plain) : plain;
}

void ConfigHasher::applied(const Object& object) {
  const auto known = sources_.find({object.kind, object.metadata.name});
  if (object.apiVersion != "v1" || known == sources_.end()) return;
  if (known->second && known->second->version == object.metadata.resourceVersion) return;
  sources_.erase(known);
  outdated_ = true;
}

const std::optional<ConfigHasher::Source>& ConfigHasher::source(const std::string& kind, const std::string& name) {
  if (const auto known = sources_.find({kind, name}); known != sources_.end()) return known->second;
  const std::optional<Object> object = access_.of(access_.client().resolve("v1", kind)).get(name);
  std::optional<Source> found;
  if (object) {
    kept_.add(tenancy::memory_of(object->fields), "the " + kind + " " + detail::json_quoted(name));
    found = Source{.version = object->metadata.resourceVersion};
    for (const std::string_view field : {"data", "binaryData"}) {
      const bool encoded = kind == "Secret" || field == "binaryData";
      for (const auto& [key, value] : value_at(object->fields, field).items()) {
        found->values[key] = encoded ? decode<Bytes>(value).str() : decode<std::string>(value);
      }
    }
  }
  return sources_[{kind, name}] = std::move(found);
}

void ConfigHasher::add(Content& content, const std::string& kind, const Json& selector, bool one_key) {
  if (!selector.is_object()) return;
  const std::string name = text_at(selector, "name");
  const std::string key = text_at(selector, "key");
  const std::optional<Source>& found = source(kind, name);
  if (!found || (one_key && !found->values.contains(key))) {
    if (value_at(selector, "optional") == true) return;
    throw Failure("its environment needs the " + kind + " " + detail::json_quoted(name) +
                  (found ? ", which has no key " + detail::json_quoted(key) : ", which does not exist"));
  }
  const auto add_pair = [&](const std::string& each_key, const std::string& value) {
    for (const std::string* text : {&each_key, &value})
      content.digest.add({text->c_str(), text->size() + 1});  // With its NUL.
    content.is_secret |= kind == "Secret";
  };
  if (one_key) return add_pair(key, found->values.at(key));
  for (const auto& [each_key, value] : found->values) add_pair(each_key, value);
}

}  // namespace skeg::bundles
