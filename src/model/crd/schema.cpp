#include "model/crd/schema.hpp"

#include <algorithm>
#include <cfloat>
#include <cstdint>
#include <ranges>
#include <utility>
#include <vector>

#include <skeg/model/codec.hpp>
#include <skeg/model/conditions.hpp>
#include <skeg/model/detail/format.hpp>
#include <skeg/model/object.hpp>

#include "model/crd/cel.hpp"
#include "model/json/encode.hpp"
#include "model/types/access.hpp"
#include "model/types/description.hpp"
#include "model/types/field_path.hpp"

namespace skeg::detail {
namespace {

constexpr std::string_view keep_unknown = "x-kubernetes-preserve-unknown-fields";
constexpr std::string_view list_type = "x-kubernetes-list-type";
constexpr std::string_view list_keys = "x-kubernetes-list-map-keys";
constexpr std::string_view map_type = "x-kubernetes-map-type";

[[noreturn]] void refuse(const FieldPath& path, std::string_view problem) { throw UsageError(path.message(problem)); }

Json of_type(std::string_view name) { return Json::object({{"type", name}}); }

Json formatted(std::string_view name, std::string_view format_name) {
  return {{"type", name}, {"format", format_name}};
}

std::string type_name(const Json& schema) { return schema.value("type", ""); }

Json int_or_string() {
  return {{"x-kubernetes-int-or-string", true}, {"anyOf", Json::array({of_type("integer"), of_type("string")})}};
}

/// Bounds keep out what the member could not read.
Json bounded(Json schema, Json min, Json max) {
  schema["minimum"] = std::move(min);
  schema["maximum"] = std::move(max);
  return schema;
}

Json integer_schema(const Type& type) {
  const IntegerRange range = range_of(type);
  Json schema = formatted("integer", range.max <= INT32_MAX ? "int32" : "int64");
  if (type.size < sizeof(std::int64_t)) return bounded(std::move(schema), range.min, range.max);
  if (range.min == 0) schema["minimum"] = 0;
  return schema;
}

Json leaf_schema(const Type& type, const FieldPath& path) {
  switch (type.shape) {
    case Shape::boolean:
      return of_type("boolean");
    case Shape::signed_integer:
    case Shape::unsigned_integer:
      return integer_schema(type);
    case Shape::floating:
      return type.size == sizeof(float) ? bounded(of_type("number"), -FLT_MAX, FLT_MAX) : of_type("number");
    case Shape::bytes:
      return formatted("string", "byte");
    case Shape::time:
    case Shape::micro_time:
      return formatted("string", "date-time");
    case Shape::int_or_string:
      return bounded(int_or_string(), INT32_MIN, INT32_MAX);
    case Shape::quantity: {
      Json schema = int_or_string();
      schema["pattern"] = R"(^[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)?$)";
      return schema;
    }
    case Shape::json:
      return Json::object({{keep_unknown, true}});
    case Shape::enumeration: {
      if (type.enumerators.empty()) refuse(path, "the enum has no enumerator from -128 to 127");
      Json schema = of_type("string");
      for (const Enumerator& enumerator : type.enumerators) schema["enum"].push_back(enumerator.name);
      return schema;
    }
    default:
      return of_type("string");
  }
}

void require(Json& schema, std::string_view name) {
  Json& names = schema["required"];
  if (std::find(names.begin(), names.end(), Json(name)) == names.end()) names.push_back(name);
}

void merge_keywords(Json& schema, const Json& keywords) {
  for (const auto& [keyword, value] : keywords.get_ref<const Json::object_t&>()) {
    if (keyword == rules_keyword && schema.contains(keyword)) {
      for (const Json& rule : value) schema[keyword].push_back(rule);
    } else {
      schema[keyword] = value;
    }
  }
}

void apply_sizes(Json& schema, const Notes& notes, const FieldPath& path) {
  if (!notes.min_size && !notes.max_size) return;
  const std::string type = type_name(schema);
  if (type != "string" && type != "array" && type != "object" && !schema.contains("anyOf")) {
    refuse(path, "min_size() and max_size() need a string, a list or a map");
  }
  const std::string unit = type == "array" ? "Items" : type == "object" ? "Properties" : "Length";
  if (notes.min_size) schema["min" + unit] = *notes.min_size;
  if (notes.max_size) schema["max" + unit] = *notes.max_size;
}

void apply_notes(Json& schema, const Notes& notes, const FieldPath& path) {
  const std::string type = type_name(schema);
  const auto said = [&](std::string_view keyword) { return notes.keywords.contains(keyword); };
  const bool either = schema.contains("anyOf");
  if ((said("minimum") || said("maximum")) && type != "integer" && type != "number" && !either) {
    refuse(path, "min() and max() need a number; lengths have min_size() and max_size()");
  }
  if (said("pattern") && type != "string" && !either) refuse(path, "pattern() needs a string");
  if (said(list_type) && type != "array") refuse(path, "keyed_by() and unique() need a list");
  if (type.empty() && !either && (said(rules_keyword) || notes.immutable)) {
    refuse(path, "the server cannot evaluate rule() or immutable() on a Json member");
  }

  if (said(list_type) || notes.atomic) schema.erase(list_keys);
  merge_keywords(schema, notes.keywords);
  apply_sizes(schema, notes, path);
  if (notes.atomic) {
    if (type != "array" && type != "object") refuse(path, "atomic() needs a list, a map or a struct");
    schema[type == "array" ? list_type : map_type] = "atomic";
  }
  if (notes.nullable) {
    schema["nullable"] = true;
    // The server's enum check refuses null even when null is listed, whereas it skips rules for a null.
    if (schema.contains("enum")) {
      const std::string values = dump_json(schema["enum"]);
      add_rule(schema, "self in " + values, "must be one of " + values);
      schema.erase("enum");
    }
  }
  if (notes.immutable) add_rule(schema, "self == oldSelf", "is immutable");
}

/// Gives the items of a set or a keyed list what the server demands of them.
void complete_list(Json& schema, const Type& item_type, const FieldPath& path) {
  Json& items = schema["items"];
  if (schema.value(list_type, "") == "set" && type_name(items) == "object") items[map_type] = "atomic";
  if (schema.value(list_type, "") == "set" && type_name(items) == "array") items[list_type] = "atomic";
  for (const Json& key_name : schema.value(list_keys, Json::array())) {
    const auto& key = key_name.get_ref<const std::string&>();
    const Field* field = find_field(item_type.layout(), key);
    if (!field) refuse(path, format("keyed_by() names {}, which is no member of the items", key));
    Json& key_schema = items["properties"][key];
    // The items of a recursive struct were cut off, but must still declare their keys.
    if (key_schema.is_null()) key_schema = leaf_schema(without_optional(*field->type), path);
    if (!field->default_json.empty()) key_schema["default"] = parse_json(field->default_json);
    if (!key_schema.contains("default")) require(items, key);
  }
}

/// What a generated table says of a list, as if `describe` had said it.
Notes notes_from_table(const Field& field) {
  Notes notes;
  if (field.list_type == ListType::set) FieldSchema{notes}.unique();
  if (field.list_type == ListType::map) {
    std::vector<std::string_view> keys;
    for (const auto key : std::views::split(field.list_keys, ',')) keys.emplace_back(key.begin(), key.end());
    FieldSchema{notes}.keyed_by(keys);
  }
  return notes;
}

bool is_zero(const Type& type, const void* value) {
  switch (type.shape) {
    case Shape::boolean:
    case Shape::signed_integer:
    case Shape::unsigned_integer:
    case Shape::enumeration:
      return load_integer(type, value) == 0;
    case Shape::floating:
      return (type.size == sizeof(float) ? value_as<float>(value) : value_as<double>(value)) == 0;
    case Shape::structure:
      return equal_values(type, value, Value{type}.get());
    default:
      return is_empty_value(type, value);
  }
}

/// The default that an initialiser stands for. Zeros are left out at every level, since they may be out of bounds.
Json default_of(const Type& type, const void* value) {
  if (type.shape == Shape::optional && type.element->shape == Shape::structure) {
    return default_of(*type.element, type.container.view(value).data);
  }
  Json tree = encode_tree(type, value);
  const Layout& layout = type.layout();
  if (!layout.defaults) return tree;
  for (const Field& field : layout.fields) {
    if (field.required || !tree.contains(field.name)) continue;
    if (is_zero(*field.type, field.in(value)) && is_zero(*field.type, field.in(layout.defaults)) &&
        tree[field.name].is_primitive()) {
      tree.erase(field.name);
    } else if (field.type->shape == Shape::structure) {
      tree[field.name] = default_of(*field.type, field.in(value));
    }
  }
  return tree;
}

/// An immutable field below the struct at hand. Its own rule runs only while it exists before and after an update, so
/// the nearest ancestor that always exists must forbid adding and removing it.
struct Unguarded {
  std::vector<std::string> cel_path{};
  std::string wire_path{};
};

struct Node {
  Json schema{};
  std::vector<Unguarded> unguarded{};

  void guard() {
    for (const Unguarded& field : std::exchange(unguarded, {})) {
      add_rule(schema, presence_rule(field.cel_path), field.wire_path + " is immutable");
    }
  }
};

/// Where a node stands.
struct Place {
  FieldPath path{};
  bool has_old_value = true;  ///< False inside a list without keys, whose items the server cannot match up.
};

class SchemaBuilder {
 public:
  Node build(const Type& declared, const Notes& notes, const Place& place) {
    const Type& type = without_optional(declared);
    if (notes.immutable && !place.has_old_value) {
      refuse(place.path, "immutable() cannot work inside a list unless the list has keyed_by()");
    }
    if (notes.items && !type.container.view) refuse(place.path, "items() needs a list or a map");

    Node node;
    if (type.shape == Shape::structure) {
      node = build_struct(type, place);
    } else if (type.container.view) {
      node.schema = build_collection(type, notes, place);
    } else {
      node.schema = leaf_schema(type, place.path);
    }
    apply_notes(node.schema, notes, place.path);
    if (type.shape == Shape::list) complete_list(node.schema, without_optional(*type.element), place.path);
    return node;
  }

 private:
  Json build_collection(const Type& type, const Notes& notes, const Place& place) {
    const bool is_list = type.shape == Shape::list;
    Json schema = of_type(is_list ? "array" : "object");
    if (type.is_set) schema[list_type] = "set";
    if (is_list && type.element == &Condition::skeg_type) {
      schema[list_type] = "map";
      schema[list_keys] = Json::array({"type"});
    }
    const bool is_keyed = !is_list || schema.contains(list_keys) || notes.keywords.contains(list_keys);
    const Notes none;
    Node item = build(*type.element, notes.items ? *notes.items : none,
                      {place.path.member("*"), place.has_old_value && is_keyed});
    item.guard();
    schema[is_list ? "items" : "additionalProperties"] = std::move(item.schema);
    return schema;
  }

  Node build_struct(const Type& type, const Place& place) {
    Node node{.schema = of_type("object")};
    // A schema cannot refer to itself, so a recursive struct is free-form from its second level on.
    if (&type == &Object::skeg_type || std::ranges::find(open_, &type) != open_.end()) {
      node.schema[keep_unknown] = true;
      if (&type == &Object::skeg_type) node.schema["x-kubernetes-embedded-resource"] = true;
      return node;
    }
    const Layout& layout = type.layout();
    open_.push_back(&type);
    for (const Field& field : layout.fields) {
      const Place field_place{place.path.member(field.name), place.has_old_value};
      if (layout.description) {
        add_users_field(node, layout, field, field_place);
      } else {
        node.schema["properties"][field.name] = build(*field.type, notes_from_table(field), field_place).schema;
      }
    }
    open_.pop_back();

    if (!layout.kind.id.kind.empty()) {
      for (const char* name : {"apiVersion", "kind"}) node.schema["properties"][name] = of_type("string");
    }
    if (layout.description) merge_keywords(node.schema, layout.description->notes.keywords);
    if (&type == &LabelSelector::skeg_type) node.schema[map_type] = "atomic";
    if (&type == &Condition::skeg_type) {
      node.schema["properties"]["status"]["enum"] = Json::array({"True", "False", "Unknown"});
      node.schema["required"] = Json::array({"type", "status"});
    }
    return node;
  }

  void add_users_field(Node& owner, const Layout& layout, const Field& field, const Place& place) {
    const Notes& notes = layout.description->field_notes[static_cast<std::size_t>(&field - layout.fields.data())];
    const bool is_top = place.path.depth == 1;
    if (is_top && field.name == "metadata") {
      if (!notes.keywords.empty() || notes.immutable) {
        refuse(place.path, "takes no rules; use rule() on the kind, which can read self.metadata.name");
      }
      owner.schema["properties"][field.name] = of_type("object");
      return;
    }

    Node node = build(*field.type, notes, place);
    if (notes.required && without_optional(*field.type).shape == Shape::string && !notes.min_size) {
      node.schema["minLength"] = 1;
    }
    // Objects are created without a status, so nothing above it may depend on it.
    const bool is_status = is_top && field.name == "status";
    if (is_status && notes.required) refuse(place.path, "cannot be required, since a create never stores it");
    const bool always_present = !is_status && settle_absence(owner.schema, node.schema, layout, field, notes);
    if (always_present || is_status) node.guard();

    if (notes.immutable) node.unguarded = {};
    if (notes.immutable && !always_present) node.unguarded.emplace_back();
    for (Unguarded& below : node.unguarded) {
      const std::optional<std::string> name = cel_name(field.name);
      if (!name) refuse(place.path, "immutable() needs a name made of letters, digits and _.-/");
      below.cel_path.insert(below.cel_path.begin(), *name);
      below.wire_path = std::string{field.name} + (below.wire_path.empty() ? "" : ".") + below.wire_path;
      owner.unguarded.push_back(std::move(below));
    }
    owner.schema["properties"][field.name] = std::move(node.schema);
  }

  /// Makes the field required, gives it a default, or neither. Returns whether a stored object always has a value.
  static bool settle_absence(Json& owner, Json& schema, const Layout& layout, const Field& field, const Notes& notes) {
    const void* initial = field.in(layout.defaults);
    const bool is_struct = field.type->shape == Shape::structure && field.type->reflect;
    if (!field.required && !is_zero(*field.type, initial)) {
      schema["default"] = default_of(*field.type, initial);
    } else if (field.required || (is_struct && schema.contains("required"))) {
      require(owner, field.name);
    } else if (is_struct && !has_rules(*field.type, notes) && !notes.min_size) {
      schema["default"] = Json::object();  // Or the defaults of its members would not apply.
    } else {
      return false;
    }
    return !field.nullable;
  }

  std::vector<const Type*> open_{};
};

}  // namespace

Json kind_schema(const Type& type) {
  Node root = SchemaBuilder{}.build(type, Notes{}, Place{});
  root.guard();
  return std::move(root.schema);
}

}  // namespace skeg::detail
