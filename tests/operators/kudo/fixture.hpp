#pragma once

#include <optional>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include <skeg/testing/cluster.hpp>
#include <skeg/testing/process.hpp>

#include "net/server/http_server.hpp"
#include "plans/api/types.hpp"
#include "plans/package/files.hpp"
#include "support/system/scratch_folder.hpp"

namespace skeg::plans::test {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using Words = std::vector<std::string>;

/// A package whose deploy plan makes the ConfigMap `<instance>` with the parameter COLOUR. Each of `children` becomes
/// a KudoOperator task of that plan. The plans `stuck` and `broken` never end, and fail.
Files sample_package(const std::string& name = "paint", const std::string& version = "1.0.0",
                     const Words& children = {});

/// `files` with one piece of one file replaced. An empty `from` appends, also to a new file.
Files edited(Files files, const std::string& file, const std::string& from, const std::string& to);

/// The message of the `Error` that `action` throws, or "no error".
std::string error_of(const std::function<void()>& action);

/// Runs kubectl-kudo in a folder of its own, with no cluster. The current repository is the subfolder www, on loopback.
class Kudo : public ::testing::Test {
 protected:
  Kudo();

  std::filesystem::path path(const std::string& name) const { return folder_.path() / name; }
  void write(const std::string& folder, const Files& files) const;
  std::string url(const std::string& file = "") const;

  /// Puts a package's archive in the repository, and writes the index again.
  void publish(const Files& package) const;

  testing::ProcessOptions surroundings() const;
  testing::Process start(Words arguments, const std::string& input = "") const;
  /// The output of a command that must succeed.
  std::string kudo(const Words& arguments, const std::string& input = "") const;
  /// Both outputs of a command that must fail.
  std::string refusal(const Words& arguments, int code = 1) const;

  std::filesystem::path kubeconfig_;

 private:
  detail::ScratchFolder folder_;
  detail::HttpServer server_;
};

/// The same, in a new namespace of a cluster with skeg-plans and the kubelet stand-in.
class KudoCluster : public Kudo {
 protected:
  KudoCluster();

  static testing::Cluster& cluster();
  Instance instance(const std::string& name) const { return client_.get<Instance>(name).value(); }
  /// Null if there is none.
  Json object(const std::string& kind, const std::string& name) const;

  Client client_;
};

}  // namespace skeg::plans::test
