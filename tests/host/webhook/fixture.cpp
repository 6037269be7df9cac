#include "fixture.hpp"

#include <stdexcept>

#include "client/requests/secret_text.hpp"
#include "host/crds.hpp"
#include "host/webhook/certificate_secret.hpp"
#include "support/text/base64.hpp"
#include "testing/http_caller.hpp"

namespace skeg::test {
namespace {

using namespace detail;

const std::string crd_name = "ropes.webhooks.example";

std::string decoded(const Json& text) { return base64_decode(text.get<std::string>()).value(); }

}  // namespace

OperatorSpec rope_spec(std::string name) {
  OperatorSpec spec{.name = std::move(name), .installed = {&kind_info<Rope>()}};
  spec.conversions.push_back(
      conversion_spec<RopeV1, Rope>([](const RopeV1& from, Rope& to) { to.spec.centimetres = from.spec.metres * 100; },
                                    [](const Rope& from, RopeV1& to) {
                                      if (from.spec.centimetres < 0) throw std::runtime_error("no negative ropes");
                                      to.spec.metres = from.spec.centimetres / 100;
                                      if (!from.spec.colour.empty())
                                        to.metadata.annotations["colour"] = from.spec.colour;
                                      to.metadata.finalizers.clear();
                                    }));
  spec.conversions.push_back(conversion_spec<RopeV3, Rope>(
      [](const RopeV3& from, Rope& to) { to = {.spec = {.centimetres = from.spec.millimetres / 10}}; },
      [](const Rope& from, RopeV3& to) { to = {.spec = {.millimetres = from.spec.centimetres * 10}}; }));
  return spec;
}

testing::Cluster& cluster() {
  static testing::Cluster shared({.controller_manager = false});
  return shared;
}

bool is_served_under(std::uint16_t port, const std::string& authority) {
  try {
    return HttpCaller(format("https://127.0.0.1:{}", port), {.ca = authority}).fetch({}).status == 404;
  } catch (const Error&) {
    return false;
  }
}

void WebhookTest::TearDown() {
  replicas.clear();
  validating_configurations().remove("ropes");
  admin.of(admin.resolve("admissionregistration.k8s.io/v1", "MutatingWebhookConfiguration")).remove("ropes");
  const Client crds = admin.of(crd_resource);
  if (!crds.get(crd_name)) return;
  // The server deletes the objects first, and must not wait for a webhook that is gone.
  crds.patch(crd_name, Patch::merge(parse_json(R"({"spec":{"conversion":{"strategy":"None","webhook":null}}})")));
  crds.remove(crd_name);
  crds.wait_for_removal(crd_name);
}

std::string WebhookTest::reserve_address() {
  reserved_ports_.push_back(bind_socket("127.0.0.1:0"));
  return format("127.0.0.1:{}", port_of(reserved_ports_.back()));
}

OperatorOptions WebhookTest::at_url() {
  const std::string address = reserve_address();
  return {.webhook_bind_address = address, .webhook_url = "https://" + address};
}

WebhookServer& WebhookTest::start(OperatorSpec spec, const OperatorOptions& options, WebhookTiming timing,
                                  WebhookObserver observer, const std::optional<Client>& client) {
  replicas.push_back(
      std::make_unique<WebhookServer>(std::move(spec), options, client.value_or(admin), std::move(observer), timing));
  replicas.back()->start({});
  return *replicas.back();
}

WebhookServer& WebhookTest::start_and_await(OperatorSpec spec, const OperatorOptions& options, WebhookTiming timing,
                                            const std::optional<Client>& client) {
  const auto mark = [](const Rope& rope, Admission<Rope>&) {
    return rope.metadata.name == "probe" && rope.metadata.labels.contains("seen") ? denied("probed") : allowed();
  };
  add_validator<Rope>(spec, mark, {.name = "probe"});
  add_mutator<Rope>(spec,
                    [](Rope& rope, Admission<Rope>&) {
                      if (rope.metadata.name == "probe") rope.metadata.labels["seen"] = "yes";
                      return allowed();
                    },
                    {.name = "mark"});
  WebhookServer& server = start(std::move(spec), options, timing, {}, client);
  install_crds(admin, server.crds());
  EXPECT_TRUE(testing::eventually([&] {
    try {
      admin.create(Rope{.metadata = {.name = "probe"}}, {.dry_run = true});
      return false;
    } catch (const ApiError& error) {
      return error.status().message.ends_with("probed");
    }
  }));
  return server;
}

Client WebhookTest::validating_configurations() const {
  return admin.of(admin.resolve("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration"));
}

std::string WebhookTest::admission_bundle() const {
  return decoded(
      validating_configurations().get("ropes").value().fields["webhooks"][0]["clientConfig"].value("caBundle", ""));
}

std::string WebhookTest::conversion_bundle() const {
  Json spec = admin.of(crd_resource).get(crd_name).value().fields["spec"];
  return decoded(spec["conversion"]["webhook"]["clientConfig"].value("caBundle", ""));
}

std::string WebhookTest::secret_value(const std::string& key) const {
  return decoded(admin.of(secret_resource).get("ropes-webhook-certificate").value().fields["data"][key]);
}

}  // namespace skeg::test
