#include <skeg/k8s/core/v1.hpp>
#include <skeg/skeg.hpp>

#include "kinds.hpp"

namespace api {
namespace {

using namespace std::chrono_literals;
using skeg::k8s::core::v1::ConfigMap;

static_assert(std::is_base_of_v<skeg::Error, skeg::OwnershipError>);
static_assert(skeg::KindOrObject<Thing> && skeg::KindOrObject<skeg::Object> && !skeg::KindOrObject<ThingSpec>);

struct OldThing {
  static constexpr skeg::Kind skeg_kind{.group = "compatibility.skeg.test", .version = "v1beta1", .kind = "Thing"};
  skeg::ObjectMeta metadata{};
};

void use_access(skeg::Access& access) {
  const skeg::Search search{.labels = "a", .namespace_ = "a", .all_namespaces = true};
  const skeg::ChildOptions child{.owner = skeg::Owner::label,
                                 .adopt = true,
                                 .initial = {"/a"},
                                 .reset_initial = true,
                                 .inherit_fields = true,
                                 .reset_status = true,
                                 .replace = skeg::Replace::orphaning,
                                 .recognises = [](const skeg::ObjectMeta&) { return true; }};
  using Maps = std::vector<ConfigMap>;
  is<skeg::Owner, skeg::Owner>(skeg::Owner::reference, skeg::Owner::none);
  is<std::optional<ConfigMap>, Maps>(access.get<ConfigMap>("a"), access.list<ConfigMap>(search));
  is<Maps, Maps>(access.owned<ConfigMap>(), access.lookup<ConfigMap>("a", "b"));
  is<ConfigMap, std::optional<ConfigMap>>(access.apply(ConfigMap{}, child), access.contribute(ConfigMap{}));
  is<ConfigMap>(access.create_once<ConfigMap>("a", [] { return ConfigMap{}; }, child));
  is<std::optional<skeg::Object>, skeg::Client>(access.of(skeg::resource_of<Thing>()).get("a"), access.client());
  using Metadata = std::vector<skeg::ObjectMeta>;
  is<std::optional<skeg::ObjectMeta>>(access.get_metadata<ConfigMap>("a"));
  is<Metadata, Metadata>(access.list_metadata<ConfigMap>(search), access.owned_metadata<ConfigMap>());
  skeg::Access things = access.of(skeg::resource_of<Thing>());
  is<std::optional<skeg::ObjectMeta>>(things.get_metadata("a"));
  is<Metadata, Metadata>(things.list_metadata(), things.owned_metadata());
  is<bool>(access.remove<ConfigMap>("a", {.owner = skeg::Owner::mark}, skeg::Propagation::foreground));
  access.keep<ConfigMap>("a");
  access.prune();
}

void use_pass(skeg::PassBase& pass) {
  skeg::Access account = pass.as("a");
  use_access(account);
  use_access(pass);
  pass.wake_after(1s);
  pass.wake_at(pass.now());
  pass.event("A", "a", skeg::EventOptions{.warning = true, .action = "A", .source = "a", .annotations = {{"a", "b"}}});
  is<skeg::Log, std::stop_token, string>(pass.log(), pass.stop_token(), pass.redacted("a"));
  is<string, string>(pass.fingerprint("a", "b"), pass.fingerprint(Thing{}));
  pass.conceal("a");
  is<std::vector<skeg::Resource>, skeg::Access, bool>(pass.child_kinds(), pass.live(), pass.orphaning());
  pass.annotate("a", "b");
}

skeg::Outcome reconcile(const Thing& thing, skeg::Pass<Thing>& pass) {
  using Kind = skeg::Outcome::Kind;
  use_pass(pass);
  pass.status().replicas = 1;
  is<Kind, Kind, Kind, Kind>(Kind::done, Kind::waiting, Kind::again, Kind::failed);
  for (const skeg::Outcome& outcome : {skeg::done(), skeg::waiting("A", "a"), skeg::again(), skeg::failed("A", "a")}) {
    is<Kind, bool, string, string>(outcome.kind(), outcome.is_done(), outcome.reason(), outcome.message());
    is<std::optional<skeg::Duration>>(outcome.retry_delay());
  }
  return skeg::readiness(thing).retry_after(1s);
}

void use_controller(skeg::Operator& op) {
  const skeg::Reconciler<Thing> reconciler = reconcile;
  skeg::Controller<Thing> controller = op.control<Thing>(reconciler);
  controller.name("a")
      .owns<ConfigMap>(skeg::CacheOptions{.labels = "a", .fields = "a=b", .namespace_ = "a", .on_demand = true})
      .reads<ConfigMap>(skeg::on_demand)
      .contributes<ConfigMap>()
      .watches<ConfigMap>([](const ConfigMap&) { return std::vector<skeg::Key>{"a"}; })
      .index<ConfigMap>("a", [](const ConfigMap&) { return Strings{"a"}; })
      .with_labels("a")
      .with_fields("a=b")
      .when([](const Thing&) { return true; })
      .clean_up_when_deselected()
      .finalize("example.com/a", reconcile)
      .finalize_if_present("example.com/b", reconcile)
      .deletes_as([](const Thing&) { return skeg::Key("a"); })
      .fingerprints()
      .every(1s)
      .workers(1)
      .timeout(1s)
      .own_conditions()
      .on_spec_changes_only()
      .foreign()
      .allow(skeg::Permission{.group = "a", .resource = "as", .verbs = {"get"}, .names = {"a"}, .cluster_wide = true});
  const skeg::Trigger trigger = controller.trigger();
  trigger("a");
}

skeg::Decision admit(const Thing& /*thing*/, skeg::Admission<Thing>& request) {
  const skeg::UserInfo& user = request.user;
  is<string, string, Strings, std::map<string, Strings>>(user.username, user.uid, user.groups, user.extra);
  is<skeg::Operation, const Thing*, bool, string>(request.operation, request.old, request.dry_run, request.subresource);
  is<std::stop_token, bool, string>(request.stop_token, skeg::allowed().is_allowed(), skeg::denied("a").message());
  request.warnings.emplace_back("a");
  return skeg::allowed();
}

void use_webhooks(skeg::Operator& op) {
  is<skeg::FailurePolicy>(skeg::FailurePolicy::fail);
  const skeg::WebhookOptions options{
      .name = "a",
      .path = "/a",
      .operations = {skeg::Operation::create, skeg::Operation::update, skeg::Operation::remove},
      .subresources = {"status"},
      .objects = {{"a", "b"}},
      .namespaces = "a",
      .conditions = {"true"},
      .failure_policy = skeg::FailurePolicy::ignore,
      .timeout = 1s,
      .reinvoke = true};
  const skeg::Converter<OldThing, Thing> to_stored = [](const OldThing&, Thing&) {};
  op.mutate<Thing>(skeg::Mutator<Thing>(admit), options)
      .validate<Thing>(skeg::Validator<Thing>(admit), options)
      .convert<OldThing, Thing>(to_stored, [](const Thing&, OldThing&) {});
}

void use_metrics(const skeg::Metrics& metrics) {
  const skeg::LabelValues series{"a"};
  const skeg::Counter counter = metrics.counter("a", skeg::MetricOptions{.help = "a", .labels = {"a"}});
  counter.add(1, series);
  counter.remove(series);
  const skeg::Gauge gauge = metrics.gauge("b");
  gauge.set(1, series);
  gauge.add(-1, series);
  gauge.remove(series);
  const skeg::Histogram histogram = metrics.histogram("c", {.buckets = {1, 2}});
  histogram.observe(1, series);
  histogram.remove(series);
  is<string>(metrics.text());
}

}  // namespace

void use_operator() {
  string text;
  bool flag = false;
  int count = 0;
  double ratio = 0;
  skeg::Duration span;
  Strings words;
  skeg::Operator op{"a"};
  op.flag("--a", text, "a").flag("--b", flag, "a").flag("--c", count, "a").flag("--d", ratio, "a");
  op.flag("--e", span, "a").flag("--f", words, "a");
  op.install<Thing>().on_start([](const skeg::Client&) {}).ready_when("a", [] { return true; });
#ifdef WITH_TRACING
  op.export_traces();
#endif
  use_controller(op);
  use_webhooks(op);
  use_metrics(op.metrics());

  const char* const argv[] = {"a"};
  is<int, string>(op.main(1, argv), op.manifests({"--image=a"}));
  skeg::RunningOperator running = op.start(skeg::OperatorOptions{.source = {},
                                                                 .config = skeg::Config{},
                                                                 .namespace_ = "a",
                                                                 .watch_namespaces = {"a"},
                                                                 .install_crds = true,
                                                                 .workers = 1,
                                                                 .leader_elect = true,
                                                                 .shards = 1,
                                                                 .lease_duration = 3s,
                                                                 .renew_deadline = 2s,
                                                                 .retry_period = 1s,
                                                                 .metrics_bind_address = "0",
                                                                 .health_probe_bind_address = "0",
                                                                 .debug_bind_address = "0",
                                                                 .webhook_bind_address = "0",
                                                                 .webhook_url = "a",
                                                                 .webhook_cert_path = "a",
                                                                 .shutdown_timeout = 1s});
  is<bool>(running.stop());
}

}  // namespace api
