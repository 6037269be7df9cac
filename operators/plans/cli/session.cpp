#include "plans/cli/session.hpp"

#include <cstdlib>
#include <iostream>

#include "plans/api/names.hpp"
#include "plans/cli/output.hpp"

namespace skeg::plans::cli {

std::chrono::milliseconds parse_duration(const std::string& text, const std::string& flag) {
  const bool has_no_unit = text.find_first_not_of("0123456789") == std::string::npos;
  try {
    const Duration duration = Duration::parse(has_no_unit ? "0" + text + "s" : text);
    return std::chrono::duration_cast<std::chrono::milliseconds>(duration.value());
  } catch (const ParseError&) {
    throw UsageError(flag + " takes a duration such as 30s, 5m or 1h30m");
  }
}

Client Session::connect(std::function<void(std::string_view)> on_warning) const {
  if (!on_warning) on_warning = [](std::string_view text) { warn(std::string(text)); };
  ClientOptions settings{.field_manager = "kubectl-kudo", .on_warning = std::move(on_warning)};
  const std::chrono::milliseconds timeout = parse_duration(options.request_timeout, "--request-timeout");
  if (timeout.count() > 0) settings.timeout = timeout;
  if (options.verbosity > 0) {
    settings.on_attempt = [](const Attempt& attempt) {
      std::cerr << attempt.method << ' ' << attempt.host << ": " << attempt.code << " after "
                << attempt.duration.value().count() / 1'000'000 << " ms\n";
    };
  }
  Config config = load_config({.kubeconfig = options.kubeconfig, .context = options.context});
  if (!options.namespace_.empty()) config.namespace_ = options.namespace_;
  return Client(std::move(config), std::move(settings));
}

const Client& Session::client() {
  if (client_) return *client_;
  client_ = connect();
  if (!options.validate_install) return *client_;
  for (const char* kind : {"Operator", "OperatorVersion", "Instance"}) {
    try {
      client_->resolve("kudo.dev/v1beta1", kind);
    } catch (const ApiError& error) {
      if (!error.kind_missing()) throw;
      throw Error(std::string("the cluster does not serve the kind ") + kind + "; run `kubectl kudo init`");
    }
  }
  return *client_;
}

std::filesystem::path Session::home() const {
  if (!options.home.empty()) return options.home;
  if (const char* home = std::getenv("KUDO_HOME"); home != nullptr && *home != '\0') return home;
  const char* user = std::getenv("HOME");
  if (user == nullptr || *user == '\0') throw UsageError("give --home, or set KUDO_HOME or HOME");
  return std::filesystem::path(user) / ".kudo";
}

Resolver Session::resolver(const std::string& repository) const {
  return {[this, repository] { return load_repositories(home()).find(repository); }, warn};
}

Instance Session::instance(const std::string& name) {
  std::optional<Instance> found = client().get<Instance>(name);
  if (!found) throw Error("there is no instance " + name + " in namespace " + client().default_namespace());
  return std::move(*found);
}

std::optional<OperatorVersion> Session::version_of(const Instance& instance) {
  if (instance.spec.operatorVersion.name.empty()) return std::nullopt;
  return client().get<OperatorVersion>(referred_key(instance.spec.operatorVersion, instance.metadata.namespace_));
}

}  // namespace skeg::plans::cli
