#include "testing/assets.hpp"

#include <map>

#include <gmock/gmock.h>

#include <skeg/model/error.hpp>

#include "support/system/scratch_folder.hpp"

namespace skeg::detail {
namespace {

namespace fs = std::filesystem;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

TEST(Assets, AreFoundInTheOrderOfEnvtestAndThenOfTheShell) {
  const ScratchFolder folder;
  const auto program = [&](const fs::path& place) {
    fs::create_directory(folder.path() / place);
    auto path = folder.write(place / "kube-apiserver", "");
    fs::permissions(path, fs::perms::owner_all);
    return path;
  };
  std::map<std::string, std::string> variables{{"TEST_ASSET_KUBE_APISERVER", program("chosen")},
                                               {"KUBEBUILDER_ASSETS", program("assets").parent_path()},
                                               {"PATH", program("path").parent_path()}};
  const auto found = [&] { return find_asset("kube-apiserver", [&](const char* name) { return variables[name]; }); };
  EXPECT_EQ(found(), program("chosen"));
  variables.erase("TEST_ASSET_KUBE_APISERVER");
  EXPECT_EQ(found(), program("assets"));
  fs::remove(program("assets"));
  EXPECT_EQ(found(), program("path"));
}

TEST(Assets, ThatAreMissingComeWithAdvice) {
  EXPECT_THAT([] { find_asset("no-such", [](const char*) { return ""; }); },
              ThrowsMessage<Error>(HasSubstr("set TEST_ASSET_NO_SUCH")));
  EXPECT_THAT([] { find_asset("etcd", [](const char*) { return "/no/such"; }); },
              ThrowsMessage<Error>("TEST_ASSET_ETCD names /no/such, which is not a file"));
}

}  // namespace
}  // namespace skeg::detail
