#include "bundles/src/plugins/plugins.hpp"

#include "bundles/src/failure.hpp"
#include "support/text/json.hpp"

namespace skeg::bundles {

void LoadedPlugin::check(const Json& spec) const {
  if (const auto violation = schema.violation(spec, "plugin.spec")) {
    throw Failure("the plugin " + detail::json_quoted(declared.name) + " refuses its spec: " + *violation);
  }
}

Json LoadedPlugin::run(const PluginInput& input, const std::string& object_name) const {
  check(input.spec);
  const std::string plugin = "the plugin " + detail::json_quoted(declared.name);
  Object made;
  try {
    made = declared.make(input);
  } catch (const PluginError& error) {
    throw Failure(plugin + " failed: " + error.what(),
                  {.retriable = error.cause().retriable, .external = error.cause().external});
  } catch (const std::exception& error) {
    throw Failure(plugin + " failed: " + error.what(), {.external = false});
  } catch (...) {
    throw Failure(plugin + " failed", {.external = false});
  }
  if (made.apiVersion != declared.api_version || made.kind != declared.kind) {
    throw Failure(plugin + " made a " + detail::json_quoted(made.apiVersion + " " + made.kind) + ", but declares " +
                      detail::json_quoted(declared.api_version + " " + declared.kind),
                  {.external = false});
  }
  made.metadata.name = object_name;
  return encode(made);
}

Plugins load_plugins(const std::vector<Plugin>& plugins) {
  Plugins loaded;
  for (const Plugin& plugin : plugins) {
    const std::string title = "the plugin " + detail::json_quoted(plugin.name);
    if (plugin.name.empty() || plugin.api_version.empty() || plugin.kind.empty() || !plugin.make) {
      throw UsageError(title + " needs a name, an api_version, a kind and a function");
    }
    if (loaded.contains(plugin.name)) throw UsageError(title + " is registered twice");
    try {
      loaded.emplace(plugin.name,
                     LoadedPlugin{plugin, JsonSchema(plugin.schema.is_null() ? Json(true) : plugin.schema)});
    } catch (const UsageError& error) {
      throw UsageError(title + " has an invalid schema: " + error.what());
    }
  }
  return loaded;
}

}  // namespace skeg::bundles
