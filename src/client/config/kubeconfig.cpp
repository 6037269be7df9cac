#include "client/config/kubeconfig.hpp"

#include <set>
#include <utility>

#include <skeg/client/log.hpp>
#include <skeg/model/detail/format.hpp>
#include <skeg/model/yaml.hpp>

#include "client/auth/exec_plugin.hpp"
#include "client/config/proxy.hpp"
#include "client/config/server_address.hpp"
#include "support/text/json.hpp"

namespace skeg::detail {
namespace {

namespace fs = std::filesystem;

fs::path path_in(const fs::path& folder, const ConfigNode& node) {
  const fs::path path = node.text();
  return path.empty() || path.is_absolute() ? path : (folder / path).lexically_normal();
}

void read_cluster(const ConfigNode& cluster, const fs::path& folder, Config& config) {
  config.server = cluster["server"].text();
  config.tls.ca = cluster["certificate-authority-data"].data();
  config.tls.ca_file = path_in(folder, cluster["certificate-authority"]);
  config.tls.server_name = cluster["tls-server-name"].text();
  config.tls.insecure_skip_verify = cluster["insecure-skip-tls-verify"].flag();
  config.proxy_url = cluster["proxy-url"].text();
  config.disable_compression = cluster["disable-compression"].flag();
  try {
    config.server = server_address(config).str();
    if (!config.proxy_url.empty()) choose_proxy(config);
  } catch (const ConfigError& error) {
    cluster.fail(detail::format("is unusable: {}", error.what()));
  }
}

Impersonation read_impersonation(const ConfigNode& user) {
  Impersonation as{.user = user["as"].text(), .uid = user["as-uid"].text(), .groups = user["as-groups"].texts()};
  const auto extra = user["as-user-extra"];
  for (const auto& key : extra.keys()) as.extra[key] = extra[key].texts();
  if (as.user.empty() && as != Impersonation{})
    user["as"].fail("must be set beside as-uid, as-groups or as-user-extra");
  return as;
}

ExecPlugin::Interactive read_interactive_mode(const ConfigNode& node, std::string_view api_version) {
  const auto mode = node.text();
  if (mode == "Never") return ExecPlugin::Interactive::never;
  if (mode == "Always") return ExecPlugin::Interactive::always;
  if (mode == "IfAvailable" || (mode.empty() && api_version == exec_v1beta1)) {
    return ExecPlugin::Interactive::if_available;
  }
  node.fail("must be Never, IfAvailable or Always");
}

ExecPlugin read_exec(const ConfigNode& exec, const fs::path& folder, const ConfigNode& cluster) {
  ExecPlugin plugin{.command = exec["command"].text(),
                    .args = exec["args"].texts(),
                    .api_version = exec["apiVersion"].text(),
                    .install_hint = exec["installHint"].text(),
                    .provide_cluster_info = exec["provideClusterInfo"].flag()};
  if (plugin.command.empty()) exec["command"].fail("is not set");
  if (plugin.command.find('/') != std::string::npos) plugin.command = path_in(folder, exec["command"]).string();
  if (plugin.api_version != exec_v1 && plugin.api_version != exec_v1beta1) {
    exec["apiVersion"].fail(detail::format("must be {} or {}; update the tool that wrote this file and run it again",
                                           exec_v1, exec_v1beta1));
  }
  plugin.interactive = read_interactive_mode(exec["interactiveMode"], plugin.api_version);
  for (const auto& variable : exec["env"].items()) {
    const auto name = variable["name"].text();
    if (name.empty()) variable["name"].fail("is not set");
    plugin.env[name] = variable["value"].text();
  }
  for (const auto& extension : cluster["extensions"].items()) {
    if (extension["name"].text() == "client.authentication.k8s.io/exec") {
      plugin.cluster_config = extension["extension"].json();
    }
  }
  return plugin;
}

/// kubectl has dropped every provider but oidc, whose refresh works by rewriting the kubeconfig. We write no
/// kubeconfig, so we can only use the token that kubectl left there.
std::string token_of_auth_provider(const ConfigNode& provider) {
  const auto name = provider["name"].text();
  if (auto token = name == "oidc" ? provider["config"]["id-token"].text() : ""; !token.empty()) {
    Log{}.warning("the id-token of the oidc auth-provider will not be refreshed; the exec plugin kubelogin does that");
    return token;
  }
  const std::string_view successor = name == "gcp"                       ? "the exec plugin gke-gcloud-auth-plugin"
                                     : name == "azure" || name == "oidc" ? "the exec plugin kubelogin"
                                                                         : "an exec plugin";
  provider.fail(detail::format("{} is no longer supported; use {} instead", json_quoted(name), successor));
}

void read_credentials(const ConfigNode& user, const fs::path& folder, const ConfigNode& cluster, Config& config) {
  config.tls.certificate = user["client-certificate-data"].data();
  config.tls.certificate_file = path_in(folder, user["client-certificate"]);
  config.tls.key = user["client-key-data"].data();
  config.tls.key_file = path_in(folder, user["client-key"]);
  config.token = user["token"].text();
  config.token_file = path_in(folder, user["tokenFile"]);
  config.username = user["username"].text();
  config.password = user["password"].text();
  if (user["exec"].present()) config.exec = read_exec(user["exec"], folder, cluster);
  if (const auto provider = user["auth-provider"]; provider.present()) {
    if (config.exec) provider.fail("cannot stand beside exec; remove it");
    config.token = token_of_auth_provider(provider);
  }
}

}  // namespace

void Kubeconfig::add(std::string_view text, const fs::path& path) {
  std::vector<Json> documents;
  try {
    documents = parse_yaml(text, path.string());
  } catch (const ParseError& error) {
    throw ConfigError(detail::format("kubeconfig {}", error.what()));
  }
  source_ += (source_.empty() ? "kubeconfig " : ":") + path.string();
  if (documents.empty()) return;

  const ConfigNode root{documents_.emplace_back(std::move(documents.front())), "kubeconfig " + path.string()};
  if (const auto kind = root["kind"].text(); !kind.empty() && kind != "Config") {
    root["kind"].fail("must be Config; this is some other file");
  }
  const auto folder = fs::absolute(path).parent_path();
  merge(clusters_, root["clusters"], "cluster", folder);
  merge(users_, root["users"], "user", folder);
  merge(contexts_, root["contexts"], "context", folder);
  if (current_context_.empty()) current_context_ = root["current-context"].text();
}

void Kubeconfig::merge(Entries& into, const ConfigNode& list, std::string_view member, const fs::path& folder) {
  std::set<std::string> seen;
  for (const auto& item : list.items()) {
    if (!item.present()) continue;
    const auto name = item["name"].text();
    if (!seen.insert(name).second) item["name"].fail(detail::format("{} is defined twice", json_quoted(name)));
    into.try_emplace(name, Entry{item[member], folder});
  }
}

std::vector<std::string> Kubeconfig::context_names() const {
  std::vector<std::string> names;
  names.reserve(contexts_.size());
  for (const auto& [name, entry] : contexts_) names.push_back(name);
  return names;
}

const Kubeconfig::Entry& Kubeconfig::named_by(const Entry& context, std::string_view member,
                                              const Entries& entries) const {
  const auto node = context.node[member];
  const auto found = entries.find(node.text());
  if (found != entries.end()) return found->second;
  if (node.text().empty()) node.fail("is not set");
  node.fail(detail::format("is {}, but {} defines no such {}", json_quoted(node.text()), source_, member));
}

Config Kubeconfig::resolve(const std::string& context_name) const {
  const auto found = contexts_.find(context_name);
  if (found == contexts_.end()) {
    throw ConfigError(detail::format("{} has no context {}; `kubectl config get-contexts` lists those that it has",
                                     source_, json_quoted(context_name)));
  }
  const Entry& context = found->second;
  const Entry& cluster = named_by(context, "cluster", clusters_);
  Config config{.namespace_ = context.node["namespace"].text()};
  read_cluster(cluster.node, cluster.folder, config);

  // Like kubectl, send no credentials in the clear, and so do not miss them either.
  const bool tls = server_address(config).tls;
  const auto user_name = context.node["user"].text();
  if (!users_.contains(user_name) && (user_name.empty() || !tls)) return config;
  const Entry& user = named_by(context, "user", users_);
  config.impersonate = read_impersonation(user.node);
  if (tls) read_credentials(user.node, user.folder, cluster.node, config);
  return config;
}

}  // namespace skeg::detail
