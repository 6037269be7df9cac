#pragma once

#include <optional>
#include <string>
#include <vector>

#include <skeg/model/json.hpp>

#include "plans/cli/verbs.hpp"

// What `init` installs.
namespace skeg::plans::cli {

inline constexpr const char* manager_name = "skeg-plans";

inline bool is_crd(const Json& manifest) { return manifest.at("kind") == "CustomResourceDefinition"; }

/// Fills the image, pull policy and account from an installed manager's Pod spec, where `options` leave them open.
void keep_settings(const Json& pod, InitOptions& options);

/// The objects of a manager in the namespace `home`. `installed` is the Pod spec of one that is there already: its
/// arguments stay unless `options` give others, and decide the roles and webhooks.
std::vector<Json> manager_manifests(const InitOptions& options, const std::string& home,
                                    const std::optional<Json>& installed = {});

}  // namespace skeg::plans::cli
