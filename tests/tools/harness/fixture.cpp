#include "fixture.hpp"

#include <chrono>
#include <utility>

#include <skeg/model/yaml.hpp>

#include "support/paths.hpp"
#include "support/text/config_file.hpp"
#include "support/text/text.hpp"
#include "testing/assets.hpp"

namespace skeg::test {
namespace {

namespace fs = std::filesystem;

std::string harness_object(const std::string& kind, const std::string& rest) {
  return "apiVersion: kuttl.dev/v1beta1\nkind: " + kind + "\n" + rest + "\n---\n";
}

testing::ClusterOptions cluster_options() {
  testing::ClusterOptions options{.kubelet = testing::KubeletOptions{}};
  for (const char* name : example_operators) {
    for (Json& crd : parse_yaml(testing::Process({program_path(name), "crds"}).wait().output)) {
      options.crds.push_back(std::move(crd));
    }
  }
  return options;
}

}  // namespace

const testing::Cluster& harness_cluster() {
  static const testing::Cluster cluster(cluster_options());
  return cluster;
}

testing::ProcessOptions tool_options(const fs::path& folder, const fs::path& kubeconfig) {
  const std::string path = program_path("skeg").parent_path().string() + ":" +
                           detail::find_asset("kubectl").parent_path().string() + ":" +
                           detail::process_environment("PATH");
  return {.env = {{"KUBECONFIG", kubeconfig.string()},
                  {"KUBERNETES_SERVICE_HOST", std::nullopt},
                  {"KUBECACHEDIR", (folder / ".kubectl").string()},
                  {"KUBERC", "off"},
                  {"no_proxy", "127.0.0.1"},
                  {"PATH", path},
                  {"TOP", folder.string()}},
          .directory = folder};
}

std::string test_suite(const std::string& rest) { return harness_object("TestSuite", rest); }
std::string test_step(const std::string& rest) { return harness_object("TestStep", rest); }
std::string test_assert(const std::string& rest) { return harness_object("TestAssert", rest); }

std::string config_map(const std::string& name, const std::string& rest) {
  return "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: " + name + "\n" + rest + "\n---\n";
}

std::string script_step(const std::string& script) { return test_step("commands:\n- script: " + Json(script).dump()); }

void HarnessFiles::write(const fs::path& name, std::string_view text) const {
  fs::create_directories((folder_.path() / name).parent_path());
  folder_.write(name, text);
}

void HarnessFiles::write_program(const fs::path& name, const std::string& script) const {
  write(name, "#!/bin/sh\n" + script + "\n");
  fs::permissions(folder_.path() / name, fs::perms::owner_all);
}

std::string HarnessFiles::read(const fs::path& name) const {
  return std::string(detail::trimmed(detail::read_config_file("cannot read", folder_.path() / name)));
}

bool HarnessFiles::exists(const fs::path& name) const { return fs::exists(fs::symlink_status(folder_.path() / name)); }

testing::Process HarnessFiles::start(std::vector<std::string> arguments) const {
  arguments.insert(arguments.begin(), program_path("skeg"));
  return testing::Process(std::move(arguments), tool_options(folder_.path(), kubeconfig_));
}

std::string HarnessFiles::finish(const testing::Process& process, int code) {
  const testing::ProcessResult result = process.wait(std::chrono::minutes{5});
  EXPECT_EQ(result.exit_code, code) << result.output << result.errors;
  return result.output + result.errors;
}

HarnessCluster::HarnessCluster() {
  kubeconfig_ = cluster_.kubeconfig();
  set_suite("");
}

void HarnessCluster::set_suite(const std::string& rest) const {
  write("kuttl-test.yaml", test_suite("testDirs: [cases]\nskipDelete: true\ntimeout: 90\n" + rest));
}

std::string HarnessCluster::field(const std::string& object, const std::string& path) const {
  const auto result = cluster_.try_kubectl({"get", "-n", namespace_, object, "-o", "jsonpath={" + path + "}"});
  return result.errors.find("NotFound") != std::string::npos ? "absent" : result.output + result.errors;
}

}  // namespace skeg::test
