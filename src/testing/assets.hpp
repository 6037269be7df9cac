#pragma once

#include <filesystem>
#include <string>

#include "support/system/environment.hpp"

namespace skeg::detail {

/// Finds a program of the control plane, such as "kube-apiserver": at `TEST_ASSET_KUBE_APISERVER`, in
/// `KUBEBUILDER_ASSETS`, in `PATH`, or where it was when skeg was built. Throws `Error` if it is nowhere.
std::filesystem::path find_asset(const std::string& name, const Environment& environment = process_environment);

}  // namespace skeg::detail
