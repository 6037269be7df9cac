#include "generator/openapi.hpp"

#include <algorithm>
#include <cctype>
#include <set>

#include <skeg/model/error.hpp>

#include "generator/rules.hpp"
#include "support/text/text.hpp"

namespace skeg::generator {
namespace {

using Form = TypeRef::Form;

constexpr const char* kinds_key = "x-kubernetes-group-version-kind";

/// The last `count` words of a dotted name.
std::string last_words(const std::string& name, int count) {
  std::size_t start = name.size();
  for (; count > 0; --count) {
    start = start == 0 ? std::string::npos : name.rfind('.', start - 1);
    if (start == std::string::npos) return name;
  }
  return name.substr(start + 1);
}

std::string first_word(const std::string& name) { return name.substr(0, name.find('.')); }

/// "io.k8s.api.core.v1.Pod" has the message ".k8s.io.api.core.v1.Pod".
std::string message_of(std::string schema) {
  std::ranges::replace(schema, '-', '_');
  return ".k8s.io." + schema.substr(std::string_view("io.k8s.").size());
}

/// Equal for the spellings that JSON and protobuf give one field: "$ref" and "ref", "uid" and "uID".
std::string folded(std::string_view name) {
  std::string letters;
  for (const unsigned char c : name) {
    if (std::isalnum(c) != 0) letters += static_cast<char>(std::tolower(c));
  }
  return letters;
}

/// The name of the schema that a property refers to, if it does.
std::optional<std::string> referent(const Json& property) {
  const Json& holder = property.contains("allOf") ? property.at("allOf").at(0) : property;
  if (!holder.contains("$ref")) return std::nullopt;
  const auto path = holder.at("$ref").get<std::string>();
  return path.substr(path.rfind('/') + 1);
}

/// A field of a message, or of a message that is flattened into it.
struct PlacedField {
  const ProtoField* field{};
  std::vector<std::uint32_t> path{};
};

class Builder {
 public:
  explicit Builder(const ServerDescription& server) : server_(server) {}

  Model build() && {
    for (const Json& list : server_.discovery) add_kinds(list);
    return std::move(model_);
  }

 private:
  void add_kinds(const Json& list) {
    const auto group_version = list.at("groupVersion").get<std::string>();
    const std::size_t slash = group_version.find('/');
    const std::string group = slash == std::string::npos ? "" : group_version.substr(0, slash);
    const std::string version = group_version.substr(slash + 1);

    std::set<std::string> names;
    for (const Json& entry : list.at("resources")) names.insert(entry.at("name").get<std::string>());
    for (const Json& entry : list.at("resources")) {
      const auto name = entry.at("name").get<std::string>();
      // A subresource that names a group has a kind of its own, such as Scale, which has no URL and so no plural.
      const bool is_subresource = name.find('/') != std::string::npos;
      if (is_subresource && !entry.contains("group")) continue;
      const Resource resource{.group = entry.value("group", group),
                              .version = entry.value("version", version),
                              .kind = entry.at("kind").get<std::string>(),
                              .plural = is_subresource ? "" : name,
                              .namespaced = entry.at("namespaced").get<bool>(),
                              .has_status = names.contains(name + "/status")};
      model_.structs.at(add_struct(schema_of(resource))).resource = resource;
    }
  }

  std::string schema_of(const Resource& resource) const {
    const Json wanted{{"group", resource.group}, {"version", resource.version}, {"kind", resource.kind}};
    for (const auto& [name, schema] : server_.schemas) {
      if (schema.contains(kinds_key) && schema.at(kinds_key).at(0) == wanted) return name;
    }
    throw Error(detail::format("{} {} is served but has no schema", resource.api_version(), resource.kind));
  }

  /// Gives the struct's key in the model.
  std::string add_struct(const std::string& schema_name) {
    std::string key = last_words(schema_name, 3);
    const auto [entry, is_new] = model_.structs.try_emplace(key);
    if (!is_new) return key;
    Struct& result = entry->second;
    result.package = {.group = first_word(key), .version = first_word(last_words(key, 2))};
    result.name = last_words(key, 1);

    const auto schema = server_.schemas.find(schema_name);
    if (schema == server_.schemas.end()) throw Error(schema_name + " is referred to but has no schema");
    const Json properties = schema->second.value("properties", Json::object());
    const auto required = schema->second.value("required", std::set<std::string>{});
    std::map<std::string, PlacedField> fields;
    place_fields(message_of(schema_name), properties, {}, fields);

    for (const auto& [name, property] : properties.items()) {
      const auto placed = fields.extract(folded(name));
      if (placed) {
        result.members.push_back(member_of(key + "." + name, property, placed.mapped()));
        result.members.back().required = required.contains(name);
      } else if (!schema->second.contains(kinds_key) || (name != "apiVersion" && name != "kind")) {
        throw Error(detail::format("{}.{} has no protobuf field", key, name));
      }
    }
    if (!fields.empty()) {
      throw Error(detail::format("{} has no property for the protobuf field {}", key, fields.begin()->first));
    }
    return key;
  }

  /// A message field that no property is named after is one whose own fields JSON shows in its parent.
  void place_fields(const std::string& message, const Json& properties, const std::vector<std::uint32_t>& outer,
                    std::map<std::string, PlacedField>& fields) const {
    const auto found = server_.messages.find(message);
    if (found == server_.messages.end()) throw Error("the server's program has no descriptor of " + message);
    std::set<std::string> names;
    for (const auto& property : properties.items()) names.insert(folded(property.key()));
    for (const ProtoField& field : found->second) {
      std::vector<std::uint32_t> path = outer;
      path.push_back(field.number);
      if (!names.contains(folded(field.name)) && !field.message.empty() && !field.repeated && !field.nullable) {
        place_fields(field.message, properties, path, fields);
      } else {
        fields[folded(field.name)] = {&field, path};
      }
    }
  }

  Member member_of(const std::string& full_name, const Json& property, const PlacedField& placed) {
    const bool nullable = placed.field->nullable;
    Member member{.wire_name = last_words(full_name, 1), .type = type_of(full_name, property)};
    WirePlace place{.path = placed.path, .encoding = encoding_of(last_words(schema_held(property), 3))};

    const std::string type = property.value("type", "");
    if (type == "boolean" || type == "integer" || type == "number") {
      member.type = TypeRef::holding(Form::optional, member.type);
      // The OpenAPI generator gives a default to just those fields that are neither pointers nor `omitempty`.
      place.zero_is_unset = !nullable && (!property.contains("default") || omits_default_zero(full_name));
    } else if (empty_string_has_meaning(full_name)) {
      if (!nullable) throw Error(full_name + " is listed as telling empty from unset, but the server cannot");
      member.type = TypeRef::holding(Form::optional, member.type);
    } else if (nullable && is_struct(property) && !is_always_plain(member.wire_name)) {
      member.type = TypeRef::holding(Form::box, member.type);
    }
    // Protobuf has no lists in maps, so it puts each in a message of its own.
    if (member.type.form == Form::map && member.type.element.front().form == Form::list) {
      place.encoding = "wrapped_list";
    } else if (type == "array" && !placed.field->repeated) {
      throw Error(full_name + " is a list in JSON but not in protobuf");
    }
    member.protobuf = std::move(place);
    if (type == "array") describe_merging(property, member);
    return member;
  }

  // Server-side apply falls back on the markers of strategic merge patch where a list has no type.
  void describe_merging(const Json& property, Member& list) {
    const bool merges = property.value("x-kubernetes-patch-strategy", "").find("merge") != std::string::npos;
    const std::string merge_key = property.value("x-kubernetes-patch-merge-key", "");
    const char* fallback = !merges ? "atomic" : merge_key.empty() ? "set" : "map";
    const std::string list_type = property.value("x-kubernetes-list-type", fallback);
    if (list_type == "set") list.list_type = "set";
    if (list_type != "map") return;
    list.list_type = "map";
    list.list_keys = property.value("x-kubernetes-list-map-keys", std::vector{merge_key});

    if (list.type.leaf().form != Form::generated) return;
    const Json& item_properties = server_.schemas.at(schema_held(property)).at("properties");
    for (Member& member : model_.structs.at(list.type.leaf().name).members) {
      const Json& schema = item_properties.at(member.wire_name);
      if (!member.required && schema.contains("default") && std::ranges::count(list.list_keys, member.wire_name) > 0) {
        member.default_json = schema.at("default").dump();
      }
    }
  }

  /// The schema at the bottom of a property's lists and maps; empty if that is a scalar.
  static std::string schema_held(const Json& property) {
    if (property.contains("items")) return schema_held(property.at("items"));
    if (property.contains("additionalProperties")) return schema_held(property.at("additionalProperties"));
    return referent(property).value_or("");
  }

  bool is_struct(const Json& property) const {
    const auto name = referent(property);
    return name && (!provided_type(last_words(*name, 3)) || server_.schemas.at(*name).contains("properties"));
  }

  TypeRef type_of(const std::string& full_name, const Json& property) {
    if (const auto name = referent(property)) {
      const auto provided = provided_type(last_words(*name, 3));
      return provided ? TypeRef::provided(std::string(*provided)) : TypeRef::generated(add_struct(*name));
    }
    const std::string type = property.value("type", "");
    const std::string format = property.value("format", "");
    if (type == "boolean") return TypeRef::provided("bool");
    if (type == "number") return TypeRef::provided("double");
    if (type == "integer") return TypeRef::provided(format == "int32" ? "std::int32_t" : "std::int64_t");
    if (type == "string") return TypeRef::provided(format == "byte" ? "skeg::Bytes" : "std::string");
    if (type == "array") {
      TypeRef item = type_of(full_name, property.at("items"));
      if (item.name == "skeg::Condition") return TypeRef::provided("skeg::Conditions");
      return TypeRef::holding(Form::list, std::move(item));
    }
    if (type == "object" && property.contains("additionalProperties")) {
      return TypeRef::holding(Form::map, type_of(full_name, property.at("additionalProperties")));
    }
    throw Error(full_name + " has a schema that no C++ type is known for");
  }

  const ServerDescription& server_;
  Model model_;
};

}  // namespace

Model model_of_builtins(const ServerDescription& server) { return Builder(server).build(); }

}  // namespace skeg::generator
