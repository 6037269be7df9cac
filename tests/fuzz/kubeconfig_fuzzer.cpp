#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>

#include <skeg/client/log.hpp>

#include "client/auth/exec_plugin.hpp"
#include "client/config/kubeconfig.hpp"
#include "client/config/proxy.hpp"

namespace {

/// Anything but a `ConfigError` escapes, and counts as a crash.
template <class Action>
void accept_or_refuse(Action action) {
  try {
    action();
  } catch (const skeg::ConfigError&) {  // NOLINT(bugprone-empty-catch)
  }
}

void resolve_every_context(const std::string& text) {
  skeg::detail::Kubeconfig kubeconfig;
  kubeconfig.add(text, "/config");
  for (const auto& name : kubeconfig.context_names()) kubeconfig.resolve(name);
}

/// Whatever a stranger's kubeconfig says, it must not come to run a program, read a file or do without TLS.
void parse_as_a_strangers(const std::string& text) {
  const skeg::Config config = skeg::parse_kubeconfig(text);
  const bool names_file = !config.token_file.empty() || !config.tls.ca_file.empty() ||
                          !config.tls.certificate_file.empty() || !config.tls.key_file.empty();
  if (config.exec || names_file || !config.server.starts_with("https://")) std::abort();
  skeg::to_kubeconfig(config);  // The runtime tells clusters apart by this.
}

}  // namespace

// None of these opens a file or a socket, or runs a program.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace skeg::detail;
  skeg::set_log_level(skeg::LogLevel::error);
  std::string text{reinterpret_cast<const char*>(data), size};
  const std::string context = "current-context: x\ncontexts: [{name: x, context: {cluster: c, user: u}}]\n";

  const std::string as_cluster = context + "users: [{name: u}]\nclusters: [{name: c, cluster: {" + text + "}}]";
  const std::string as_user =
      context + "clusters: [{name: c, cluster: {server: 'https://c'}}]\nusers: [{name: u, user: {" + text + "}}]";
  for (const std::string& kubeconfig : {text, as_cluster, as_user}) {
    accept_or_refuse([&] { resolve_every_context(kubeconfig); });
    accept_or_refuse([&] { parse_as_a_strangers(kubeconfig); });
  }
  accept_or_refuse(
      [&] { parse_exec_credential("{kind: ExecCredential, apiVersion: v, " + text + "}", {.api_version = "v"}); });
  for (const char* server : {"https://api.example", "https://192.0.2.1", "https://[2001:db8::1]"}) {
    accept_or_refuse([&] { choose_proxy({.server = server}, [&](const char*) { return text; }); });
  }
  return 0;
}
