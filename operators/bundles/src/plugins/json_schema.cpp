#include "bundles/src/plugins/json_schema.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <string_view>

#include <re2/re2.h>

#include <skeg/model/error.hpp>
#include <skeg/model/json_fields.hpp>

#include "support/text/json.hpp"
#include "support/text/utf8.hpp"

namespace skeg::bundles {
namespace {

using Violation = std::optional<std::string>;

constexpr int deepest_check = 400;

bool is_among(const std::string& word, std::string_view words) {
  return word.find(' ') == std::string::npos && words.find(" " + word + " ") != std::string_view::npos;
}

bool has_type(const Json& value, const Json& type) {
  if (type.is_array()) return std::any_of(type.begin(), type.end(), [&](const Json& t) { return has_type(value, t); });
  if (type == "integer") return value.is_number() && std::floor(value.get<double>()) == value.get<double>();
  return type == value.type_name();
}

bool names_types(const Json& type) {
  const auto is_type = [](const Json& name) {
    return name.is_string() && is_among(name.get<std::string>(), " null boolean integer number string array object ");
  };
  return type.is_array() ? std::all_of(type.begin(), type.end(), is_type) : is_type(type);
}

Violation check_count(const Json& schema, std::size_t count, const std::string& suffix, const char* unit) {
  if (const Json& least = value_at(schema, "min" + suffix); least.is_number() && Json(count) < least) {
    return "must have at least " + least.dump() + " " + unit;
  }
  if (const Json& most = value_at(schema, "max" + suffix); most.is_number() && Json(count) > most) {
    return "must have at most " + most.dump() + " " + unit;
  }
  return std::nullopt;
}

Violation check_number(const Json& schema, const Json& value) {
  // In draft 4 the exclusive keywords are flags on the inclusive ones.
  const auto exclusive = [&](const char* keyword, const char* inclusive) {
    return value_at(schema, keyword) == true ? value_at(schema, inclusive) : value_at(schema, keyword);
  };
  if (const Json& bound = value_at(schema, "minimum"); bound.is_number() && value < bound) {
    return "must be at least " + bound.dump();
  }
  if (const Json& bound = value_at(schema, "maximum"); bound.is_number() && value > bound) {
    return "must be at most " + bound.dump();
  }
  if (const Json bound = exclusive("exclusiveMinimum", "minimum"); bound.is_number() && value <= bound) {
    return "must be above " + bound.dump();
  }
  if (const Json bound = exclusive("exclusiveMaximum", "maximum"); bound.is_number() && value >= bound) {
    return "must be below " + bound.dump();
  }
  if (const Json& factor = value_at(schema, "multipleOf"); factor.is_number()) {
    const double times = value.get<double>() / factor.get<double>();
    if (std::abs(times - std::round(times)) > 1e-9) return "must be a multiple of " + factor.dump();
  }
  return std::nullopt;
}

}  // namespace

class JsonSchema::Rules {
 public:
  explicit Rules(Json root) : root_(std::move(root)) { admit(root_); }

  Violation check(const Json& value, const std::string& place) const { return check(root_, value, place, 0); }

 private:
  void admit(const Json& schema) {
    if (schema.is_boolean() || !admitted_.insert(&schema).second) return;
    if (!schema.is_object()) throw UsageError("a schema must be an object or a boolean");
    for (const auto& [keyword, argument] : schema.items()) {
      if (!admit_keyword(keyword, argument))
        throw UsageError(detail::json_quoted(keyword) + " is unsupported or malformed");
    }
  }

  bool admit_keyword(const std::string& keyword, const Json& argument) {
    const auto admit_each = [&](bool well_formed) {
      if (well_formed) std::for_each(argument.begin(), argument.end(), [&](const Json& schema) { admit(schema); });
      return well_formed;
    };
    if (is_among(keyword, " $schema $id id $comment title description default examples format const ")) return true;
    if (is_among(keyword, " properties definitions $defs ")) return admit_each(argument.is_object());
    if (is_among(keyword, " allOf anyOf oneOf ")) return admit_each(argument.is_array());
    if (is_among(keyword, " items additionalProperties not ")) {
      admit(argument);
      return true;
    }
    if (is_among(keyword, " minLength maxLength minItems maxItems minProperties maxProperties minimum maximum ")) {
      return argument.is_number();
    }
    if (is_among(keyword, " exclusiveMinimum exclusiveMaximum ")) return argument.is_number() || argument.is_boolean();
    if (keyword == "multipleOf") return argument.is_number() && argument > 0;
    if (keyword == "uniqueItems") return argument.is_boolean();
    if (keyword == "type") return names_types(argument);
    if (keyword == "enum") return argument.is_array();
    if (keyword == "required") {
      return argument.is_array() &&
             std::all_of(argument.begin(), argument.end(), [](const Json& name) { return name.is_string(); });
    }
    if (keyword == "pattern") return argument.is_string() && compile(argument.get<std::string>());
    if (keyword == "patternProperties" && admit_each(argument.is_object())) {
      const auto& patterns = argument.get_ref<const Json::object_t&>();
      return std::ranges::all_of(patterns, [&](const auto& entry) { return compile(entry.first); });
    }
    const Json* target = keyword == "$ref" ? referent(argument) : nullptr;
    if (target != nullptr) admit(*target);
    return target != nullptr;
  }

  bool compile(const std::string& pattern) {
    return patterns_.try_emplace(pattern, pattern, RE2::Quiet).first->second.ok();
  }

  bool matches(const std::string& text, const std::string& pattern) const {
    return RE2::PartialMatch(text, patterns_.at(pattern));
  }

  const Json* referent(const Json& reference) const {
    if (!reference.is_string() || !reference.get<std::string>().starts_with('#')) return nullptr;
    try {
      return &root_.at(Json::json_pointer(reference.get<std::string>().substr(1)));
    } catch (const Json::exception&) {
      return nullptr;
    }
  }

  Violation check(const Json& schema, const Json& value, const std::string& place, int depth) const {
    if (depth > deepest_check) return place + " is nested too deeply";
    if (schema.is_boolean()) return schema == true ? Violation() : place + " is not allowed";
    if (const Violation broken = check_alone(schema, value)) return place + " " + *broken;
    if (Violation broken = check_combinations(schema, value, place, depth + 1)) return broken;
    if (value.is_object()) return check_members(schema, value, place, depth + 1);
    for (std::size_t i = 0; value.is_array() && schema.contains("items") && i < value.size(); ++i) {
      Violation broken = check(schema.at("items"), value[i], place + "[" + std::to_string(i) + "]", depth + 1);
      if (broken) return broken;
    }
    return std::nullopt;
  }

  Violation check_alone(const Json& schema, const Json& value) const {
    if (const Json& type = value_at(schema, "type"); !type.is_null() && !has_type(value, type)) {
      return "must be of type " + type.dump();
    }
    if (schema.contains("const") && schema.at("const") != value) return "is not the value that the schema demands";
    if (schema.contains("enum") && std::ranges::count(items_at(schema, "enum"), value) == 0) {
      return "must be one of " + schema.at("enum").dump();
    }
    if (value.is_number()) return check_number(schema, value);
    if (value.is_string()) {
      const auto& text = value.get_ref<const std::string&>();
      if (schema.contains("pattern") && !matches(text, text_at(schema, "pattern"))) {
        return "must match " + schema.at("pattern").dump();
      }
      return check_count(schema, detail::count_characters(text), "Length", "characters");
    }
    if (value.is_array()) {
      if (value_at(schema, "uniqueItems") == true && std::set<Json>(value.begin(), value.end()).size() < value.size()) {
        return "must not repeat an item";
      }
      return check_count(schema, value.size(), "Items", "items");
    }
    if (!value.is_object()) return std::nullopt;
    for (const Json& name : items_at(schema, "required")) {
      if (!value.contains(name.get<std::string>())) return "lacks the field " + name.dump();
    }
    return check_count(schema, value.size(), "Properties", "fields");
  }

  Violation check_combinations(const Json& schema, const Json& value, const std::string& place, int depth) const {
    if (schema.contains("$ref")) {
      if (Violation broken = check(*referent(schema.at("$ref")), value, place, depth)) return broken;
    }
    for (const Json& part : items_at(schema, "allOf")) {
      if (Violation broken = check(part, value, place, depth)) return broken;
    }
    const auto fits = [&](const Json& choice) { return !check(choice, value, place, depth); };
    if (schema.contains("anyOf") && std::ranges::none_of(items_at(schema, "anyOf"), fits)) {
      return place + " fits none of the choices";
    }
    if (schema.contains("oneOf") && std::ranges::count_if(items_at(schema, "oneOf"), fits) != 1) {
      return place + " must fit exactly one of the choices";
    }
    if (schema.contains("not") && fits(schema.at("not"))) return place + " is of a form that is ruled out";
    return std::nullopt;
  }

  Violation check_members(const Json& schema, const Json& value, const std::string& place, int depth) const {
    const Json& named = value_at(schema, "properties");
    for (const auto& [name, member] : value.items()) {
      std::vector<const Json*> rules;
      if (named.contains(name)) rules.push_back(&named.at(name));
      for (const auto& [pattern, rule] : value_at(schema, "patternProperties").items()) {
        if (matches(name, pattern)) rules.push_back(&rule);
      }
      if (rules.empty() && schema.contains("additionalProperties")) rules.push_back(&schema.at("additionalProperties"));
      for (const Json* rule : rules) {
        if (Violation broken = check(*rule, member, place + "." + name, depth)) return broken;
      }
    }
    return std::nullopt;
  }

  Json root_;
  std::set<const Json*> admitted_;
  std::map<std::string, RE2> patterns_;
};

JsonSchema::JsonSchema(Json schema) : rules_(std::make_shared<const Rules>(std::move(schema))) {}

std::optional<std::string> JsonSchema::violation(const Json& value, const std::string& name) const {
  return rules_->check(value, name);
}

}  // namespace skeg::bundles
