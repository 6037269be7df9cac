#include "client/auth/exec_plugin.hpp"

#include <cerrno>
#include <utility>
#include <vector>

#include <unistd.h>

#include <skeg/model/detail/format.hpp>
#include <skeg/model/time.hpp>
#include <skeg/model/yaml.hpp>

#include "support/log_output.hpp"
#include "support/system/subprocess.hpp"
#include "support/text/base64.hpp"
#include "support/text/config_file.hpp"
#include "support/text/config_node.hpp"
#include "support/text/json.hpp"
#include "support/text/text.hpp"

namespace skeg::detail {
namespace {

/// Arguments and variables may hold secrets, so errors name the command alone.
std::string name_of(const ExecPlugin& plugin) { return "exec plugin " + json_quoted(plugin.command); }

bool may_use_terminal(const ExecPlugin& plugin) {
  if (plugin.interactive == ExecPlugin::Interactive::never) return false;
  if (isatty(STDIN_FILENO) == 1) return true;
  if (plugin.interactive == ExecPlugin::Interactive::if_available) return false;
  throw ConfigError(name_of(plugin) + " has interactiveMode Always, but standard input is not a terminal");
}

Json cluster_info(const Config& config, const std::string& ca) {
  Json cluster = {{"server", config.server}, {"config", config.exec->cluster_config}};
  if (!config.tls.server_name.empty()) cluster["tls-server-name"] = config.tls.server_name;
  if (config.tls.insecure_skip_verify) cluster["insecure-skip-tls-verify"] = true;
  if (!ca.empty()) cluster["certificate-authority-data"] = base64_encode(ca);
  if (!config.proxy_url.empty()) cluster["proxy-url"] = config.proxy_url;
  if (config.disable_compression) cluster["disable-compression"] = true;
  return cluster;
}

Command command_for(const Config& config, const std::string& ca) {
  const ExecPlugin& plugin = *config.exec;
  const bool interactive = may_use_terminal(plugin);
  Json info = {{"apiVersion", plugin.api_version}, {"kind", "ExecCredential"}};
  info["spec"]["interactive"] = interactive;
  if (plugin.provide_cluster_info) info["spec"]["cluster"] = cluster_info(config, ca);

  // Its standard error is ours, as under kubectl: that is where it asks people to sign in, or says what is wrong.
  // With nobody at a terminal it goes the log's way, so that a stuck or missing reader cannot cost us the credentials.
  Command command{.argv = {plugin.command},
                  .env = {plugin.env.begin(), plugin.env.end()},
                  .inherit_input = interactive,
                  .inherit_errors = interactive,
                  .on_errors = print_text,
                  .max_output = max_exec_output_bytes,
                  .kill_on_overflow = true};
  command.argv.insert(command.argv.end(), plugin.args.begin(), plugin.args.end());
  command.env["KUBERNETES_EXEC_INFO"] = json_text(info);
  return command;
}

std::string output_of(const ExecPlugin& plugin, Command command, const std::stop_token& stop) {
  try {
    const Subprocess process{std::move(command)};
    const auto code = process.wait(now() + plugin.timeout.value(), stop);
    if (process.overflowed()) {
      throw ConfigError(detail::format("{} printed more than {} MiB", name_of(plugin), max_exec_output_bytes >> 20));
    }
    if (!code) {
      throw ConfigError(detail::format("{} did not finish within {:g} s", name_of(plugin),
                                       std::chrono::duration<double>{plugin.timeout.value()}.count()));
    }
    // Without the code, the output has to tell.
    if (*code != 0 && *code != lost_exit_code) {
      throw ConfigError(
          detail::format("{} failed with exit code {}; see what it wrote to standard error", name_of(plugin), *code));
    }
    return process.output();
  } catch (const SpawnError& error) {
    if (error.error_number() != ENOENT) throw ConfigError(detail::format("exec plugin: {}", error.what()));
    const auto hint = one_line(plugin.install_hint);
    throw ConfigError(detail::format("{} was not found; {}", name_of(plugin),
                                     hint.empty() ? "install it, or correct the command in the kubeconfig" : hint));
  }
}

}  // namespace

ExecCredential parse_exec_credential(std::string_view output, const ExecPlugin& plugin) {
  const auto source = "the output of " + name_of(plugin);
  std::vector<Json> documents;
  try {
    documents = parse_yaml(output, source);
  } catch (const ParseError& error) {
    throw ConfigError(error.what());
  }
  if (documents.empty()) throw ConfigError(name_of(plugin) + " printed nothing");

  const ConfigNode root{documents.front(), source};
  if (root["kind"].text() != "ExecCredential") root["kind"].fail("must be ExecCredential");
  if (root["apiVersion"].text() != plugin.api_version) {
    root["apiVersion"].fail(detail::format("must be {}, as configured", plugin.api_version));
  }

  const auto status = root["status"];
  ExecCredential credential{.token = status["token"].text()};
  const PemInput certificate{status["clientCertificateData"].text(), "status.clientCertificateData in " + source};
  const PemInput key{status["clientKeyData"].text(), "status.clientKeyData in " + source};
  if (!certificate.text.empty() || !key.text.empty()) {
    credential.pair = read_client_pair(certificate, key);
  } else if (credential.token.empty()) {
    status.fail("has neither a token nor a client certificate");
  }
  if (!credential.token.empty()) credential.token = read_token(credential.token, "status.token in " + source);

  if (const auto expiry = status["expirationTimestamp"]; expiry.present()) {
    try {
      credential.expiry = MicroTime::parse(expiry.text()).point();
    } catch (const ParseError&) {
      expiry.fail("must be an RFC 3339 time");
    }
  }
  return credential;
}

ExecCredential run_exec_plugin(const Config& config, const std::string& ca, const std::stop_token& stop) {
  return parse_exec_credential(output_of(*config.exec, command_for(config, ca), stop), *config.exec);
}

}  // namespace skeg::detail
