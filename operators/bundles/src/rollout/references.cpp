#include "bundles/src/rollout/references.hpp"

#include "bundles/src/failure.hpp"
#include "support/text/json.hpp"

namespace skeg::bundles {
namespace {

std::optional<std::string> placeholder_in(const Json& value) {
  if (!value.is_string()) return std::nullopt;
  const auto& text = value.get_ref<const std::string&>();
  const std::size_t brace = text.find_first_not_of('!');
  if (brace == 0 || brace == std::string::npos || text[brace] != '{') return std::nullopt;
  if (!text.ends_with('}') || text.size() < brace + 3) return std::nullopt;
  return text.substr(brace + 1, text.size() - brace - 2);
}

void check_depth(std::size_t depth) {
  if (depth > max_manifest_depth)
    throw Failure("it is nested more than " + std::to_string(max_manifest_depth) + " deep");
}

/// Roughly its length as JSON.
std::size_t weight_of(const Json& value, std::size_t depth) {
  check_depth(depth);
  if (value.is_string()) return value.get_ref<const std::string&>().size() + 2;
  std::size_t weight = 2;
  if (!value.is_structured()) return weight;
  for (auto member = value.begin(); member != value.end(); ++member) {
    weight += (value.is_object() ? member.key().size() : 0) + weight_of(*member, depth + 1);
  }
  return weight;
}

class Substituter {
 public:
  Substituter(const Values& values, tenancy::Expansion& expansion) : values_(values), expansion_(expansion) {}

  Json copy(const Json& source, std::size_t depth) {
    check_depth(depth);
    if (const auto name = placeholder_in(source)) return insert(*name, depth);
    if (!source.is_structured()) return source;
    Json result(source.type());
    for (auto member = source.begin(); member != source.end(); ++member) {
      (source.is_object() ? result[member.key()] : result.emplace_back()) = copy(*member, depth + 1);
    }
    return result;
  }

 private:
  const Json& insert(const std::string& name, std::size_t depth) {
    const auto found = values_.find(name);
    if (found == values_.end()) throw Failure("no reference of this entry is named " + detail::json_quoted(name));
    inserted_ += weight_of(*found->second, depth);
    if (inserted_ > max_inserted_bytes) throw Failure("its placeholders stand for more than 3 MiB");
    expansion_.add(tenancy::memory_of(*found->second), "the placeholder " + detail::json_quoted(name));
    return *found->second;
  }

  const Values& values_;
  tenancy::Expansion& expansion_;
  std::size_t inserted_ = 0;
};

}  // namespace

JsonPath parse_bare_path(const std::string& path, const std::string& user) {
  if (path.empty()) throw Failure(user + " needs a path");
  const std::string whole = "{$." + path + "}";
  try {
    return JsonPath::parse(whole);
  } catch (const ParseError& error) {
    throw Failure(user + " has a malformed path: " + error.what() + ", in " + detail::json_quoted(whole));
  }
}

std::shared_ptr<const Json> value_of(const Reference& reference, const Json& dependency) {
  const std::string user = "the reference " + detail::json_quoted(reference.name);
  if (reference.modifier == "bindsecret") {
    throw Failure(user + " has the modifier bindsecret, which needs Service Catalog: refer to a Secret instead");
  }
  if (!reference.modifier.empty())
    throw Failure(user + " has the unknown modifier " + detail::json_quoted(reference.modifier));

  const auto path = std::make_shared<const JsonPath>(parse_bare_path(reference.path, user));
  const std::string place = detail::json_quoted(reference.path) + " of " + detail::json_quoted(reference.resource);
  std::vector<const Json*> matches;
  try {
    matches = path->find(dependency);
  } catch (const Error& error) {
    throw Failure(user + " cannot read " + place + ": " + error.what());
  }
  if (matches.empty() || matches.front()->is_null()) throw Failure(user + " finds nothing at " + place);
  return {path, matches.front()};  // The match may be a literal of the path.
}

std::optional<Values> examples_of(const Entry& entry) {
  Values examples;
  for (const Reference& reference : entry.references) {
    if (reference.name.empty()) continue;
    if (reference.example.is_null()) return std::nullopt;
    examples[reference.name] = std::make_shared<const Json>(reference.example);
  }
  return examples;
}

Json substitute(const Json& source, const Values& values, tenancy::Expansion& expansion) {
  expansion.add(tenancy::memory_of(source), "its manifest");
  return Substituter(values, expansion).copy(source, 0);
}

}  // namespace skeg::bundles
