#include "plans/cli/manager.hpp"

#include <skeg/model/json_fields.hpp>
#include <skeg/model/yaml.hpp>

#include "plans/controller/operator.hpp"

namespace skeg::plans::cli {
namespace {

/// Removes a flag from the arguments, and gives its value: "true" if it is a switch, and "" if it is absent.
std::string take_flag(Json& arguments, const std::string& flag, bool is_switch) {
  std::string value;
  for (std::size_t index = 0; index < arguments.size();) {
    const std::string word = arguments[index];
    if (word != flag && !word.starts_with(flag + "=")) {
      ++index;
      continue;
    }
    arguments.erase(index);
    value = word != flag ? word.substr(flag.size() + 1) : is_switch ? "true" : "";
    if (word != flag || is_switch || index == arguments.size()) continue;
    value = arguments[index];
    arguments.erase(index);
  }
  return value;
}

/// The flags that decide roles and policy, as given now or else as in `arguments`, from which they are removed.
std::vector<std::string> take_rights_flags(const InitOptions& options, Json& arguments) {
  std::string account = take_flag(arguments, "--default-service-account", false);
  std::string own_identity = take_flag(arguments, "--use-own-identity", true);
  const std::string secure = take_flag(arguments, "--metrics-secure", true);
  if (options.use_own_identity || !options.default_service_account.empty()) {
    account = options.default_service_account;
    own_identity = options.use_own_identity ? "true" : "";
  }
  // The first release did not have this flag.
  std::vector<std::string> flags{"--metrics-secure=" + (secure.empty() ? "true" : secure)};
  if (!account.empty()) flags.push_back("--default-service-account=" + account);
  if (!own_identity.empty()) flags.push_back("--use-own-identity=" + own_identity);
  return flags;
}

/// Sidecars may come before it.
const Json& manager_container(const Json& pod) {
  const auto unknown = [](const std::string& cause) {
    return Error("the Deployment " + std::string(manager_name) + " " + cause +
                 ", so its settings are unknown; apply the output of `skeg-plans manifests` instead");
  };
  for (const Json& container : pod.at("containers")) {
    if (container.at("name") != "operator") continue;
    if (container.value("command", Json::array()).size() > 1) throw unknown("has arguments in its command");
    return container;
  }
  throw unknown("has no container named operator");
}

/// What to give to `manifests`, so that it writes the objects for a Pod with these arguments.
std::vector<std::string> flags_for_pod(const Json& pod, Json arguments) {
  // It refuses these, which stay in the Pod all the same.
  for (const char* flag : {"--webhook-cert-path", "--webhook-url"}) take_flag(arguments, flag, false);
  if (!take_flag(arguments, "--metrics-cert-path", false).empty()) {
    for (const Json& volume : pod.value("volumes", Json::array())) {
      if (volume.at("name") == "metrics")
        arguments.insert(arguments.end(), {"--metrics-cert-secret", text_at(volume, "secret.secretName")});
    }
  }
  // This is off by default in a Pod, but on in `manifests`. The last mention counts.
  arguments.insert(arguments.begin(), "--leader-elect=false");
  return arguments;
}

}  // namespace

void keep_settings(const Json& pod, InitOptions& options) {
  const Json& container = manager_container(pod);
  if (options.image.empty()) options.image = container.value("image", "");
  if (options.pull_policy.empty()) options.pull_policy = container.value("imagePullPolicy", "");
  const std::string account = pod.value("serviceAccountName", "");
  if (options.service_account.empty() && account != manager_name) options.service_account = account;
}

std::vector<Json> manager_manifests(const InitOptions& options, const std::string& home,
                                    const std::optional<Json>& installed) {
  Json arguments = installed ? manager_container(*installed).value("args", Json::array()) : Json::array();
  for (const std::string& flag : take_rights_flags(options, arguments)) arguments.push_back(flag);
  std::vector<std::string> flags =
      installed ? flags_for_pod(*installed, arguments) : arguments.get<std::vector<std::string>>();
  const std::string image = options.image.empty() ? std::string(manager_name) + ":" SKEG_VERSION : options.image;
  flags.insert(flags.end(), {"--image", image, "--namespace", home});

  std::vector<Json> manifests{Json{{"apiVersion", "v1"}, {"kind", "Namespace"}, {"metadata", {{"name", home}}}}};
  for (Json& manifest : parse_yaml(make_operator().manifests(flags))) {
    const bool grants_rights =
        manifest.at("kind") == "ServiceAccount" || manifest.at("apiVersion") == "rbac.authorization.k8s.io/v1";
    if (grants_rights && !options.service_account.empty()) continue;
    if (manifest.at("kind") == "Deployment") {
      Json& pod = manifest["spec"]["template"]["spec"];
      if (!options.service_account.empty()) pod["serviceAccountName"] = options.service_account;
      if (!options.pull_policy.empty()) pod["containers"][0]["imagePullPolicy"] = options.pull_policy;
      if (installed) pod["containers"][0]["args"] = arguments;
    }
    manifests.push_back(std::move(manifest));
  }
  if (options.crd_only) std::erase_if(manifests, [](const Json& manifest) { return !is_crd(manifest); });
  return manifests;
}

}  // namespace skeg::plans::cli
