// Serves a ConfigMap as a web site: owns a Deployment and a Service, rolls the Pods when the theme changes, and
// prunes the Service when it is no longer wanted.

#include <cstdint>
#include <optional>
#include <string>

#include <skeg/k8s/apps/v1.hpp>
#include <skeg/k8s/core/v1.hpp>
#include <skeg/skeg.hpp>

namespace core = skeg::k8s::core::v1;
using skeg::k8s::apps::v1::Deployment;

struct WebsiteSpec {
  std::string host{};
  std::string theme{};
  int replicas = 1;
  bool expose = true;

  static void describe(skeg::Schema<WebsiteSpec>& schema) {
    schema.field(&WebsiteSpec::host).required().immutable().doc("Public host name.");
    schema.field(&WebsiteSpec::theme).required().doc("Name of the ConfigMap that holds the pages.");
    schema.field(&WebsiteSpec::replicas).min(0).max(50);
    schema.field(&WebsiteSpec::expose).doc("Whether the site has a Service.");
  }
};

struct WebsiteStatus {
  std::int64_t observedGeneration{};
  skeg::Conditions conditions{};
  std::string url{};
};

struct Website {
  static constexpr skeg::Kind skeg_kind{.group = "skeg.example", .version = "v1", .kind = "Website"};
  skeg::ObjectMeta metadata{};
  WebsiteSpec spec{};
  WebsiteStatus status{};
};

// A selector cannot be changed, and a restore from backup gives the site a new UID.
skeg::Labels labels_for(const Website& site, const std::optional<Deployment>& existing) {
  return existing ? existing->spec.selector->matchLabels : skeg::Labels{{"skeg.example/website", site.metadata.uid}};
}

constexpr auto theme_annotation = "skeg.example/theme";

Deployment deployment_for(const Website& site, const skeg::Labels& labels, const std::string& fingerprint) {
  Deployment deployment{.metadata = {.name = site.metadata.name}};
  deployment.spec.replicas = site.spec.replicas;
  deployment.spec.selector = skeg::LabelSelector{.matchLabels = labels};
  deployment.spec.template_ = {
      .metadata = {.annotations = {{theme_annotation, fingerprint}}, .labels = labels},
      .spec = {.containers = {{.name = "web",
                               .image = "nginx:1.27",
                               .volumeMounts = {{.name = "theme", .mountPath = "/usr/share/nginx/html"}}}},
               .volumes = {{.name = "theme", .configMap = {{.name = site.spec.theme}}}}}};
  return deployment;
}

core::Service service_for(const Website& site, const skeg::Labels& labels) {
  return {.metadata = {.name = site.metadata.name}, .spec = {.ports = {{.port = 80}}, .selector = labels}};
}

skeg::Outcome reconcile(const Website& site, skeg::Pass<Website>& pass) {
  const auto theme = pass.get<core::ConfigMap>(site.spec.theme);  // Runs again when it appears, changes or goes.
  if (!theme) return skeg::waiting("ThemeMissing", "no ConfigMap " + site.spec.theme);

  auto existing = pass.get<Deployment>(site.metadata.name);
  const skeg::Labels labels = labels_for(site, existing);
  const std::string stored = existing ? existing->spec.template_.metadata.annotations[theme_annotation] : "";
  const Deployment live = pass.apply(deployment_for(site, labels, pass.fingerprint(theme->data, stored)));
  if (site.spec.expose) pass.apply(service_for(site, labels));
  pass.prune();

  pass.status().url = site.spec.expose ? "https://" + site.spec.host : "";
  return skeg::readiness(live);
}

skeg::Operator make_operator() {
  skeg::Operator op{"website-operator"};
  op.control<Website>(reconcile).owns<Deployment>().owns<core::Service>().reads<core::ConfigMap>().fingerprints();
  return op;
}

int main(int argc, char** argv) { return make_operator().main(argc, argv); }
