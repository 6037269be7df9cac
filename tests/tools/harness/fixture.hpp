#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <skeg/testing/cluster.hpp>

#include "support/system/scratch_folder.hpp"

namespace skeg::test {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

inline constexpr const char* example_operators[] = {"bucket-operator", "document-operator", "secret-mirror",
                                                    "website-operator", "widget-operator"};

/// The one cluster of this program, with the kubelet stand-in and the examples' CRDs.
const testing::Cluster& harness_cluster();

/// What makes `skeg`, kubectl and the examples findable, and keeps kubectl's files inside `folder`.
testing::ProcessOptions tool_options(const std::filesystem::path& folder, const std::filesystem::path& kubeconfig);

// Documents, each ending in a separator. `rest` is more YAML.
std::string test_suite(const std::string& rest);
std::string test_step(const std::string& rest);
std::string test_assert(const std::string& rest);
std::string config_map(const std::string& name, const std::string& rest = "");
/// A TestStep that runs one script.
std::string script_step(const std::string& script);

/// Runs the `skeg` program in an empty folder, where it can reach no cluster.
class HarnessFiles : public ::testing::Test {
 protected:
  void write(const std::filesystem::path& name, std::string_view text) const;
  void write_program(const std::filesystem::path& name, const std::string& script) const;
  std::string read(const std::filesystem::path& name) const;
  bool exists(const std::filesystem::path& name) const;

  testing::Process start(std::vector<std::string> arguments) const;

  /// Each expects the outcome of its name from `skeg ARGUMENTS`, and gives both streams.
  std::string succeeds(const std::vector<std::string>& arguments) const { return finish(start(arguments), 0); }
  std::string fails(const std::vector<std::string>& arguments) const { return finish(start(arguments), 1); }
  static std::string finish(const testing::Process& process, int code);

  detail::ScratchFolder folder_;
  std::filesystem::path kubeconfig_ = folder_.path() / "no-cluster";
};

/// The same with the shared cluster, and a suite of the cases in "cases" that deletes nothing.
class HarnessCluster : public HarnessFiles {
 protected:
  HarnessCluster();

  /// Replaces the suite with one that also says `rest`.
  void set_suite(const std::string& rest) const;

  /// A field of an object in `namespace_`, or "absent".
  std::string field(const std::string& object, const std::string& path = ".metadata.name") const;

  const testing::Cluster& cluster_ = harness_cluster();
  std::string namespace_ = cluster_.make_namespace();
};

}  // namespace skeg::test
