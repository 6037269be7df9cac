#include <iostream>

#include <skeg/model/codec.hpp>
#include <skeg/model/json_fields.hpp>
#include <skeg/model/yaml.hpp>

#include "plans/cli/manager.hpp"
#include "plans/cli/output.hpp"
#include "plans/cli/verbs.hpp"
#include "support/text/text.hpp"

namespace skeg::plans::cli {
namespace {

constexpr const char* kudo_manager_name = "kudo-controller-manager";
constexpr const char* kudo_webhook_name = "kudo-manager-instance-admission-webhook-config";

const Json& pod_of(const Object& workload) { return workload.fields.at("/spec/template/spec"_json_pointer); }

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

void print_manifests(const std::vector<Json>& manifests, const std::string& format) {
  if (format == "json") return print_as(format, {{"apiVersion", "v1"}, {"kind", "List"}, {"items", manifests}});
  for (const Json& manifest : manifests) std::cout << "---\n" << to_yaml(manifest);
}

void write_repositories_once(Session& session, const InitOptions& options) {
  if (std::filesystem::exists(repositories_file(session.home()))) return;
  save_repositories(session.home(), load_repositories(session.home()));
  if (options.output.empty()) say(repositories_file(session.home()).string() + " written");
}

class Installer {
 public:
  Installer(const Client& client, InitOptions options) : client_(client), options_(std::move(options)) {}

  /// Makes every check, and changes nothing. Gives what `install` is to apply.
  std::vector<Json> prepare() {
    const std::optional<Json> installed = installed_pod();
    if (!options_.crd_only) refuse_other_manager(installed.has_value());
    if (installed && !options_.upgrade) throw Error("skeg-plans is installed already; --upgrade replaces it");
    if (installed) keep_settings(*installed, options_);
    kudo_home_ = find_kudo();
    if (kudo_home_ && !options_.upgrade) throw Error("KUDO's own manager is installed; --upgrade replaces it");
    if (kudo_home_ && !options_.crd_only) prepare_takeover(*kudo_home_);
    std::vector<Json> manifests = manager_manifests(options_, client_.default_namespace(), installed);
    const std::string& account = options_.service_account;
    if (!account.empty() && !of("v1", "ServiceAccount").get_metadata(account)) {
      throw Error("there is no ServiceAccount " + account + " in namespace " + client_.default_namespace());
    }
    if (options_.image.empty() && !options_.crd_only) {
      warn("no --kudo-image was given, so the nodes must have the image skeg-plans:" SKEG_VERSION " already");
    }
    std::erase_if(manifests, [&](const Json& manifest) { return has_lost_its_namespace(decode<Object>(manifest)); });
    return manifests;
  }

  void install(const std::vector<Json>& manifests) const {
    for (const Json& manifest : manifests) {
      if (is_crd(manifest)) apply(manifest);
    }
    if (options_.crd_only) return;
    if (kudo_home_) remove_kudo(*kudo_home_);
    for (const Json& manifest : manifests) {
      if (!is_crd(manifest)) apply(manifest);
    }
    if (options_.wait.wanted) deployments().wait_for(manager_name, is_rolled_out, patience());
  }

  void verify() {
    const std::optional<Json> installed = installed_pod();
    if (installed) keep_settings(*installed, options_);
    std::vector<std::string> faults;
    for (const Json& manifest : manager_manifests(options_, client_.default_namespace(), installed)) {
      const auto wanted = decode<Object>(manifest);
      const std::string shown = wanted.kind + " " + wanted.metadata.name;
      const std::optional<Object> live = find(wanted);
      if (!live) {
        faults.push_back(shown + " is missing" + (is_away(wanted) ? " in " + wanted.metadata.namespace_ : ""));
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

  std::optional<Json> installed_pod() const {
    const std::optional<Object> deployment = options_.crd_only ? std::nullopt : deployments().get(manager_name);
    if (!deployment) return std::nullopt;
    return pod_of(*deployment);
  }

  /// Whether it belongs in a watched namespace other than the manager's own.
  bool is_away(const Object& object) const {
    return !object.metadata.namespace_.empty() && object.metadata.namespace_ != client_.default_namespace();
  }

  std::optional<Object> find(const Object& wanted) const {
    const Client kind = of(wanted.apiVersion, wanted.kind);
    return (is_away(wanted) ? kind.in(wanted.metadata.namespace_) : kind).get(wanted.metadata.name);
  }

  /// Nothing can be created in a deleted namespace, and that must not hold up the upgrade for the others.
  bool has_lost_its_namespace(const Object& object) const {
    if (!is_away(object) || find(object)) return false;
    const std::string& name = object.metadata.namespace_;
    const std::optional<ObjectMeta> watched = of("v1", "Namespace").get_metadata(name);
    if (watched && watched->deletionTimestamp.empty()) return false;
    warn(object.kind + " " + object.metadata.name + " is left out, as the watched namespace " + name + " was deleted");
    return true;
  }

  void prepare_takeover(const std::string& kudo_home) {
    if (options_.image.empty()) throw UsageError("give --kudo-image, or nothing would run plans once KUDO is gone");
    const std::optional<Object> manager = of("apps/v1", "StatefulSet").in(kudo_home).get(kudo_manager_name);
    if (!manager || !options_.service_account.empty()) return;
    // KUDO's usual account is an administrator. Any other was chosen to confine it.
    const std::string account = pod_of(*manager).value("serviceAccountName", "");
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
      if (!is_present && (is_confined || options_.upgrade)) {
        throw Error(
            "the Deployment of skeg-plans is gone, and with it what confined the manager; apply the output of "
            "`skeg-plans manifests`, or delete the MutatingWebhookConfiguration " +
            webhook.name + " to install afresh");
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
    if (text_at(manifest, "spec.strategy.type") == "Recreate") {
      // An apply would leave the server's defaults for a rolling update, which contradict this.
      const Json strategy{{"type", "Recreate"}, {"rollingUpdate", nullptr}};
      kind.patch(object.metadata.name, Patch::merge({{"spec", {{"strategy", strategy}}}}));
    }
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
  std::optional<std::string> kudo_home_;
};

}  // namespace

void init(Session& session, const InitOptions& options) {
  const std::string home = session.options.namespace_.empty() ? "kudo-system" : session.options.namespace_;
  if (options.verify) return Installer(session.connect().in(home), options).verify();
  if (!options.dry_run) write_repositories_once(session, options);
  if (options.client_only) return;
  // Only an upgrade depends on what is in the cluster.
  if (options.dry_run && !options.upgrade) return print_manifests(manager_manifests(options, home), options.output);
  Installer installer(session.connect().in(home), options);
  const std::vector<Json> manifests = installer.prepare();
  if (options.dry_run || !options.output.empty()) print_manifests(manifests, options.output);
  if (!options.dry_run) installer.install(manifests);
}

}  // namespace skeg::plans::cli
