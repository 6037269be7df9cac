#include "fleet.hpp"

#include <iostream>
#include <utility>

#include <skeg/k8s/rbac/v1.hpp>
#include <skeg/model/crd.hpp>

#include "host/operator_spec.hpp"
#include "testing/manual_operator.hpp"

namespace skeg::test {
namespace {

testing::ClusterOptions bare_control_plane() {
  return {.crds = {crd_of<Crate>()}, .api_server_flags = {"--watch-cache=false"}, .controller_manager = false};
}

std::optional<Config> from_secret(const Crate&, Pass<Crate>& pass, const std::string& name) {
  std::optional<Secret> secret = pass.get<Secret>(name);
  return secret ? std::optional(parse_kubeconfig(secret->data["kubeconfig"].str())) : std::nullopt;
}

}  // namespace

testing::Cluster& hub_cluster() {
  static testing::Cluster instance(bare_control_plane());
  return instance;
}

testing::Cluster& spoke_cluster() {
  static testing::Cluster instance(bare_control_plane());
  return instance;
}

Client spoke_beside(const Client& hub) {
  const Client spoke = spoke_cluster().client().in(hub.default_namespace());
  spoke.create(k8s::core::v1::Namespace{.metadata = {.name = hub.default_namespace()}});
  return spoke;
}

void register_cluster(const Client& hub, const std::string& name, const Config& config) {
  hub.apply(Secret{.metadata = {.name = name, .labels = {{"skeg.example/spoke", ""}}},
                   .stringData = {{"kubeconfig", to_kubeconfig(config)}}});
}

Config confined_account(const Client& spoke, const std::string& name) {
  namespace rbac = k8s::rbac::v1;
  const Config config = spoke_cluster().service_account({spoke.default_namespace(), name});
  spoke.create(rbac::RoleBinding{
      .metadata = {.name = name},
      .roleRef = {.name = "cluster-admin", .apiGroup = "rbac.authorization.k8s.io", .kind = "ClusterRole"},
      .subjects = {{.name = name, .kind = "ServiceAccount", .namespace_ = spoke.default_namespace()}}});
  EXPECT_TRUE(eventually([&] { return !Client(config).get<ConfigMap>("none"); }));
  return config;
}

std::string value_in(const Client& client, const std::string& name) {
  auto found = client.get<ConfigMap>(name);
  return found ? found->data["value"] : "absent";
}

Outcome ship(const Crate& crate, Pass<Crate>& pass) {
  for (const std::string& name : crate.spec.clusters)
    pass.cluster(name).apply(
        ConfigMap{.metadata = {.name = crate.metadata.name}, .data = {{"value", crate.spec.value}}});
  pass.prune();
  return done();
}

Operator shipping_operator(Reconciler<Crate> reconcile) {
  Operator op{"shipper"};
  op.control<Crate>(std::move(reconcile)).clusters(from_secret).reads<Secret>();
  return op;
}

Fleet::Fleet()
    : hub(hub_cluster().client().in(hub_cluster().make_namespace())),
      spoke(spoke_beside(hub)),
      options{.namespaces = {hub.default_namespace()}, .instance = "fleet", .watch = {.backoff = {50ms, 500ms}}} {
  options.limits.quiet = {};  // So that an outage shows in the status at once.
  register_cluster(hub, "eu", spoke_cluster().config());
  set_log_level(LogLevel::debug);
  set_log_sink([this](const LogRecord& record) {
    const std::scoped_lock lock(mutex_);
    log_.append(record.message).append("\n");
  });
}

Fleet::~Fleet() {
  stop();
  set_log_sink({});
  set_log_level(LogLevel::info);
  if (HasFailure()) std::cout << log_.substr(0, 8000);
}

void Fleet::start(Reconciler<Crate> reconcile) {
  stop();
  const Client client = detail::intercepted(hub_cluster().client(), [this](detail::Call& call, const auto& next) {
    if (detail::is_change(call) && call.subresource != "status") {
      const std::scoped_lock lock(mutex_);
      writes_.push_back(detail::describe_in(hub.default_namespace(), call));
    }
    return next(call);
  });
  const Operator op = shipping_operator(std::move(reconcile));
  runtime.emplace(client, detail::OperatorSpec::of(op).controllers, options);
  runtime->sync({});
  runtime->acquire(0, {});
}

void Fleet::create(const std::string& name, std::vector<std::string> clusters) const {
  hub.create(Crate{.metadata = {.name = name}, .spec = {.clusters = std::move(clusters), .value = "1"}});
}

void Fleet::edit(const std::string& name, const Json& spec) const {
  hub.patch<Crate>(name, Patch::merge({{"spec", spec}}));
}

bool Fleet::passes_again(const std::string& name) const {
  edit(name, {{"revision", hub.get<Crate>(name).value().spec.revision + 1}});
  return becomes_ready(name);
}

Condition Fleet::ready_condition(const Key& key) const {
  const Crate crate = hub.get<Crate>(key).value();
  const Condition* ready = crate.status.conditions.find("Ready");
  return ready != nullptr && crate.status.observedGeneration == crate.metadata.generation ? *ready : Condition{};
}

bool Fleet::becomes_ready(const Key& key) const {
  return eventually([&] { return ready_condition(key).status == "True"; });
}

bool Fleet::reports(const Key& key, const std::string& reason, const std::string& text) const {
  Condition ready;
  const bool found = eventually([&] {
    const Crate crate = hub.get<Crate>(key).value();
    if (const Condition* stored = crate.status.conditions.find("Ready")) ready = *stored;
    return ready.reason == reason && ready.message.find(text) != std::string::npos;
  });
  if (!found) ADD_FAILURE() << "it reports " << ready.reason << ": " << ready.message;
  return found;
}

bool Fleet::sees(const Key& key, const std::string& value) const {
  return eventually([&] { return hub.get<Crate>(key).value().status.seen == value; });
}

bool Fleet::goes(const std::string& name) const {
  return eventually([&] { return !hub.get<Crate>(name); });
}

bool Fleet::arrives(const std::string& name, const std::string& value) const {
  return eventually([&] { return value_in(spoke, name) == value; });
}

bool Fleet::has_event(const std::string& reason) const {
  using k8s::core::v1::Event;
  return eventually([&] {
    for (const Event& event : hub.list<Event>()) {
      if (event.reason == reason) return true;
    }
    return false;
  });
}

std::string Fleet::places(const std::string& name) const {
  return hub.get<Crate>(name).value().metadata.annotations["skeg.dev/places.shipper"];
}

std::vector<std::string> Fleet::take_writes() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(writes_, {});
}

std::string Fleet::log() const {
  const std::scoped_lock lock(mutex_);
  return log_;
}

}  // namespace skeg::test
