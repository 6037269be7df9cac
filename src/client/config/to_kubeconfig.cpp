#include <array>

#include <skeg/client/config.hpp>

#include "support/text/base64.hpp"

namespace skeg {
namespace {

namespace fs = std::filesystem;

void set_text(Json& object, const std::string& name, const std::string& text) {
  if (!text.empty()) object[name] = text;
}

void set_pem(Json& object, const std::string& name, const std::string& text, const fs::path& file) {
  set_text(object, name + "-data", detail::base64_encode(text));
  if (text.empty() && !file.empty()) object[name] = fs::absolute(file).string();
}

Json exec_entry(const ExecPlugin& plugin) {
  constexpr std::array modes{"Never", "IfAvailable", "Always"};
  Json entry{{"apiVersion", plugin.api_version},
             {"command", plugin.command},
             {"args", plugin.args},
             {"interactiveMode", modes.at(static_cast<std::size_t>(plugin.interactive))},
             {"provideClusterInfo", plugin.provide_cluster_info}};
  for (const auto& [name, value] : plugin.env) entry["env"].push_back({{"name", name}, {"value", value}});
  set_text(entry, "installHint", plugin.install_hint);
  return entry;
}

}  // namespace

std::string to_kubeconfig(const Config& config) {
  Json cluster{{"server", config.server}};
  set_pem(cluster, "certificate-authority", config.tls.ca, config.tls.ca_file);
  set_text(cluster, "tls-server-name", config.tls.server_name);
  if (config.tls.insecure_skip_verify) cluster["insecure-skip-tls-verify"] = true;
  set_text(cluster, "proxy-url", config.proxy_url);
  if (config.disable_compression) cluster["disable-compression"] = true;
  if (config.exec && !config.exec->cluster_config.is_null()) {
    cluster["extensions"].push_back(
        {{"name", "client.authentication.k8s.io/exec"}, {"extension", config.exec->cluster_config}});
  }

  Json user = Json::object();
  set_pem(user, "client-certificate", config.tls.certificate, config.tls.certificate_file);
  set_pem(user, "client-key", config.tls.key, config.tls.key_file);
  set_text(user, "token", config.token);
  if (!config.token_file.empty()) user["tokenFile"] = fs::absolute(config.token_file).string();
  set_text(user, "username", config.username);
  set_text(user, "password", config.password);
  if (config.exec) user["exec"] = exec_entry(*config.exec);
  set_text(user, "as", config.impersonate.user);
  set_text(user, "as-uid", config.impersonate.uid);
  if (!config.impersonate.groups.empty()) user["as-groups"] = config.impersonate.groups;
  if (!config.impersonate.extra.empty()) user["as-user-extra"] = config.impersonate.extra;

  const auto only = [](const char* field, const Json& value) {
    return Json::array({{{"name", "skeg"}, {field, value}}});
  };
  const Json file{
      {"apiVersion", "v1"},
      {"kind", "Config"},
      {"current-context", "skeg"},
      {"clusters", only("cluster", cluster)},
      {"users", only("user", user)},
      {"contexts", only("context", {{"cluster", "skeg"}, {"user", "skeg"}, {"namespace", config.namespace_}})},
  };
  return file.dump(2) + "\n";
}

}  // namespace skeg
