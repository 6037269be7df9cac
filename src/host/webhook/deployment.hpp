#pragma once

// What a cluster needs in order to call an operator's webhooks. No I/O. Each function throws `UsageError` for
// declarations that cannot work.

#include <string>
#include <vector>

#include "host/operator_spec.hpp"

namespace skeg::detail {

/// The port of the Service, which must lead to the webhook listener of each Pod.
inline constexpr int webhook_service_port = 443;

inline const Resource crd_resource{.group = "apiextensions.k8s.io",
                                   .version = "v1",
                                   .kind = "CustomResourceDefinition",
                                   .plural = "customresourcedefinitions",
                                   .namespaced = false};

/// Where the webhooks run.
struct WebhookSite {
  std::string namespace_{};                     ///< The operator's own.
  std::vector<std::string> watch_namespaces{};  ///< Empty means all. Admission is limited to these.
  Selector watch_selector{};                    ///< Or to the namespaces with these labels.
  std::string url{};                            ///< "https://HOST:PORT", in place of the Service.
  std::string ca_bundle{};                      ///< PEM. Manifests have none, as the operator fills it in.
};

/// Whether there is any mutating, validating or conversion webhook.
bool has_webhooks(const OperatorSpec& spec);

/// "<operator name>-webhook".
std::string webhook_service_name(const OperatorSpec& spec);

/// The Secret in which the replicas share their certificate. The operator creates it.
std::string webhook_secret_name(const OperatorSpec& spec);

/// The name of both configurations. One that is limited to some namespaces also has the operator's own in it, as a
/// cluster may hold several such installations.
std::string webhook_configuration_name(const OperatorSpec& spec, const WebhookSite& site);

/// How the API server reaches `path`: the `clientConfig` of a webhook or a conversion.
Json webhook_client_config(const OperatorSpec& spec, const WebhookSite& site, const std::string& path);

/// The `spec.conversion` of a CRD with several versions.
Json conversion_stanza(const OperatorSpec& spec, const WebhookSite& site);

/// The names of the CRDs that have one.
std::vector<std::string> converted_crd_names(const OperatorSpec& spec);

/// A MutatingWebhookConfiguration and a ValidatingWebhookConfiguration, each only if it has a webhook.
std::vector<Json> webhook_configurations(const OperatorSpec& spec, const WebhookSite& site);

/// Every CRD of the operator, the versions of a kind merged into one with its conversion stanza.
std::vector<Json> deployed_crds(const OperatorSpec& spec, const WebhookSite& site);

/// The CRDs with only their stored versions, for an operator that serves no conversion.
std::vector<Json> stored_version_crds(const OperatorSpec& spec);

/// The least rights that the upkeep of certificates needs. Those that are not `cluster_wide` belong in a Role of the
/// operator's own namespace, whichever namespaces it watches. Empty without webhooks.
std::vector<Permission> webhook_permissions(const OperatorSpec& spec, const WebhookSite& site);

}  // namespace skeg::detail
