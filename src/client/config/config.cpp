#include <algorithm>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include <skeg/client/config.hpp>
#include <skeg/model/detail/format.hpp>

#include "client/config/kubeconfig.hpp"
#include "client/config/server_address.hpp"
#include "support/text/config_file.hpp"
#include "support/text/json.hpp"
#include "support/text/text.hpp"

namespace skeg {
namespace detail {
namespace {

namespace fs = std::filesystem;

/// A file that we may not look at is not absent: reading it gives the better error.
bool is_absent(const fs::path& path) {
  std::error_code ignored;
  return fs::status(path, ignored).type() == fs::file_type::not_found;
}

std::vector<fs::path> default_files(const Environment& environment) {
  std::vector<fs::path> files;
  const auto list = environment("KUBECONFIG");
  for (std::string_view rest = list; !rest.empty();) {
    const auto entry = rest.substr(0, rest.find(':'));
    if (!entry.empty()) files.emplace_back(entry);
    rest.remove_prefix(std::min(entry.size() + 1, rest.size()));
  }
  if (const fs::path home = environment("HOME"); list.empty() && !home.empty()) files.push_back(home / ".kube/config");
  return files;
}

/// The URL that a Pod is given for the API server, or "" outside a cluster.
std::string service_url(const Environment& environment) {
  const auto host = environment("KUBERNETES_SERVICE_HOST");
  const auto port = environment("KUBERNETES_SERVICE_PORT");
  if (host.empty() || port.empty()) return {};
  return "https://" + (host.find(':') != std::string::npos ? "[" + host + "]" : host) + ":" + port;
}

bool has_service_account(const Surroundings& surroundings) {
  return !service_url(surroundings.environment).empty() && !is_absent(surroundings.service_account / "token");
}

std::string default_namespace(const Surroundings& surroundings) {
  if (!has_service_account(surroundings)) return "default";
  auto name = surroundings.environment("POD_NAMESPACE");
  if (const auto file = surroundings.service_account / "namespace"; name.empty() && !is_absent(file)) {
    name = trimmed(read_config_file("namespace file", file));
  }
  return name.empty() ? "default" : name;
}

Config in_cluster_config(const Surroundings& surroundings) {
  Config config{.server = service_url(surroundings.environment),
                .namespace_ = default_namespace(surroundings),
                .token_file = surroundings.service_account / "token"};
  if (const auto ca = surroundings.service_account / "ca.crt"; !is_absent(ca)) config.tls.ca_file = ca;
  return config;
}

ConfigError nothing_found(const std::vector<fs::path>& files, const ConfigSource& source,
                          const Surroundings& surroundings) {
  if (source.context.empty() && !service_url(surroundings.environment).empty()) {
    return ConfigError{
        detail::format("this Pod has no service account token in {}; set automountServiceAccountToken: true",
                       surroundings.service_account.string())};
  }
  std::string places;
  for (const auto& file : files) places += (places.empty() ? " at " : " or ") + file.string();
  return ConfigError{detail::format(
      "no kubeconfig found{}; set KUBECONFIG to your cluster's file, or start a local cluster with `skeg cluster`",
      places)};
}

ConfigError no_current_context(const Kubeconfig& kubeconfig) {
  const auto names = kubeconfig.context_names();
  if (names.empty()) {
    return ConfigError{kubeconfig.source() + " defines no context; set KUBECONFIG to your cluster's file"};
  }
  return ConfigError{detail::format("{} has no current-context; choose one, as in `kubectl config use-context {}`",
                                    kubeconfig.source(), json_quoted(names.front()))};
}

}  // namespace

Config load_config(const ConfigSource& source, const Surroundings& surroundings) {
  const bool named = !source.kubeconfig.empty();
  const auto files = named ? std::vector{source.kubeconfig} : default_files(surroundings.environment);
  Kubeconfig kubeconfig;
  for (const auto& file : files) {
    if (named || !is_absent(file)) kubeconfig.add(read_config_file("kubeconfig", file), file);
  }

  // Whoever names a file or a context does not mean the cluster that the program happens to run in.
  const auto& context = source.context.empty() ? kubeconfig.current_context() : source.context;
  if (context.empty() && !named && has_service_account(surroundings)) return in_cluster_config(surroundings);
  if (kubeconfig.source().empty()) throw nothing_found(files, source, surroundings);
  if (context.empty()) throw no_current_context(kubeconfig);

  auto config = kubeconfig.resolve(context);
  if (config.namespace_.empty()) config.namespace_ = default_namespace(surroundings);
  return config;
}

}  // namespace detail

Config load_config(const ConfigSource& source) { return detail::load_config(source, {}); }

Config parse_kubeconfig(std::string_view text, const KubeconfigOptions& options) {
  detail::Kubeconfig kubeconfig;
  kubeconfig.add(text, "text");
  const std::string& context = options.context.empty() ? kubeconfig.current_context() : options.context;
  if (kubeconfig.context_names().empty()) throw ConfigError(kubeconfig.source() + " is empty, or defines no context");
  if (context.empty()) throw detail::no_current_context(kubeconfig);
  Config config = kubeconfig.resolve(context);
  if (config.namespace_.empty()) config.namespace_ = "default";

  const auto refuse = [&](std::string_view field, std::string_view why) {
    throw ConfigError(detail::format("{}: {} {}", kubeconfig.source(), field, why));
  };
  if (!detail::server_address(config).tls) refuse("server", "must begin with https://");
  if (config.exec && !options.allow_plugins)
    refuse("exec", "would run a program, which is not allowed; give a token or a client certificate");
  for (const auto& [field, file] : {std::pair{"certificate-authority", &config.tls.ca_file},
                                    {"client-certificate", &config.tls.certificate_file},
                                    {"client-key", &config.tls.key_file},
                                    {"tokenFile", &config.token_file}}) {
    if (!file->empty() && !options.allow_files)
      refuse(field, "names a file, which is not allowed; put its content in the kubeconfig");
  }
  return config;
}

}  // namespace skeg
