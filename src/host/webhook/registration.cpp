#include "host/webhook/registration.hpp"

#include <algorithm>
#include <exception>
#include <utility>

#include <skeg/client/log.hpp>
#include <skeg/model/codec.hpp>
#include <skeg/model/json_fields.hpp>

#include "model/json/patch.hpp"
#include "support/text/base64.hpp"
#include "support/text/json.hpp"

namespace skeg::detail {
namespace {

Resource configuration_resource(bool mutating) {
  return {.group = "admissionregistration.k8s.io",
          .version = "v1",
          .kind = mutating ? "MutatingWebhookConfiguration" : "ValidatingWebhookConfiguration",
          .plural = mutating ? "mutatingwebhookconfigurations" : "validatingwebhookconfigurations",
          .namespaced = false};
}

/// Each `clientConfig` in the fields of a configuration or a CRD.
std::vector<Json*> client_configs_in(Json& fields) {
  std::vector<Json*> configs;
  if (const Json::json_pointer path("/spec/conversion/webhook/clientConfig"); fields.contains(path)) {
    configs.push_back(&fields[path]);
  }
  if (fields.contains("webhooks")) {
    for (Json& webhook : fields["webhooks"]) configs.push_back(&webhook["clientConfig"]);
  }
  return configs;
}

std::string bundle_in(const Json& client_config) {
  return base64_decode(text_at(client_config, "caBundle")).value_or("");
}

Json configuration_of_kind(const OperatorSpec& spec, const WebhookSite& site, const std::string& kind) {
  std::vector<Json> all = webhook_configurations(spec, site);
  return std::move(*std::ranges::find(all, kind, [](const Json& one) { return text_at(one, "kind"); }));
}

}  // namespace

Registration::Registration(const OperatorSpec& spec, WebhookSite site) : spec_(spec), site_(std::move(site)) {
  for (const bool mutating : {true, false}) {
    if (std::ranges::count(spec.admissions, mutating, &AdmissionSpec::mutates) == 0) {
      unused_kinds_.push_back(configuration_resource(mutating));
    } else {
      holders_.push_back(
          {.resource = configuration_resource(mutating), .name = webhook_configuration_name(spec, site_)});
    }
  }
  for (std::string& name : converted_crd_names(spec)) {
    holders_.push_back({.resource = crd_resource, .name = std::move(name)});
  }
}

void Registration::read(const Client& client) {
  for (Holder& holder : holders_) holder.live = client.of(holder.resource).get(holder.name);
}

void Registration::publish(const Client& client, const std::string& bundle) {
  WebhookSite site = site_;
  site.ca_bundle = bundle;
  // One that cannot be written must not leave the others with an old bundle.
  std::exception_ptr failure;
  for (Holder& holder : holders_) {
    try {
      publish_to(holder, client.of(holder.resource), site);
    } catch (const ApiError&) {
      if (!failure) failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
}

void Registration::publish_to(Holder& holder, const Client& client, const WebhookSite& site) const {
  const bool is_crd = holder.resource == crd_resource;
  if (!holder.live) {
    if (is_crd || site.url.empty()) return;
    client.create(decode<Object>(configuration_of_kind(spec_, site, holder.resource.kind)));
    holder.registered = true;
    Log().info("registered {} {} at {}", holder.resource.kind, holder.name, site.url);
    return;
  }

  Json fields = holder.live->fields;
  const std::vector<Json*> configs = client_configs_in(fields);
  // Another URL is that of a process that started later, so the two do not fight.
  const bool has_url = std::ranges::any_of(configs, [](const Json* config) { return config->contains("url"); });
  const bool registers = !site.url.empty() && (!holder.registered || !has_url);
  if (registers) {
    WebhookSite wanted = site;
    if (wanted.ca_bundle.empty() && !configs.empty()) wanted.ca_bundle = bundle_in(*configs.front());
    if (is_crd) {
      fields["spec"]["conversion"] = conversion_stanza(spec_, wanted);
    } else {
      fields["webhooks"] = configuration_of_kind(spec_, wanted, holder.resource.kind).at("webhooks");
    }
  } else {
    for (Json* config : configs) {
      // A bundle with more in it is left alone, so as not to fight an injector that adds its own.
      if (!points_here(*config) || bundle_in(*config).find(site.ca_bundle) != std::string::npos) continue;
      (*config)["caBundle"] = base64_encode(site.ca_bundle);
    }
  }

  if (Json patch = merge_diff(holder.live->fields, fields); !patch.empty()) {
    patch["metadata"]["resourceVersion"] = holder.live->metadata.resourceVersion;
    client.patch(holder.name, Patch::merge(std::move(patch)));
    if (registers) {
      Log().info("registered {} {} at {}", holder.resource.kind, holder.name, site.url);
    } else {
      Log().info("set the caBundle of {} {}", holder.resource.kind, holder.name);
    }
  }
  holder.registered = true;
}

void Registration::remove_leftovers(const Client& client) const {
  if (site_.url.empty()) return;
  const std::string name = webhook_configuration_name(spec_, site_);
  for (const Resource& resource : unused_kinds_) {
    try {
      std::optional<Object> live = client.of(resource).get(name);
      if (!live) continue;
      const std::vector<Json*> configs = client_configs_in(live->fields);
      if (configs.empty() || !std::ranges::all_of(configs, [&](const Json* one) { return points_here(*one); }))
        continue;
      client.of(resource).remove(name, {.uid = live->metadata.uid});
      Log().info("removed {} {}, as the operator no longer has such webhooks", resource.kind, name);
    } catch (const ApiError& error) {
      // Without rights on the kind, no earlier run can have registered one.
      if (error.code() != 403) throw;
    }
  }
}

bool Registration::points_here(const Json& client_config) const {
  if (!site_.url.empty()) return text_at(client_config, "url").starts_with(site_.url + "/");
  const Json& service = member(client_config, "service");
  return text_at(service, "name") == webhook_service_name(spec_) && text_at(service, "namespace") == site_.namespace_;
}

}  // namespace skeg::detail
