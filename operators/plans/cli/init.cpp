#include <iostream>

#include <skeg/model/codec.hpp>
#include <skeg/model/yaml.hpp>

#include "plans/cli/output.hpp"
#include "plans/cli/verbs.hpp"
#include "plans/controller/operator.hpp"
#include "support/text/text.hpp"

namespace skeg::plans::cli {
namespace {

constexpr const char* manager_name = "skeg-plans";
constexpr const char* kudo_manager_name = "kudo-controller-manager";
constexpr const char* kudo_webhook_name = "kudo-manager-instance-admission-webhook-config";

const Json::json_pointer manager_pod("/spec/template/spec");

bool is_crd(const Json& manifest) { return manifest.at("kind") == "CustomResourceDefinition"; }

bool has_condition(const Object& object, const char* type) {
  for (const Json& condition : object.fields.value("/status/conditions"_json_pointer, Json::array())) {
    if (condition.value("type", "") == type) return condition.value("status", "") == "True";
  }
  return false;
}

/// Not just the Pods from before an upgrade.
bool is_rolled_out(const Object& deployment) {
  const auto count = [&](const char* place) {
    return deployment.fields.value(Json::json_pointer(place), std::int64_t{0});
  };
  return count("/status/observedGeneration") >= deployment.metadata.generation && count("/spec/replicas") > 0 &&
         count("/status/updatedReplicas") == count("/status/replicas") &&
         count("/status/readyReplicas") >= count("/spec/replicas");
}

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
  std::vector<std::string> flags{"--metrics-secure=" + (secure.empty() ? "true" : secure)};
  if (!account.empty()) flags.push_back("--default-service-account=" + account);
  if (!own_identity.empty()) flags.push_back("--use-own-identity=" + own_identity);
  return flags;
}

/// `arguments`, unless empty, replace the usual ones of the manager, and decide its roles and webhooks.
std::vector<Json> manager_manifests(const InitOptions& options, const std::string& home, Json arguments = {}) {
  const std::string image = options.image.empty() ? std::string(manager_name) + ":" SKEG_VERSION : options.image;
  std::vector<Json> manifests{Json{{"apiVersion", "v1"}, {"kind", "Namespace"}, {"metadata", {{"name", home}}}}};
  const bool keeps_arguments = !arguments.empty();
  for (const std::string& flag : take_rights_flags(options, arguments)) arguments.push_back(flag);
  std::vector<std::string> flags = arguments;
  flags.insert(flags.end(), {"--image", image, "--namespace", home});
  for (Json& manifest : parse_yaml(make_operator().manifests(flags))) {
    const bool grants_rights =
        manifest.at("kind") == "ServiceAccount" || manifest.at("apiVersion") == "rbac.authorization.k8s.io/v1";
    if (grants_rights && !options.service_account.empty()) continue;
    if (manifest.at("kind") == "Deployment") {
      Json& pod = manifest[manager_pod];
      if (!options.service_account.empty()) pod["serviceAccountName"] = options.service_account;
      if (!options.pull_policy.empty()) pod["containers"][0]["imagePullPolicy"] = options.pull_policy;
      if (keeps_arguments) pod["containers"][0]["args"] = arguments;
    }
    manifests.push_back(std::move(manifest));
  }
  if (options.crd_only) std::erase_if(manifests, [](const Json& manifest) { return !is_crd(manifest); });
  return manifests;
}

void print_manifests(const std::vector<Json>& manifests, const std::string& format) {
  if (format == "json") return print_as(format, {{"apiVersion", "v1"}, {"kind", "List"}, {"items", manifests}});
  for (const Json& manifest : manifests) std::cout << "---\n" << to_yaml(manifest);
}

class Installer {
 public:
  Installer(const Client& client, InitOptions options) : client_(client), options_(std::move(options)) {}

  void install() {
    const std::optional<Object> present = options_.crd_only ? std::nullopt : deployments().get(manager_name);
    if (!options_.crd_only) refuse_other_manager(present.has_value());
    if (present && !options_.upgrade) throw Error("skeg-plans is installed already; --upgrade replaces it");
    if (present) keep_settings(present->fields.at(manager_pod));
    const std::optional<std::string> kudo_home = find_kudo();
    if (kudo_home && !options_.upgrade) throw Error("KUDO's own manager is installed; --upgrade replaces it");
    if (kudo_home && !options_.crd_only) prepare_takeover(*kudo_home);
    const std::string& account = options_.service_account;
    if (!account.empty() && !of("v1", "ServiceAccount").get_metadata(account)) {
      throw Error("there is no ServiceAccount " + account + " in namespace " + client_.default_namespace());
    }
    if (options_.image.empty() && !options_.crd_only) {
      warn("no --kudo-image was given, so the nodes must have the image skeg-plans:" SKEG_VERSION " already");
    }

    const std::vector<Json> manifests = manager_manifests(options_, client_.default_namespace(), arguments_);
    for (const Json& manifest : manifests) {
      if (is_crd(manifest)) apply(manifest);
    }
    if (options_.crd_only) return;
    if (kudo_home) remove_kudo(*kudo_home);
    for (const Json& manifest : manifests) {
      if (!is_crd(manifest)) apply(manifest);
    }
    if (options_.wait.wanted) deployments().wait_for(manager_name, is_rolled_out, patience());
  }

  void verify() {
    const std::optional<Object> present = deployments().get(manager_name);
    if (present) keep_settings(present->fields.at(manager_pod));
    std::vector<std::string> faults;
    for (const Json& manifest : manager_manifests(options_, client_.default_namespace(), arguments_)) {
      const auto wanted = decode<Object>(manifest);
      const std::string shown = wanted.kind + " " + wanted.metadata.name;
      const std::optional<Object> live = of(wanted.apiVersion, wanted.kind).get(wanted.metadata.name);
      if (!live) {
        faults.push_back(shown + " is missing");
      } else if (is_crd(manifest) && !has_condition(*live, "Established")) {
        faults.push_back(shown + " is not established");
      } else if (wanted.kind == "Deployment" && !is_rolled_out(*live)) {
        faults.push_back(shown + " is not ready");
      }
    }
    if (find_kudo()) faults.emplace_back("KUDO's own manager is installed");
    if (!faults.empty()) throw Error(detail::joined(faults, "; "));
    say("the installation is complete");
  }

 private:
  Client of(const std::string& api_version, const std::string& kind) const {
    return client_.of(client_.resolve(api_version, kind));
  }
  Client deployments() const { return of("apps/v1", "Deployment"); }
  Client webhooks() const { return of("admissionregistration.k8s.io/v1", "MutatingWebhookConfiguration"); }

  Duration patience() const {
    return options_.wait.seconds == 0 ? Duration(std::chrono::years{10}) : std::chrono::seconds{options_.wait.seconds};
  }

  /// An upgrade that says nothing must not change the image, nor drop what confines the manager or its plans.
  void keep_settings(const Json& pod) {
    arguments_ = pod.value("/containers/0/args"_json_pointer, Json::array());
    if (options_.image.empty()) options_.image = pod.value("/containers/0/image"_json_pointer, "");
    if (options_.pull_policy.empty())
      options_.pull_policy = pod.value("/containers/0/imagePullPolicy"_json_pointer, "");
    const std::string account = pod.value("serviceAccountName", "");
    if (options_.service_account.empty() && account != manager_name) options_.service_account = account;
  }

  void prepare_takeover(const std::string& kudo_home) {
    if (options_.image.empty()) throw UsageError("give --kudo-image, or nothing would run plans once KUDO is gone");
    const std::optional<Object> manager = of("apps/v1", "StatefulSet").in(kudo_home).get(kudo_manager_name);
    if (!manager || !options_.service_account.empty()) return;
    // KUDO's usual account is an administrator. Any other was chosen to confine it.
    const std::string account = manager->fields.at(manager_pod).value("serviceAccountName", "");
    if (account != "kudo-manager") options_.service_account = account;
  }

  std::optional<std::string> home_of_webhook(const std::string& name) const {
    const std::optional<Object> webhook = webhooks().get(name);
    if (!webhook) return std::nullopt;
    return webhook->fields.value("/webhooks/0/clientConfig/service/namespace"_json_pointer,
                                 client_.default_namespace());
  }

  /// Two managers would run the same plans. Only those that each watch their own namespaces can stand side by side.
  void refuse_other_manager(bool is_present) const {
    for (const ObjectMeta& webhook : webhooks().list_metadata()) {
      const bool is_cluster_wide = webhook.name == manager_name;
      const bool is_confined = webhook.name.starts_with(std::string(manager_name) + ".");
      // A new manager would watch every namespace, while one that is present keeps its own.
      const bool would_overlap = is_cluster_wide || (is_confined && !is_present);
      if (!would_overlap) continue;
      const std::string home = home_of_webhook(webhook.name).value_or(client_.default_namespace());
      if (home != client_.default_namespace()) {
        throw Error("skeg-plans is installed already, in namespace " + home + "; give that with -n");
      }
    }
  }

  /// The namespace of KUDO's manager, if any of it is installed.
  std::optional<std::string> find_kudo() const {
    if (std::optional<std::string> home = home_of_webhook(kudo_webhook_name)) return home;
    if (of("apps/v1", "StatefulSet").get_metadata(kudo_manager_name)) return client_.default_namespace();
    return std::nullopt;
  }

  /// Its Pod must be gone before ours starts, or both would run the same plans.
  void remove_kudo(const std::string& home) const {
    const Client managers = of("apps/v1", "StatefulSet").in(home);
    managers.remove(kudo_manager_name, {.propagation = Propagation::foreground});
    managers.wait_for_removal(kudo_manager_name, patience());
    webhooks().remove(kudo_webhook_name);
    report("KUDO's manager and webhook removed");
  }

  void apply(const Json& manifest) const {
    const auto object = decode<Object>(manifest);
    const Client kind = of(object.apiVersion, object.kind);
    kind.apply(object, {.force = true});
    if (is_crd(manifest))
      kind.wait_for(object.metadata.name, [](const Object& crd) { return has_condition(crd, "Established"); });
    report(object.kind + " " + object.metadata.name + " applied");
  }

  void report(const std::string& line) const {
    if (options_.output.empty()) say(line);
  }

  Client client_;
  InitOptions options_;
  Json arguments_;
};

}  // namespace

void init(Session& session, const InitOptions& options) {
  const std::string home = session.options.namespace_.empty() ? "kudo-system" : session.options.namespace_;
  if (options.verify) return Installer(session.connect().in(home), options).verify();
  if (!options.client_only && (options.dry_run || !options.output.empty())) {
    print_manifests(manager_manifests(options, home), options.output);
  }
  if (options.dry_run) return;
  if (!std::filesystem::exists(repositories_file(session.home()))) {
    save_repositories(session.home(), load_repositories(session.home()));
    if (options.output.empty()) say(repositories_file(session.home()).string() + " written");
  }
  if (!options.client_only) Installer(session.connect().in(home), options).install();
}

}  // namespace skeg::plans::cli
