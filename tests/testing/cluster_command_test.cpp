#include <csignal>
#include <fstream>

#include <gmock/gmock.h>

#include <skeg/testing/process.hpp>

#include "support/paths.hpp"
#include "support/system/scratch_folder.hpp"
#include "testing/assets.hpp"

namespace skeg::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::HasSubstr;

/// The running processes whose command line mentions a folder.
std::vector<int> processes_using(const fs::path& folder) {
  std::vector<int> found;
  for (const auto& entry : fs::directory_iterator("/proc")) {
    std::string command;
    std::getline(std::ifstream(entry.path() / "cmdline"), command);
    if (command.find(folder.string()) != std::string::npos) found.push_back(std::stoi(entry.path().filename()));
  }
  return found;
}

class ClusterCommand : public ::testing::Test {
 protected:
  ClusterCommand() { fs::create_directory(temporary); }

  Process start() const {
    return Process({test::program_path("skeg"), "cluster", "--kubeconfig", kubeconfig},
                   {.env = {{"TMPDIR", temporary.string()}}});
  }

  const detail::ScratchFolder folder;
  const fs::path temporary = folder.path() / "tmp";
  const fs::path kubeconfig = folder.path() / "my config";
};

TEST_F(ClusterCommand, ServesUntilInterruptedAndLeavesNothing) {
  const Process skeg = start();
  ASSERT_TRUE(skeg.wait_for_output("export KUBECONFIG='" + kubeconfig.string() + "'\n")) << skeg.errors();
  EXPECT_EQ(fs::status(kubeconfig).permissions(), fs::perms::owner_read | fs::perms::owner_write);
  EXPECT_EQ(Process({detail::find_asset("kubectl"), "get", "--raw=/readyz", "--kubeconfig", kubeconfig}).wait().output,
            "ok");
  EXPECT_EQ(processes_using(temporary).size(), 3U);

  skeg.signal(SIGINT);
  EXPECT_EQ(skeg.wait().exit_code, 0);
  EXPECT_TRUE(processes_using(temporary).empty());
  EXPECT_TRUE(fs::is_empty(temporary));
  EXPECT_FALSE(fs::exists(kubeconfig));
}

TEST_F(ClusterCommand, LeavesNoProcessWhenKilledAndItsFilesGoLater) {
  const Process skeg = start();
  ASSERT_TRUE(eventually([&] { return processes_using(temporary).size() >= 2; }));
  skeg.signal(SIGKILL);
  skeg.wait();
  EXPECT_TRUE(eventually([&] { return processes_using(temporary).empty(); }));
  EXPECT_FALSE(fs::is_empty(temporary));
  {
    const detail::ScratchFolder next(temporary);
  }
  EXPECT_TRUE(fs::is_empty(temporary));
}

TEST_F(ClusterCommand, NeverOverwritesSomebodysKubeconfig) {
  const std::string precious = "current-context: production\n";
  folder.write(kubeconfig, precious);
  const auto result = start().wait();
  EXPECT_EQ(result.exit_code, 1);
  EXPECT_THAT(result.errors, HasSubstr("exists and is not skeg's"));
  EXPECT_EQ(fs::file_size(kubeconfig), precious.size());
}

TEST(ClusterCommandFlags, OneAddsTheKubeletStandIn) {
  const detail::ScratchFolder folder;
  const ProcessOptions options{
      .env = {{"KUBECONFIG", (folder.path() / "config").string()}, {"KUBECACHEDIR", folder.path().string()}}};
  const Process skeg{{test::program_path("skeg"), "cluster", "--kubelet", "--kubeconfig", folder.path() / "config"}};
  ASSERT_TRUE(skeg.wait_for_output("export KUBECONFIG", std::chrono::minutes{5})) << skeg.errors();
  const Process kubectl{{detail::find_asset("kubectl"), "get", "nodes", "--no-headers"}, options};
  EXPECT_THAT(kubectl.wait().output, ::testing::ContainsRegex("^skeg-node +Ready"));
  skeg.signal(SIGINT);
  EXPECT_EQ(skeg.wait().exit_code, 0);
}

}  // namespace
}  // namespace skeg::testing
