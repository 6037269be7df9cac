#pragma once

#include <map>
#include <string>
#include <vector>

#include <skeg/bundles.hpp>

#include "bundles/src/plugins/json_schema.hpp"

namespace skeg::bundles {

struct LoadedPlugin {
  Plugin declared;
  JsonSchema schema;

  /// Throws `Failure` if `spec` breaks the schema.
  void check(const Json& spec) const;

  /// The manifest that the plugin makes, under the name `object_name`. Throws `Failure`.
  Json run(const PluginInput& input, const std::string& object_name) const;
};

using Plugins = std::map<std::string, LoadedPlugin>;

/// Throws `UsageError` for one that cannot work.
Plugins load_plugins(const std::vector<Plugin>& plugins);

}  // namespace skeg::bundles
