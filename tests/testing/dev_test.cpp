#include <csignal>
#include <fstream>
#include <sstream>

#include <gmock/gmock.h>

#include <skeg/testing/process.hpp>

#include "support/paths.hpp"
#include "support/system/environment.hpp"
#include "support/system/scratch_folder.hpp"
#include "support/system/subprocess.hpp"

namespace skeg::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::ElementsAre;
using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::StartsWith;

/// Notes its call, leaves debris, and waits or fails if the test has put down a file that says so.
constexpr const char* fake_manager = R"(#!/bin/sh
[ "$1" != --version ] || exit 0
echo "${0##*/} $*" >>"$HOME/calls"
mkdir -p "$4/conda-meta" "$4/bin"
if [ -e "$HOME/stall" ]; then touch "$4/debris"; echo stalled; fi
while [ -e "$HOME/stall" ]; do sleep 0.05; done
[ ! -e "$HOME/refuse" ] || exit 1
printf '#!/bin/sh\necho "$@"\n' >"$4/bin/cmake"
chmod +x "$4/bin/cmake"
)";

/// A copy of the scripts, in a path with a space, on a machine that has only basic tools.
class Dev : public ::testing::Test {
 protected:
  Dev() {
    fs::create_directories(home / "bin");
    fs::create_directories(checkout / "env");
    for (const char* part : {"dev", "scripts"}) fs::copy(test::source_path(part), checkout / part);
    folder.write(checkout / "env/build.yml",
                 "channels: [conda-forge]\r\ndependencies:\r\n  - gxx=15 # why\r\n  - cmake\r\n");
    folder.write(checkout / "env/check.yml", "dependencies:\n  - clangxx\n");
    for (const char* tool : {"bash", "cat", "chmod", "dirname", "flock", "grep", "mkdir", "mv", "nproc", "rm", "sed",
                             "sleep", "sort", "touch", "uname"}) {
      provide(tool);
    }
  }

  void provide(const std::string& tool) const {
    fs::create_symlink(detail::find_program(tool, detail::process_environment("PATH")).value(), home / "bin" / tool);
  }
  void install_manager(const fs::path& path) const {
    fs::permissions(folder.write(path, fake_manager), fs::perms::owner_all);
  }

  Process dev(std::vector<std::string> arguments = {"run", "cmake", "two  words"}) const {
    arguments.insert(arguments.begin(), checkout / "dev");
    return Process(arguments, {.env = variables});
  }

  std::vector<std::string> calls() const {
    std::vector<std::string> lines;
    std::ifstream file(home / "calls");
    for (std::string line; std::getline(file, line);) lines.push_back(line);
    return lines;
  }

  const detail::ScratchFolder folder;
  const fs::path home = folder.path();
  const fs::path checkout = home / "my checkout";
  const fs::path prefix = home / ".cache/skeg/env";
  std::map<std::string, std::optional<std::string>> variables{
      {"HOME", home.string()},
      {"PATH", (home / "bin").string()},
      {"SKEG_CACHE", std::nullopt},
      {"XDG_CACHE_HOME", std::nullopt},
      {"SKEG_MICROMAMBA_URL", "file://" + (home / "release").string()}};
};

TEST_F(Dev, SetsUpOnceWithWhicheverManagerIsThere) {
  for (const std::string manager : {"conda", "mamba", "micromamba"}) {
    install_manager("bin/" + manager);
    fs::remove_all(prefix);
    fs::remove(home / "calls");
    EXPECT_EQ(dev().wait().output, "two  words\n");
    EXPECT_EQ(dev().wait().errors, "");
    EXPECT_THAT(calls(), ElementsAre(manager + " create --yes --prefix " + prefix.string() +
                                     " --override-channels --channel conda-forge cmake gxx=15"));
  }
}

TEST_F(Dev, DownloadsMicromambaWhenThereIsNoManager) {
  if (!detail::find_program("curl", detail::process_environment("PATH"))) GTEST_SKIP() << "curl is not installed";
  provide("curl");
  EXPECT_THAT(dev().wait().errors, HasSubstr("cannot download file://"));
  folder.write("release", "<html>Please sign in</html>");
  EXPECT_THAT(dev().wait().errors, HasSubstr("is not a program that runs here"));
  folder.write("release", fake_manager);
  EXPECT_EQ(dev().wait().output, "two  words\n");
  EXPECT_THAT(calls(), ElementsAre(StartsWith("micromamba create")));
}

TEST_F(Dev, AddsPackagesOnlyWhenTheyAreNeeded) {
  install_manager("bin/conda");
  EXPECT_THAT(dev({"build", "skeg"}).wait().output, HasSubstr("--target skeg"));
  EXPECT_EQ(calls().size(), 1U);
  EXPECT_THAT(dev({"build", "asan"}).wait().output, HasSubstr("--build build/asan"));
  std::ofstream(checkout / "env/build.yml", std::ios::app) << "  - zlib\n";
  dev().wait();
  EXPECT_THAT(calls(),
              ElementsAre(StartsWith("conda create"),
                          ::testing::AllOf(StartsWith("conda install"), HasSubstr("clangxx")), EndsWith("zlib")));
}

TEST_F(Dev, RetriesAfterAFailure) {
  install_manager("bin/conda");
  folder.write("refuse", "");
  const auto result = dev().wait();
  EXPECT_EQ(result.exit_code, 1);
  EXPECT_THAT(result.errors, HasSubstr("cannot install env/build.yml"));
  fs::remove(home / "refuse");
  EXPECT_EQ(dev().wait().output, "two  words\n");
}

TEST_F(Dev, StartsAfreshAfterBeingKilled) {
  install_manager("bin/conda");
  folder.write("stall", "");
  ASSERT_TRUE(dev().wait_for_output("stalled"));
  ASSERT_TRUE(fs::exists(prefix / "debris"));
  fs::remove(home / "stall");
  EXPECT_EQ(dev().wait().output, "two  words\n");
  EXPECT_FALSE(fs::exists(prefix / "debris"));
}

TEST_F(Dev, LetsASecondRunWaitForTheFirst) {
  install_manager("bin/conda");
  folder.write("stall", "");
  const Process first = dev();
  ASSERT_TRUE(first.wait_for_output("stalled"));
  const Process second = dev();
  ASSERT_TRUE(second.wait_for_output("waiting for another ./dev"));
  fs::remove(home / "stall");
  EXPECT_EQ(first.wait().output + second.wait().output, "two  words\ntwo  words\n");
  EXPECT_EQ(calls().size(), 1U);
}

TEST_F(Dev, LeavesAFolderThatIsNotItsOwnAlone) {
  install_manager("bin/conda");
  fs::create_directories(prefix / "precious");
  for (int run = 0; run < 2; ++run) EXPECT_THAT(dev().wait().errors, HasSubstr("is not skeg's environment"));
  EXPECT_TRUE(fs::exists(prefix / "precious"));
}

TEST_F(Dev, KeepsTheCompilersOutOfAPathWithASpace) {
  install_manager("bin/conda");
  variables["XDG_CACHE_HOME"] = (home / "my cache").string();
  variables["SKEG_FALLBACK_CACHE"] = (home / "plain").string();
  EXPECT_EQ(dev().wait().output, "two  words\n");
  EXPECT_TRUE(fs::exists(home / "plain/env/bin/cmake"));
}

/// Runs shell commands as the programs of a ctest suite.
ProcessResult run_suite(const std::vector<std::string>& programs, const std::string& fail_on_skip = "0") {
  const detail::ScratchFolder folder;
  std::ostringstream suite;
  for (std::size_t i = 0; i < programs.size(); ++i)
    suite << "add_test(program" << i << " sh -c [==[" << programs[i] << "]==])\n";
  folder.write("CTestTestfile.cmake", suite.str());
  return Process({test::source_path("scripts/test.sh"), folder.path()}, {.env = {{"SKEG_FAIL_ON_SKIP", fail_on_skip}}})
      .wait();
}

TEST(DevTest, CountsCasesAndProgramsThatFailByThemselves) {
  if (!detail::find_program("ctest", detail::process_environment("PATH"))) GTEST_SKIP() << "ctest is not in PATH";
  const std::string passes = "echo '[       OK ] A.B (1 ms)';";
  const std::string skips = "echo '[  SKIPPED ] A.C (0 ms)'; echo '[  SKIPPED ] A.C';";
  const std::string fails = "echo '[  FAILED  ] A.D (2 ms)'; echo '[  FAILED  ] A.D'; exit 1";
  const auto good = run_suite({passes + passes, skips});
  EXPECT_THAT(good.output, EndsWith("\n2 passed, 0 failed, 1 skipped\n"));
  EXPECT_EQ(good.exit_code, 0);
  EXPECT_EQ(run_suite({passes, skips}, "1").exit_code, 1);
  const auto bad = run_suite({fails, passes + "kill -KILL $$"});
  EXPECT_THAT(bad.output, EndsWith("\n1 passed, 2 failed, 0 skipped\n"));
  EXPECT_EQ(bad.exit_code, 1);
}

TEST(DevTest, FailsOnTheReportOfAProgramThatNoTestAsked) {
  if (!detail::find_program("ctest", detail::process_environment("PATH"))) GTEST_SKIP() << "ctest is not in PATH";
  const auto result = run_suite({R"sh(echo 'data race' >"$(echo "$TSAN_OPTIONS" | cut -d"'" -f2).child")sh"});
  EXPECT_THAT(result.output, EndsWith("/report.child\ndata race\n0 passed, 1 failed, 0 skipped\n"));
  EXPECT_EQ(result.exit_code, 1);
}

TEST(DevLint, FindsIncludesThatGoTheWrongWay) {
  const detail::ScratchFolder folder;
  for (const char* place : {"include/skeg/client", "src/cache", "src/control/engine", "tools"})
    fs::create_directories(folder.path() / place);
  folder.write("src/cache/a.cpp", "#include <skeg/client/a.hpp>\n#include \"cache/b.hpp\"\n#include \"host/c.hpp\"\n");
  folder.write("include/skeg/client/a.hpp", "#include <skeg/skeg.hpp>\n#include \"client/b.hpp\"\n");
  folder.write("src/control/engine/a.cpp", "#include <skeg/control/pass.hpp>\n#include \"control/pass/b.hpp\"\n");
  folder.write("tools/a.cpp",
               "#include \"support/b.hpp\"\n#include \"net/c.hpp\"\n#include <skeg/model/detail/d.hpp>\n");
  const auto result = Process({test::source_path("scripts/layers.sh")}, {.directory = folder.path()}).wait();
  EXPECT_EQ(result.exit_code, 1);
  for (const char* line : {"include/skeg/client/a.hpp:1: client must not depend on skeg.hpp\n",
                           "include/skeg/client/a.hpp:2: a public header includes the private client/b.hpp\n",
                           "src/cache/a.cpp:3: cache must not depend on host\n",
                           "src/control/engine/a.cpp:2: control/engine must not depend on control/pass\n",
                           "tools/a.cpp:2: net/c.hpp is private to skeg\n",
                           "tools/a.cpp:3: skeg/model/detail/d.hpp is private to skeg\n"}) {
    EXPECT_THAT(result.output, ::testing::HasSubstr(line));
  }
  EXPECT_EQ(std::ranges::count(result.output, '\n'), 6) << result.output;
}

}  // namespace
}  // namespace skeg::testing
