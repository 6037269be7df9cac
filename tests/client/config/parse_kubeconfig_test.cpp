#include <string>
#include <utility>

#include <gmock/gmock.h>

#include <skeg/client/config.hpp>
#include <skeg/model/error.hpp>

#include "client/config/fixtures.hpp"
#include "support/text/base64.hpp"

namespace skeg::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

const Json secure_spoke = {{"server", "https://spoke.example"}};
const std::string spoke_token = "hunter2hunter2";
const std::string saved_by_kubectl = R"(apiVersion: v1
clusters:
- cluster:
    certificate-authority-data: Y2E=
    server: https://spoke.example:6443
  name: spoke
contexts:
- context:
    cluster: spoke
    user: hub
  name: hub@spoke
- context:
    cluster: spoke
    namespace: shop
  name: anonymous
current-context: hub@spoke
kind: Config
preferences: {}
users:
- name: hub
  user:
    token: hunter2hunter2
)";

std::string refusal_of(const std::string& text, const KubeconfigOptions& options = {}) {
  return config_error([&] { parse_kubeconfig(text, options); });
}

std::string with_each(std::string text, const std::string& from, const std::string& to) {
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
    text.replace(at, from.size(), to);
  return text;
}

TEST(ParseKubeconfig, GivesTheCurrentContextOrTheOneNamed) {
  const Config current = parse_kubeconfig(saved_by_kubectl);
  EXPECT_EQ(current.server, "https://spoke.example:6443");
  EXPECT_EQ(current.tls.ca, "ca");
  EXPECT_EQ(current.token, spoke_token);
  EXPECT_EQ(current.namespace_, "default");

  const Config named = parse_kubeconfig(saved_by_kubectl, {.context = "anonymous"});
  EXPECT_EQ(named.token, "");
  EXPECT_EQ(named.namespace_, "shop");
  EXPECT_THAT(refusal_of(saved_by_kubectl, {.context = "other"}), HasSubstr("has no context \"other\""));
}

TEST(ParseKubeconfig, ReadsTextAsEditorsAndShellsSaveIt) {
  const std::string expected = to_kubeconfig(parse_kubeconfig(saved_by_kubectl));
  const std::string from_windows = with_each(saved_by_kubectl, "\n", "\r\n");
  std::string from_powershell = "\xFF\xFE";
  for (const char c : from_windows) from_powershell += {c, '\0'};
  for (const std::string& text :
       {from_windows, "\xEF\xBB\xBF" + from_windows, from_powershell, expected,
        "# eu\n---\n" + saved_by_kubectl + "\n\n---\n", with_each(saved_by_kubectl, "\n", " \n"),
        saved_by_kubectl.substr(0, saved_by_kubectl.size() - 1)}) {
    EXPECT_EQ(to_kubeconfig(parse_kubeconfig(text)), expected) << text;
  }
}

TEST(ParseKubeconfig, SaysSoIfThereIsNone) {
  EXPECT_EQ(refusal_of(""), "kubeconfig text is empty, or defines no context");
  EXPECT_THAT(refusal_of(detail::base64_encode(saved_by_kubectl)), HasSubstr("the document must be a map"));
  EXPECT_THAT(refusal_of(with_each(saved_by_kubectl, "current-context: hub@spoke", "")),
              HasSubstr("has no current-context"));
}

TEST(ParseKubeconfig, RefusesAPluginUnlessAllowed) {
  const Json plugin{{"apiVersion", "client.authentication.k8s.io/v1beta1"}, {"command", "cred"}};
  const std::string text = kubeconfig_of(secure_spoke, {{"exec", plugin}});
  EXPECT_THAT(refusal_of(text), HasSubstr("exec would run a program"));
  EXPECT_THAT(refusal_of(text, {.allow_files = true}), HasSubstr("exec would run a program"));
  EXPECT_EQ(parse_kubeconfig(text, {.allow_plugins = true}).exec.value().command, "cred");
}

TEST(ParseKubeconfig, RefusesEachFileUnlessAllowed) {
  const Sandbox box;
  const std::string file = box.path("credential").string();
  for (const std::string field : {"certificate-authority", "client-certificate", "client-key", "tokenFile"}) {
    Json cluster = secure_spoke;
    Json user = Json::object();
    (field == "certificate-authority" ? cluster : user)[field] = file;
    const std::string text = kubeconfig_of(cluster, user);
    EXPECT_THAT(refusal_of(text), HasSubstr(field + " names a file"));
    EXPECT_THAT(refusal_of(text, {.allow_plugins = true}), HasSubstr(field + " names a file"));
    EXPECT_THAT(to_kubeconfig(parse_kubeconfig(text, {.allow_files = true})), HasSubstr(file));
  }
}

TEST(ParseKubeconfig, RefusesAServerWithoutTls) {
  for (const char* server : {"http://spoke.example", "spoke.example:8080"}) {
    EXPECT_THAT(refusal_of(kubeconfig_of({{"server", server}}, {{"token", spoke_token}}),
                           {.allow_plugins = true, .allow_files = true}),
                HasSubstr("server must begin with https://"));
  }
}

TEST(ParseKubeconfig, TakesOnlyAStoredTokenFromAnAuthProvider) {
  const auto provided_by = [](const char* name, const Json& config) {
    return kubeconfig_of(secure_spoke, {{"auth-provider", {{"name", name}, {"config", config}}}});
  };
  EXPECT_THAT(refusal_of(provided_by("gcp", {{"cmd-path", "cred"}, {"access-token", spoke_token}})),
              AllOf(HasSubstr("no longer supported"), Not(HasSubstr(spoke_token))));
  const Config config = parse_kubeconfig(provided_by("oidc", {{"id-token", spoke_token}, {"refresh-token", "r"}}));
  EXPECT_EQ(to_kubeconfig(config),
            to_kubeconfig(parse_kubeconfig(kubeconfig_of(secure_spoke, {{"token", spoke_token}}))));
}

TEST(ParseKubeconfig, QuotesNoCredentialInAnError) {
  for (const char* broken : {"token: \"hunter2", "token: *hunter2", "token: !!int hunter2", "token: [hunter2]",
                             "token: hunter2: x", "token: \"\\hunter2\"", "token: @hunter2", "token: hunter2\xFF",
                             "\ttoken: hunter2", "hunter2", "client-key-data: hunter2!", "tokenFile: hunter2"}) {
    EXPECT_THAT(refusal_of(with_each(saved_by_kubectl, "token: " + spoke_token, broken)), Not(HasSubstr("unter2")));
  }
  for (const Json& cluster : {Json{{"server", "https://hub:hunter2@spoke.example"}},
                              Json{{"server", "https://spoke.example"}, {"proxy-url", "ftp://hub:hunter2@proxy"}}}) {
    EXPECT_THAT(refusal_of(kubeconfig_of(cluster, Json::object())), Not(HasSubstr("unter2")));
  }
}

TEST(ParseKubeconfig, QuotesNoCredentialWhicheverByteIsDamaged) {
  int refusals = 0;
  for (std::size_t at = 0; at < saved_by_kubectl.size(); ++at) {
    for (const char* damage : {"", "\"", "'", "[", "{", "|", ">", "\n", " ", "&", "*", "!", "#"}) {
      try {
        parse_kubeconfig(std::string(saved_by_kubectl).replace(at, 1, damage));
      } catch (const ConfigError& error) {
        ++refusals;
        ASSERT_THAT(error.what(), Not(HasSubstr("hunter2")));
      }
    }
  }
  EXPECT_GT(refusals, 0);
}

}  // namespace
}  // namespace skeg::test
