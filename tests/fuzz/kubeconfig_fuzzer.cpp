#include <cstddef>
#include <cstdint>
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

}  // namespace

// None of these opens a file or a socket, or runs a program.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace skeg::detail;
  skeg::set_log_level(skeg::LogLevel::error);
  std::string text{reinterpret_cast<const char*>(data), size};
  const std::string context = "contexts: [{name: x, context: {cluster: c, user: u}}]\n";

  accept_or_refuse([&] { resolve_every_context(text); });
  accept_or_refuse([&] { resolve_every_context(context + "clusters: [{name: c, cluster: {" + text + "}}]"); });
  accept_or_refuse([&] {
    resolve_every_context(context + "clusters: [{name: c, cluster: {server: 'https://c'}}]\n" +
                          "users: [{name: u, user: {" + text + "}}]");
  });
  accept_or_refuse(
      [&] { parse_exec_credential("{kind: ExecCredential, apiVersion: v, " + text + "}", {.api_version = "v"}); });
  for (const char* server : {"https://api.example", "https://192.0.2.1", "https://[2001:db8::1]"}) {
    accept_or_refuse([&] { choose_proxy({.server = server}, [&](const char*) { return text; }); });
  }
  return 0;
}
