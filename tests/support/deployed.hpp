#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <skeg/testing/cluster.hpp>
#include <skeg/testing/process.hpp>

namespace skeg::test {

/// For `ClusterOptions::api_server_flags`: setting an owner reference then takes rights of its own, as in OpenShift.
inline constexpr const char* strict_owners = "--enable-admission-plugins=OwnerReferencesPermissionEnforcement";

/// What an operator's Pods would run, and as whom.
struct Installation {
  std::vector<std::string> command{};
  Key account{};
};

/// Applies what `program manifests` prints for `flags` and a new namespace, and waits until its rights and kinds work.
Installation install(const testing::Cluster& cluster, const std::filesystem::path& program,
                     const std::vector<std::string>& flags = {});

/// Starts an installation as its Pod would be, with these arguments added, and returns once its caches are full.
testing::Process start(const testing::Cluster& cluster, const Installation& installation,
                       const std::vector<std::string>& arguments = {}, testing::ProcessOptions options = {});

/// Installs a program of this build, and starts it as its Pod would be:
/// with the Deployment's arguments and only its ServiceAccount's token, but with no listener except a webhook's.
/// Returns once the program's caches are full.
///
/// Each call has its own namespace and so its own Lease: a restart does not wait, and two calls both reconcile.
/// The Deployment gets no replicas, so no Service leads to the program.
testing::Process deployed(const testing::Cluster& cluster, const std::string& program,
                          const std::vector<std::string>& flags = {}, testing::ProcessOptions options = {});

}  // namespace skeg::test
