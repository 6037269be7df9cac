#include "client/config/kubeconfig.hpp"

#include <gmock/gmock.h>

#include "client/config/fixtures.hpp"
#include "support/text/base64.hpp"
#include "support/text/config_file.hpp"

namespace skeg::test {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

const Json https = {{"server", "https://api.example"}};
const Json v1_plugin = {
    {"apiVersion", "client.authentication.k8s.io/v1"}, {"command", "cred"}, {"interactiveMode", "Never"}};

Json plugin_with(const Json& changes) {
  Json plugin = v1_plugin;
  plugin.merge_patch(changes);
  return {{"exec", plugin}};
}

class Kubeconfig : public ::testing::Test {
 protected:
  /// Loads the files, and checks the result against what kubectl makes of them. It contacts no server.
  Config load_like_kubectl(const std::string& files, const std::string& context = "") const {
    auto config = box.load({{"KUBECONFIG", files}}, {.context = context});
    const auto result =
        box.kubectl(files, {"config", "view", "--raw", "--minify", "--flatten", "-ojson", "--context=" + context});
    EXPECT_EQ(result.exit_code, 0) << result.errors;
    auto view = Json::parse(result.output);
    const auto& cluster = view["clusters"][0]["cluster"];
    const auto& user = view["users"][0]["user"];
    const auto data = [](const std::string& text, const std::filesystem::path& file) {
      return detail::base64_encode(file.empty() ? text : detail::read_config_file("file", file));
    };
    EXPECT_EQ(config.server, cluster.value("server", ""));
    EXPECT_EQ(config.namespace_, view["contexts"][0]["context"].value("namespace", "default"));
    EXPECT_EQ(config.tls.server_name, cluster.value("tls-server-name", ""));
    EXPECT_EQ(config.tls.insecure_skip_verify, cluster.value("insecure-skip-tls-verify", false));
    EXPECT_EQ(data(config.tls.ca, config.tls.ca_file), cluster.value("certificate-authority-data", ""));
    EXPECT_EQ(data(config.tls.certificate, config.tls.certificate_file), user.value("client-certificate-data", ""));
    EXPECT_EQ(data(config.tls.key, config.tls.key_file), user.value("client-key-data", ""));
    EXPECT_EQ(config.token, user.value("token", ""));
    EXPECT_EQ(config.username, user.value("username", ""));
    EXPECT_EQ(config.impersonate.user, user.value("as", ""));
    return config;
  }

  std::string error_of(const Json& cluster, const Json& user) const {
    return config_error([&] { box.load_text(kubeconfig_of(cluster, user)); });
  }

  Sandbox box;
};

TEST_F(Kubeconfig, TheFirstFileToDefineANameWinsWithItsWholeEntry) {
  const std::string a = box.write("a", R"(
users: [{name: ada, user: {token: from-a}}]
contexts: [{name: one, context: {cluster: east, user: ada}}]
)");
  const std::string b = box.write("b", R"(
current-context: one
users: [{name: ada, user: {token: from-b, as: root}}]
clusters: [{name: east, cluster: {server: "https://east.example"}}]
contexts:
- {name: one, context: {cluster: east, user: ada, namespace: shop}}
- {name: two, context: {cluster: east, user: ada, namespace: bank}}
)");
  const std::string c = box.write("c", "current-context: two");
  const auto files = a + "::" + box.path("missing").string() + ":" + b + ":" + c + ":";

  const auto config = load_like_kubectl(files);
  EXPECT_EQ(config.token, "from-a");
  EXPECT_EQ(config.impersonate.user, "");
  EXPECT_EQ(config.namespace_, "default");
  EXPECT_EQ(load_like_kubectl(files, "two").namespace_, "bank");
  EXPECT_EQ(load_like_kubectl(b + ":" + a).token, "from-b");
}

TEST_F(Kubeconfig, RelativePathsStartAtTheFileThatHoldsThem) {
  for (const std::string folder : {"a", "b"}) {
    for (const auto* name : {"ca", "cert", "key"}) box.write(folder + "/pki/" + name + ".pem", folder + name);
  }
  const std::string a = box.write("a/config", R"(
clusters: [{name: east, cluster: {server: "https://east.example", certificate-authority: pki/ca.pem}}]
contexts: [{name: east, context: {cluster: east, user: ada}}, {name: west, context: {cluster: west, user: ada}}]
)");
  const std::string b = box.write("b/config", R"(
clusters: [{name: west, cluster: {server: "https://west.example", certificate-authority: pki/ca.pem}}]
users: [{name: ada, user: {client-certificate: ./pki/cert.pem, client-key: ../a/pki/key.pem, tokenFile: token}}]
)");
  EXPECT_EQ(load_like_kubectl(a + ":" + b, "east").tls.ca_file, box.path("a/pki/ca.pem"));
  const auto west = load_like_kubectl(a + ":" + b, "west");
  EXPECT_EQ(west.tls.ca_file, box.path("b/pki/ca.pem"));
  EXPECT_EQ(west.token_file, box.path("b/token"));
}

TEST_F(Kubeconfig, NullMeansAbsent) {
  const std::string empty = box.write("empty", "");
  const std::string nulls = box.write("nulls", "users: null\ncontexts: null\nclusters:\ncurrent-context: \"\"\n");
  const std::string real = box.write("real", R"(
current-context: x
preferences: null
contexts: [{name: x, context: {cluster: c, user: u, namespace: null}}, {name: other, context: null}]
clusters: [{name: c, cluster: {server: "https://api.example", insecure-skip-tls-verify: ~, extensions: null}}]
users:
- name: u
  user:
    username: null
    as-groups: null
    as-user-extra: null
    auth-provider: null
    client-certificate-data: Y2VydA==
    client-key-data: a2V5
    exec: {apiVersion: client.authentication.k8s.io/v1beta1, command: cred, env: null, args: null}
)");
  const auto config = load_like_kubectl(empty + ":" + nulls + ":" + real);
  EXPECT_EQ(config.tls.certificate, "cert");
  EXPECT_EQ(config.exec.value().interactive, ExecPlugin::Interactive::if_available);
}

TEST_F(Kubeconfig, ReadsAFileAsPeopleSaveIt) {
  const auto config = load_like_kubectl(
      box.write("config",
                "\xEF\xBB\xBF# mine\r\n---\r\ncurrent-context: x\r\n"
                "clusters:\r\n- name: base\r\n  cluster: &base\r\n    server: https://api.example  # here\r\n"
                "    insecure-skip-tls-verify: yes\r\n- name: c\r\n  cluster:\r\n    <<: *base\r\n    tls-server-name: "
                "api.test\r\n"
                "users:\r\n- name: u\r\n  user:\r\n    client-certificate-data: |\r\n      Y2Vy\r\n      dA==\r\n"
                "contexts:\r\n- name: x\r\n  context: {cluster: c, user: u}\r\n"));
  EXPECT_TRUE(config.tls.insecure_skip_verify);
  EXPECT_EQ(config.tls.certificate, "cert");
}

TEST_F(Kubeconfig, OnlyACommandWithASlashIsRelativeToTheFile) {
  const auto command_of = [&](const char* command) {
    const auto file = box.write("kube/config", kubeconfig_of(https, plugin_with({{"command", command}})));
    return box.load({}, {.kubeconfig = file}).exec.value().command;
  };
  EXPECT_EQ(command_of("../bin/cred.sh"), box.path("bin/cred.sh"));
  EXPECT_EQ(command_of("./cred.sh"), box.path("kube/cred.sh"));
  EXPECT_EQ(command_of("cred.sh"), "cred.sh");
}

TEST_F(Kubeconfig, OverPlainHttpOnlyImpersonationIsKept) {
  const auto config = box.load_text(
      kubeconfig_of({{"server", "http://api.example"}}, {{"token", "t"}, {"as", "ada"}, {"exec", v1_plugin}}));
  EXPECT_EQ(config.token, "");
  EXPECT_FALSE(config.exec);
  EXPECT_EQ(config.impersonate.user, "ada");
}

TEST_F(Kubeconfig, ARemovedAuthProviderNamesItsSuccessor) {
  EXPECT_THAT(error_of(https, {{"auth-provider", {{"name", "gcp"}}}}),
              AllOf(HasSubstr("users[0].user.auth-provider"), HasSubstr("gke-gcloud-auth-plugin")));
  EXPECT_THAT(error_of(https, {{"auth-provider", {{"name", "azure"}}}}), HasSubstr("kubelogin"));
}

TEST_F(Kubeconfig, UsesTheTokenThatTheOidcProviderStored) {
  const Json provider = {{"name", "oidc"}, {"config", {{"id-token", "abc"}}}};
  EXPECT_EQ(box.load_text(kubeconfig_of(https, {{"auth-provider", provider}})).token, "abc");
}

TEST_F(Kubeconfig, AnErrorNamesTheFileAndFieldButNoValue) {
  struct Row {
    Json cluster;
    Json user;
    const char* expected;
  };
  for (const auto& row : std::initializer_list<Row>{
           {Json::object(), {}, "clusters[0].cluster is unusable: server is not set"},
           {{{"server", "https://a"}, {"proxy-url", "ftp://u:hunter2@p"}}, {}, "proxy-url is not"},
           {{{"server", "https://a"}, {"insecure-skip-tls-verify", "hunter2"}}, {}, "must be true or false"},
           {https, "hunter2", "users[0].user must be a map"},
           {https, {{"token", Json::array({"hunter2"})}}, "users[0].user.token must be a string"},
           {https, {{"password", 1234}}, "password must be a string; put it in quotes"},
           {https, {{"client-key-data", "hunter2!"}}, "client-key-data is not base64"},
           {https, {{"as-uid", "1"}}, "user.as must be set"},
           {https, plugin_with({{"command", nullptr}}), "exec.command is not set"},
           {https, plugin_with({{"args", "hunter2"}}), "exec.args must be a list"},
           {https, plugin_with({{"interactiveMode", nullptr}}), "interactiveMode must be Never, IfAvailable or Always"},
           {https, plugin_with({{"apiVersion", "client.authentication.k8s.io/v1alpha1"}}), "exec.apiVersion must be"},
       }) {
    EXPECT_THAT(error_of(row.cluster, row.user),
                AllOf(HasSubstr(box.path("config").string()), HasSubstr(row.expected), Not(HasSubstr("hunter2"))));
  }
}

TEST_F(Kubeconfig, RefusesFilesThatKubectlRefuses) {
  for (const auto& [text, expected] : std::initializer_list<std::pair<std::string, std::string>>{
           {"users: [{name: u, user: {token: \"hunter2}}]", "config:2:1: "},
           {"hunter2", "the document must be a map"},
           {"apiVersion: v1\nkind: Pod", "kind must be Config"},
           {"users: [{name: u, user: {}}, {name: u, user: {}}]", "users[1].name \"u\" is defined twice"},
           {"current-context: gone", "has no context \"gone\""},
           {"{current-context: x, contexts: [{name: x, context: {cluster: gone}}]}", "defines no such cluster"},
           {"{current-context: x, contexts: [{name: x, context: {cluster: c, user: gone}}], "
            "clusters: [{name: c, cluster: {server: 'https://api.example'}}]}",
            "defines no such user"},
       }) {
    EXPECT_THAT(config_error([&] { box.load_text(text); }), AllOf(HasSubstr(expected), Not(HasSubstr("hunter2"))));
    EXPECT_NE(box.kubectl(box.path("config"), {"config", "view", "--minify"}).exit_code, 0) << text;
  }
}

TEST_F(Kubeconfig, ABrokenEntryDoesNotSpoilTheOthers) {
  auto document = Json::parse(kubeconfig_of(https, {{"token", "t"}}));
  document["users"].push_back({{"name", "old"}, {"user", {{"auth-provider", {{"name", "gcp"}}}, {"token", 1}}}});
  EXPECT_EQ(box.load_text(document.dump()).token, "t");
  EXPECT_NE(box.kubectl(box.path("config"), {"config", "view"}).exit_code, 0) << "the docs list this as a difference";
}

TEST_F(Kubeconfig, ReadsImpersonationInFull) {
  const auto as = box.load_text(kubeconfig_of(https, Json::parse(R"({"as": "ada", "as-uid": "7",
      "as-groups": ["a", "b"], "as-user-extra": {"scopes": ["x", "y"]}})")))
                      .impersonate;
  EXPECT_EQ(as.uid, "7");
  EXPECT_THAT(as.groups, ElementsAre("a", "b"));
  EXPECT_THAT(as.extra.at("scopes"), ElementsAre("x", "y"));
}

}  // namespace
}  // namespace skeg::test
