#include <algorithm>

#include <skeg/client/config.hpp>
#include <skeg/client/manifests.hpp>
#include <skeg/model/codec.hpp>
#include <skeg/model/detail/format.hpp>
#include <skeg/model/yaml.hpp>

#include "support/text/config_file.hpp"
#include "support/text/text.hpp"

namespace skeg {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> files_in(const fs::path& folder) try {
  std::vector<fs::path> files;
  for (fs::recursive_directory_iterator entry{folder}, end; entry != end; ++entry) {
    const std::string extension = detail::lower_case(entry->path().extension().string());
    // A mounted ConfigMap holds each file a second time in a hidden folder.
    if (entry->path().filename().string().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if ((extension == ".yaml" || extension == ".yml" || extension == ".json") && !entry->is_directory()) {
      files.push_back(entry->path());
    }
  }
  std::ranges::sort(files);
  return files;
} catch (const fs::filesystem_error& error) {
  throw ParseError(detail::format("cannot read {}: {}", (error.path1().empty() ? folder : error.path1()).string(),
                                  error.code().message()));
}

std::string text_of(const fs::path& file) try {
  return detail::read_config_file("cannot read", file);
} catch (const ConfigError& error) {
  throw ParseError(error.what());
}

void add_objects(const Json& document, const std::string& source, std::vector<Manifest>& manifests) {
  if (!document.is_object())
    throw ParseError(detail::format("{}: expected a Kubernetes object, found {}", source, document.type_name()));
  Object object;
  try {
    object = decode<Object>(document);
  } catch (const ParseError& error) {
    throw ParseError(detail::format("{}: {}", source, error.what()));
  }
  if (object.kind.ends_with("List") && object.metadata.name.empty() && document.contains("items")) {
    std::size_t number = 0;
    for (const Json& item : document["items"])
      add_objects(item, detail::format("{}: item {}", source, ++number), manifests);
    return;
  }
  if (object.apiVersion.empty()) throw ParseError(source + ": apiVersion is missing");
  if (object.kind.empty()) throw ParseError(source + ": kind is missing");
  if (object.metadata.name.empty()) {
    throw ParseError(source + ": metadata.name is missing" +
                     (object.metadata.generateName.empty() ? "" : "; an apply cannot use generateName"));
  }
  manifests.push_back({.object = std::move(object), .source = source});
}

}  // namespace

std::vector<Manifest> read_manifests(const fs::path& file_or_folder) {
  std::error_code unreadable;
  const bool folder = fs::is_directory(file_or_folder, unreadable);
  std::vector<Manifest> manifests;
  for (const fs::path& file : folder ? files_in(file_or_folder) : std::vector{file_or_folder}) {
    for (const YamlDocument& document : parse_yaml_documents(text_of(file), file.string())) {
      add_objects(document.value, detail::format("{}:{}", file.string(), document.line), manifests);
    }
  }
  if (manifests.empty()) {
    throw ParseError(file_or_folder.string() +
                     (folder ? ": no objects in any .yaml, .yml or .json file" : ": no objects"));
  }
  return manifests;
}

}  // namespace skeg
