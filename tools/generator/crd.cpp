#include "generator/crd.hpp"

#include <algorithm>
#include <deque>
#include <functional>
#include <set>

#include <skeg/model/error.hpp>
#include <skeg/model/yaml.hpp>

#include "generator/crd_schema.hpp"
#include "generator/names.hpp"
#include "support/text/json.hpp"
#include "support/text/text.hpp"

namespace skeg::generator {
namespace {

using detail::format;

struct Document {
  Json value{};
  Origin origin{};
};

std::string checked(const Node& node, bool (*is_valid)(std::string_view), std::string_view form) {
  const std::string text = node.text();
  if (text.empty()) node.fail("is missing");
  if (!is_valid(text)) node.fail(format("must be {}", form));
  return text;
}

std::string label(const Node& node) {
  return checked(node, is_label, "up to 63 lower case letters, digits and dashes, beginning with a letter");
}

void check_namespace(const std::string& name) {
  for (std::size_t start = 0; !name.empty() && start <= name.size();) {
    const std::size_t end = std::min(name.find("::", start), name.size());
    const std::string part = name.substr(start, end - start);
    if (scope_name(part) != part) throw UsageError("--cpp-namespace must be a C++ namespace of your own, such as a::b");
    start = end + 2;
  }
}

/// Calls `visit` for each CRD of a document.
void each_crd(const Node& object, const std::function<void(const Node&)>& visit, int depth = 0) {
  constexpr int deepest_list = 8;
  if (!object.json().is_object()) object.fail("expected a Kubernetes object");
  const Node kind = object["kind"];
  const Node items = object["items"];
  if (kind.text().ends_with("List") && items) {
    if (depth == deepest_list) object.fail(format("Lists are nested deeper than {} levels", deepest_list));
    for (const Node& item : items.items()) {
      // The server's own list does not repeat the kind in its items.
      if (kind.text() == "CustomResourceDefinitionList") {
        visit(item);
      } else {
        each_crd(item, visit, depth + 1);
      }
    }
  } else if (kind.text() == "CustomResourceDefinition") {
    visit(object);
  } else if (kind.text().empty()) {
    kind.fail("is missing");
  }
}

Resource resource_of(const Node& spec) {
  const Node names = spec["names"];
  const Node scope = spec["scope"];
  Resource resource{
      .group = checked(spec["group"], is_group, "a domain name in lower case, such as example.com"),
      .kind = checked(names["kind"], is_kind, "up to 63 letters, digits and dashes, beginning with a letter"),
      .plural = label(names["plural"]),
      .namespaced = scope.text() == "Namespaced"};
  if (!resource.namespaced && scope.text() != "Cluster") scope.fail("must be Namespaced or Cluster");
  return resource;
}

class CrdReader {
 public:
  explicit CrdReader(const CrdOptions& options) : options_(options) {}

  /// The first round, which checks all but the schemas and takes the names of the kinds.
  void reserve(const Node& crd) {
    const Node spec = crd["spec"];
    if (const Node version = crd["apiVersion"]; version && version.text() != "apiextensions.k8s.io/v1") {
      version.fail("must be apiextensions.k8s.io/v1, the only version that Kubernetes serves");
    }
    const std::string name = resource_of(spec).full_name();
    const std::string content = detail::json_text(spec.json());
    if (const auto [known, is_new] = specs_.try_emplace(name, content); !is_new) {
      if (known->second != content) crd.fail(name + " is defined twice, in different ways");
      return;
    }
    each_version(spec, [&](const Node& version, const Resource& resource, SchemaReader& reader) {
      if (!reader.reserve(resource.kind)) {
        version["name"].fail(format("two kinds would be called {} in one namespace", scope_name(resource.kind)));
      }
    });
  }

  void read(const Node& crd) {
    const Node spec = crd["spec"];
    if (specs_.erase(resource_of(spec).full_name()) == 0) return;
    const bool prunes = !spec["preserveUnknownFields"].flag();
    each_version(spec, [&](const Node& version, const Resource& resource, SchemaReader& reader) {
      const Node validation = version["schema"];
      const Node schema = validation["openAPIV3Schema"];
      if (!schema && prunes) schema.fail("is missing");
      reader.add_kind(resource, schema, prunes);
    });
  }

  Model finish() && {
    for (const std::string& version : options_.versions) {
      if (!served_.contains(version)) throw UsageError("no CRD serves the version " + version);
    }
    if (model_.structs.empty()) throw UsageError("no CRD serves any version");
    return std::move(model_);
  }

 private:
  void each_version(const Node& spec, const std::function<void(const Node&, const Resource&, SchemaReader&)>& visit) {
    Resource resource = resource_of(spec);
    const Node versions = spec["versions"];
    if (versions.items().empty()) versions.fail("needs at least one version");
    std::set<std::string> seen;
    for (const Node& version : versions.items()) {
      const Node subresources = version["subresources"];
      resource.version = label(version["name"]);
      resource.has_status = static_cast<bool>(subresources["status"]);
      if (!seen.insert(resource.version).second) version["name"].fail("is the name of an earlier version");
      if (!version["served"].flag()) continue;
      served_.insert(resource.version);
      if (!options_.versions.empty() && std::ranges::count(options_.versions, resource.version) == 0) continue;
      const Package package{options_.cpp_namespace.empty() ? scope_name(resource.group) : options_.cpp_namespace,
                            scope_name(resource.version)};
      visit(version, resource, readers_.try_emplace(package, model_, package).first->second);
    }
  }

  const CrdOptions& options_;
  Model model_{};
  std::map<Package, SchemaReader> readers_{};
  std::map<std::string, std::string> specs_{};
  std::set<std::string> served_{};
};

}  // namespace

Model model_of_crds(const std::vector<CrdSource>& sources, const CrdOptions& options) {
  check_namespace(options.cpp_namespace);
  CrdReader reader{options};
  std::deque<Document> documents;
  for (const CrdSource& source : sources) {
    bool found = false;
    for (YamlDocument& parsed : parse_yaml_documents(source.text, source.name)) {
      const std::string_view text = source.is_file ? std::string_view{source.text} : std::string_view{};
      documents.push_back({std::move(parsed.value), {.name = source.name, .text = text, .line = parsed.line}});
      each_crd({documents.back().value, documents.back().origin}, [&](const Node& crd) {
        found = true;
        reader.reserve(crd);
      });
    }
    if (!found) throw ParseError(source.name + ": holds no CustomResourceDefinition");
  }
  for (const Document& document : documents) {
    each_crd({document.value, document.origin}, [&](const Node& crd) { reader.read(crd); });
  }
  return std::move(reader).finish();
}

}  // namespace skeg::generator
