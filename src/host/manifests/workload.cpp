#include "host/manifests/workload.hpp"

#include <chrono>

#include <skeg/model/detail/format.hpp>

#include "host/webhook/deployment.hpp"

namespace skeg::detail {
namespace {

constexpr int probe_port = 8081;
constexpr int webhook_port = 9443;
constexpr const char* metrics_cert_folder = "/metrics-certificate";  // The chart's template knows it too.
// After the passes have had their time: 5 s for Events, 2 s to unwind, 5 s to free the Leases, 2 s to update the
// protection of the Roles, and a margin.
constexpr std::chrono::seconds time_to_leave{15};
// Time for the API servers to learn that a stopping Pod has left the webhooks' Service.
constexpr std::chrono::seconds time_to_leave_the_service{5};

// The kubelet would replace $(NAME) by a variable's value, and turns $$ into $.
std::string escaped_for_kubelet(const std::string& argument) {
  std::string text;
  for (const char c : argument) text.append(c == '$' ? 2 : 1, c);
  return text;
}

Json namespace_arguments(const OperatorOptions& options) {
  Json arguments = Json::array({"--namespace=" + options.namespace_});
  for (const std::string& watched : options.watch_namespaces) arguments.push_back("--watch-namespace=" + watched);
  return arguments;
}

Json arguments_of(const Workload& workload) {
  const OperatorOptions& options = workload.options;
  Json arguments = namespace_arguments(options);
  if (!options.watch_namespace_selector.empty())
    arguments.push_back("--watch-namespace-selector=" + options.watch_namespace_selector.str());
  if (options.install_crds) arguments.push_back("--install-crds");
  if (is_replicated(options)) {
    arguments.push_back(options.shards > 0 ? format("--shards={}", options.shards) : "--leader-elect");
  }
  arguments.push_back(format("--health-probe-bind-address=:{}", probe_port));
  arguments.push_back(format("--metrics-bind-address=:{}", metrics_port));
  // Said either way, so that an upgrade can tell a choice from a release that had no such flag.
  arguments.push_back(options.metrics_secure ? "--metrics-secure" : "--metrics-secure=false");
  if (workload.serves_webhooks) arguments.push_back(format("--webhook-bind-address=:{}", webhook_port));
  if (!workload.metrics_cert_secret.empty()) arguments.push_back(format("--metrics-cert-path={}", metrics_cert_folder));
  for (const PodFlag& flag : workload.flags) {
    for (const std::string& value : flag.values) {
      if (value.empty()) arguments.push_back(flag.name);
      arguments.push_back(value.empty() ? value : flag.name + "=" + escaped_for_kubelet(value));
    }
  }
  return arguments;
}

Json probe(const std::string& path, int period_seconds) {
  return {{"httpGet", {{"path", path}, {"port", "probes"}}}, {"periodSeconds", period_seconds}, {"timeoutSeconds", 5}};
}

Json container_of(const Workload& workload) {
  const auto port = [](const char* name, int number) { return Json{{"name", name}, {"containerPort", number}}; };
  Json ports = Json::array({port("probes", probe_port), port("metrics", metrics_port)});
  if (workload.serves_webhooks) ports.push_back(port("webhooks", webhook_port));
  // No CPU limit: a throttled replica is late with its renewals.
  const Json resources{{"requests", {{"cpu", "50m"}, {"memory", "64Mi"}}}, {"limits", {{"memory", "512Mi"}}}};
  return {{"name", "operator"},
          {"image", workload.image},
          {"args", arguments_of(workload)},
          {"ports", std::move(ports)},
          {"livenessProbe", probe("/healthz", 20)},
          {"readinessProbe", probe("/readyz", 5)},
          {"resources", resources},
          {"terminationMessagePolicy", "FallbackToLogsOnError"},
          {"volumeMounts", Json::array({{{"name", "tmp"}, {"mountPath", "/tmp"}}})},
          {"securityContext",
           {{"allowPrivilegeEscalation", false},
            {"readOnlyRootFilesystem", true},
            {"capabilities", {{"drop", Json::array({"ALL"})}}}}}};
}

Json pod_of(const Workload& workload) {
  const auto grace = std::chrono::ceil<std::chrono::seconds>(workload.options.shutdown_timeout.value()) + time_to_leave;
  Json pod{{"serviceAccountName", workload.name},
           {"containers", Json::array({container_of(workload)})},
           {"volumes", Json::array({{{"name", "tmp"}, {"emptyDir", Json::object()}}})},
           {"terminationGracePeriodSeconds", grace.count()},
           // The user is the image's, or the cluster's choice: OpenShift refuses a Pod that names one.
           {"securityContext", {{"runAsNonRoot", true}, {"seccompProfile", {{"type", "RuntimeDefault"}}}}}};
  if (workload.serves_webhooks) {
    pod["containers"][0]["lifecycle"]["preStop"]["sleep"]["seconds"] = time_to_leave_the_service.count();
    pod["terminationGracePeriodSeconds"] = (grace + time_to_leave_the_service).count();
  }
  if (!workload.metrics_cert_secret.empty()) {
    pod["volumes"].push_back({{"name", "metrics"}, {"secret", {{"secretName", workload.metrics_cert_secret}}}});
    pod["containers"][0]["volumeMounts"].push_back({{"name", "metrics"}, {"mountPath", metrics_cert_folder}});
  }
  if (is_replicated(workload.options)) {
    pod["topologySpreadConstraints"].push_back({{"maxSkew", 1},
                                                {"topologyKey", "kubernetes.io/hostname"},
                                                {"whenUnsatisfiable", "ScheduleAnyway"},
                                                // Or the Pods that a rollout is about to stop would count.
                                                {"matchLabelKeys", Json::array({"pod-template-hash"})},
                                                {"labelSelector", {{"matchLabels", labels_of(workload.name)}}}});
  }
  return pod;
}

}  // namespace

Workload workload_of(const OperatorSpec& spec, const OperatorOptions& options, const ManifestOptions& wanted) {
  return {.name = spec.name,
          .image = wanted.image,
          .options = options,
          .flags = wanted.flags,
          .has_controllers = !spec.controllers.empty(),
          .serves_webhooks = has_webhooks(spec),
          .metrics_cert_secret = wanted.metrics_cert_secret,
          .metrics_skip_verify = wanted.metrics_skip_verify};
}

Json labelled_object(const std::string& api_version, const std::string& kind, const Key& key,
                     const std::string& operator_name) {
  Json metadata{{"name", key.name}, {"labels", labels_of(operator_name)}};
  if (!key.namespace_.empty()) metadata["namespace"] = key.namespace_;
  return {{"apiVersion", api_version}, {"kind", kind}, {"metadata", std::move(metadata)}};
}

Json deployment_of(const Workload& workload) {
  const bool replicated = is_replicated(workload.options);
  Json deployment =
      labelled_object("apps/v1", "Deployment", {workload.options.namespace_, workload.name}, workload.name);
  deployment["spec"] = {
      {"replicas", replicated ? 2 : 1},
      // With no Lease, only this keeps the old Pod and the new one from working at the same time.
      {"strategy", {{"type", replicated ? "RollingUpdate" : "Recreate"}}},
      {"selector", {{"matchLabels", labels_of(workload.name)}}},
      {"template", {{"metadata", {{"labels", labels_of(workload.name)}}}, {"spec", pod_of(workload)}}}};
  // Such a Pod may be ready before its caches are full, and has two minutes to fill them or exit.
  if (workload.serves_webhooks) deployment["spec"]["minReadySeconds"] = 130;
  return deployment;
}

Json disruption_budget_of(const Workload& workload) {
  Json budget =
      labelled_object("policy/v1", "PodDisruptionBudget", {workload.options.namespace_, workload.name}, workload.name);
  // Neither a single replica nor a broken one may hold up the drain of a Node.
  budget["spec"] = {{"maxUnavailable", 1},
                    {"unhealthyPodEvictionPolicy", "AlwaysAllow"},
                    {"selector", {{"matchLabels", labels_of(workload.name)}}}};
  return budget;
}

Json revoking_job_of(const Workload& workload) {
  Json pod = pod_of(workload);
  pod.erase("topologySpreadConstraints");
  pod["restartPolicy"] = "Never";
  Json& container = pod["containers"][0];
  for (const char* field : {"ports", "livenessProbe", "readinessProbe", "lifecycle"}) container.erase(field);
  container["args"] = namespace_arguments(workload.options);
  container["args"].push_back("revoke-roles");
  Json job =
      labelled_object("batch/v1", "Job", {workload.options.namespace_, workload.name + "-revoke-roles"}, workload.name);
  // Its Pod lacks the operator's label, which the Services select. The deadline is for an image that cannot be pulled.
  job["spec"] = {{"backoffLimit", 2},
                 {"activeDeadlineSeconds", 120},
                 {"ttlSecondsAfterFinished", 3600},
                 {"template", {{"spec", std::move(pod)}}}};
  return job;
}

Json service_of(const Workload& workload, const std::string& name, int port, const std::string& target) {
  Json service = labelled_object("v1", "Service", {workload.options.namespace_, name}, workload.name);
  service["spec"] = {{"selector", labels_of(workload.name)},
                     {"ports", Json::array({{{"name", target}, {"port", port}, {"targetPort", target}}})}};
  return service;
}

}  // namespace skeg::detail
