#pragma once

#include <atomic>
#include <chrono>
#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include <skeg/client/config.hpp>
#include <skeg/testing/process.hpp>

#include "client/auth/credentials.hpp"
#include "support/system/environment.hpp"
#include "support/system/scratch_folder.hpp"

namespace skeg::test {

using Variables = std::map<std::string, std::string>;

detail::Environment environment_of(Variables variables);

/// The message of the `ConfigError` that `action` throws. The test fails unless there is one, of a single line.
std::string config_error(const std::function<void()>& action);

/// Calls `action` on this many threads at once. An exception fails the test.
void at_once(int threads, const std::function<void()>& action);

/// An `ExecCredential` with this status.
std::string exec_credential(const Json& status, const std::string& version = "v1");

/// The identity for a request with plenty of time.
std::shared_ptr<const detail::Identity> identity_of(detail::Credentials& credentials);

/// A time of day that moves only when told to.
class ManualClock {
 public:
  detail::Credentials::Clock reader() {
    return [this] { return now(); };
  }
  std::chrono::system_clock::time_point now() const { return start_ + offset_.load(); }
  void advance(std::chrono::milliseconds by) { offset_ = offset_.load() + by; }

 private:
  std::chrono::system_clock::time_point start_ =
      std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now());
  std::atomic<std::chrono::milliseconds> offset_{};
};

/// A test's own folder, which is also its home and holds its service account.
class Sandbox {
 public:
  std::filesystem::path path(const std::string& name = "") const { return folder_.path() / name; }
  std::string read(const std::string& name) const;
  /// Makes missing folders too.
  std::filesystem::path write(const std::string& name, const std::string& text) const;
  /// Replaces a file at a stroke, by renaming a symbolic link as the kubelet does.
  std::filesystem::path rotate(const std::string& name, const std::string& text) const;

  /// A shell script that counts its runs, and then runs `body` in this folder.
  std::filesystem::path script(const std::string& name, const std::string& body) const;
  /// Of all scripts.
  int runs() const;

  /// `load_config`, seeing only this folder and these variables.
  Config load(Variables variables, const ConfigSource& source = {}) const;
  Config load_text(const std::string& kubeconfig) const;
  /// kubectl with this `KUBECONFIG`, started outside the folder.
  testing::ProcessResult kubectl(const std::string& kubeconfig, std::vector<std::string> arguments) const;

 private:
  detail::ScratchFolder folder_;
};

/// A kubeconfig whose current context joins this cluster and this user.
std::string kubeconfig_of(const Json& cluster, const Json& user);

}  // namespace skeg::test
