#include "host/manifests/workload.hpp"

#include <chrono>

#include <skeg/model/detail/format.hpp>

namespace skeg::detail {
namespace {

constexpr int probe_port = 8081;
constexpr int webhook_port = 9443;
constexpr int unprivileged_user = 65532;  // That of distroless images.
// After the passes have had their time: 5 s for Events, 2 s to unwind, 5 s to free the Leases, 2 s to update the
// protection of the Roles, and a margin.
constexpr std::chrono::seconds time_to_leave{15};
// Time for the API servers to learn that a stopping Pod has left the webhooks' Service.
constexpr std::chrono::seconds time_to_leave_the_service{5};

Json labels_of(const std::string& name) { return {{"app.kubernetes.io/name", name}}; }

bool is_replicated(const OperatorOptions& options) { return options.leader_elect || options.shards > 0; }

// The kubelet would replace $(NAME) by a variable's value, and turns $$ into $.
std::string escaped_for_kubelet(const std::string& argument) {
  std::string text;
  for (const char c : argument) text.append(c == '$' ? 2 : 1, c);
  return text;
}

Json arguments_of(const Workload& workload) {
  const OperatorOptions& options = workload.options;
  Json arguments = Json::array({"--namespace=" + options.namespace_});
  for (const std::string& watched : options.watch_namespaces) arguments.push_back("--watch-namespace=" + watched);
  if (!options.watch_namespace_selector.empty())
    arguments.push_back("--watch-namespace-selector=" + options.watch_namespace_selector.str());
  if (options.install_crds) arguments.push_back("--install-crds");
  if (is_replicated(options)) {
    arguments.push_back(options.shards > 0 ? format("--shards={}", options.shards) : "--leader-elect");
  }
  arguments.push_back(format("--health-probe-bind-address=:{}", probe_port));
  arguments.push_back(format("--metrics-bind-address=:{}", metrics_port));
  if (options.metrics_secure) arguments.push_back("--metrics-secure");
  if (workload.serves_webhooks) arguments.push_back(format("--webhook-bind-address=:{}", webhook_port));
  for (const std::string& argument : workload.other_arguments) arguments.push_back(escaped_for_kubelet(argument));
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
           {"securityContext",
            {{"runAsNonRoot", true},
             {"runAsUser", unprivileged_user},
             {"runAsGroup", unprivileged_user},
             {"seccompProfile", {{"type", "RuntimeDefault"}}}}}};
  if (workload.serves_webhooks) {
    pod["containers"][0]["lifecycle"]["preStop"]["sleep"]["seconds"] = time_to_leave_the_service.count();
    pod["terminationGracePeriodSeconds"] = (grace + time_to_leave_the_service).count();
  }
  if (is_replicated(workload.options)) {
    pod["topologySpreadConstraints"].push_back({{"maxSkew", 1},
                                                {"topologyKey", "kubernetes.io/hostname"},
                                                {"whenUnsatisfiable", "ScheduleAnyway"},
                                                {"labelSelector", {{"matchLabels", labels_of(workload.name)}}}});
  }
  return pod;
}

}  // namespace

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

Json service_of(const Workload& workload, const std::string& name, int port, const std::string& target) {
  Json service = labelled_object("v1", "Service", {workload.options.namespace_, name}, workload.name);
  service["spec"] = {{"selector", labels_of(workload.name)},
                     {"ports", Json::array({{{"name", target}, {"port", port}, {"targetPort", target}}})}};
  return service;
}

}  // namespace skeg::detail
