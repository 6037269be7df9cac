#include "client/config/fixtures.hpp"

#include <latch>
#include <thread>
#include <utility>

#include <gtest/gtest.h>

#include "client/config/kubeconfig.hpp"
#include "support/text/config_file.hpp"
#include "testing/assets.hpp"

namespace skeg::test {

namespace fs = std::filesystem;

detail::Environment environment_of(Variables variables) {
  return [variables = std::move(variables)](const char* name) {
    const auto found = variables.find(name);
    return found == variables.end() ? "" : found->second;
  };
}

std::string config_error(const std::function<void()>& action) {
  try {
    action();
  } catch (const ConfigError& error) {
    std::string message = error.what();
    EXPECT_EQ(message.find('\n'), std::string::npos) << message;
    return message;
  }
  ADD_FAILURE() << "no ConfigError was thrown";
  return {};
}

void at_once(int threads, const std::function<void()>& action) {
  std::latch ready{threads};
  std::vector<std::jthread> running(threads);
  for (auto& thread : running) {
    thread = std::jthread{[&] {
      ready.arrive_and_wait();
      EXPECT_NO_THROW(action());
    }};
  }
}

std::string exec_credential(const Json& status, const std::string& version) {
  return Json{{"apiVersion", "client.authentication.k8s.io/" + version}, {"kind", "ExecCredential"}, {"status", status}}
      .dump();
}

std::shared_ptr<const detail::Identity> identity_of(detail::Credentials& credentials) {
  return credentials.get(detail::now() + testing::default_timeout.value());
}

std::string Sandbox::read(const std::string& name) const { return detail::read_config_file("test file", path(name)); }

fs::path Sandbox::write(const std::string& name, const std::string& text) const {
  fs::create_directories(path(name).parent_path());
  return folder_.write(name, text);
}

fs::path Sandbox::rotate(const std::string& name, const std::string& text) const {
  const auto link = folder_.fresh_path("link");
  fs::create_symlink(folder_.write(folder_.fresh_path("version").filename(), text), link);
  fs::rename(link, path(name));
  return path(name);
}

fs::path Sandbox::script(const std::string& name, const std::string& body) const {
  auto file = write(name, "#!/bin/sh\ncd '" + path().string() + "'\necho >> runs\n" + body + "\n");
  fs::permissions(file, fs::perms::owner_all);
  return file;
}

int Sandbox::runs() const { return fs::exists(path("runs")) ? static_cast<int>(fs::file_size(path("runs"))) : 0; }

Config Sandbox::load(Variables variables, const ConfigSource& source) const {
  variables.emplace("HOME", path());
  return detail::load_config(source, {environment_of(std::move(variables)), path("serviceaccount")});
}

Config Sandbox::load_text(const std::string& kubeconfig) const {
  return load({}, {.kubeconfig = write("config", kubeconfig)});
}

testing::ProcessResult Sandbox::kubectl(const std::string& kubeconfig, std::vector<std::string> arguments) const {
  arguments.insert(arguments.begin(), detail::find_asset("kubectl").string());
  const testing::ProcessOptions options{
      .env = {{"KUBECONFIG", kubeconfig}, {"HOME", path().string()}, {"KUBERNETES_SERVICE_HOST", std::nullopt}},
      .directory = "/"};
  return testing::Process{std::move(arguments), options}.wait();
}

std::string kubeconfig_of(const Json& cluster, const Json& user) {
  return R"({"apiVersion": "v1", "kind": "Config", "current-context": "x",
             "contexts": [{"name": "x", "context": {"cluster": "c", "user": "u"}}],
             "clusters": [{"name": "c", "cluster": )" +
         cluster.dump() + R"(}], "users": [{"name": "u", "user": )" + user.dump() + "}]}";
}

}  // namespace skeg::test
