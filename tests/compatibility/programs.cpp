#include "programs.hpp"

#include <iostream>

#include "measure/readings.hpp"
#include "samples.hpp"
#include "support/paths.hpp"

namespace compatibility {
namespace {

/// The sum of a metric's series, apart from those of passes that failed.
double total_of(const std::string& metrics, const std::string& name) {
  return skeg::measure::sum_of(
      metrics, name, [](std::string_view line) { return line.find(R"(result="error")") == std::string_view::npos; });
}

/// The stored CRDs have no schema, so this shows that the server has taken up the present one.
bool drops_unknown_fields(const skeg::Object& object) {
  const skeg::Client client = cluster().client();
  const skeg::Patch patch = skeg::Patch::merge({{"unknownToEveryRelease", true}});
  return !client.of(client.resolve(object.apiVersion, object.kind))
              .patch({object.metadata.namespace_, object.metadata.name}, patch,
                     {.dry_run = true, .validation = skeg::Validation::ignore})
              .fields.contains("unknownToEveryRelease");
}

}  // namespace

void restore_crds(const std::string& sample) {
  for (const skeg::Object& crd : restore(sample)) {
    const auto is_served = [&] { return cluster().try_kubectl({"get", crd.metadata.name}).exit_code == 0; };
    ASSERT_TRUE(skeg::testing::eventually(is_served)) << crd.metadata.name;
  }
  // It also forgets that it has seen the samples' UIDs deleted.
  cluster().restart_controller_manager();
}

void expect_kept_by_present_crds(const std::vector<skeg::Object>& objects, const std::string& api_version) {
  int count = 0;
  for (const skeg::Object& object : objects) {
    if (object.apiVersion != api_version) continue;
    ASSERT_TRUE(skeg::testing::eventually([&] { return drops_unknown_fields(object); })) << object.kind;
    const skeg::Json shown = skeg::encode(live(object).value()).flatten();
    const skeg::Json stored = skeg::encode(object).flatten();
    for (const auto& [path, value] : stored.items()) {
      // The wording of a status may change, and the server then notes the write in the metadata.
      if (path.starts_with("/metadata/") || path.ends_with("/message") || path.ends_with("Timestamp")) continue;
      // A Deployment counts its new marks as a generation, so its owner is not ready for a moment.
      if (path.ends_with("/lastTransitionTime")) continue;
      EXPECT_EQ(shown.value(path, skeg::Json()), value) << object.kind << " " << object.metadata.name << path;
    }
    ++count;
  }
  EXPECT_GT(count, 0) << api_version;
}

ShippedOperator::ShippedOperator(const std::string& program, const std::string& namespace_,
                                 std::vector<std::string> flags)
    : relay_(cluster().config()), process_(start(program, namespace_, std::move(flags))) {}

ShippedOperator::~ShippedOperator() {
  if (::testing::Test::HasFailure()) std::cerr << process_.errors();
}

skeg::testing::Process ShippedOperator::start(const std::string& program, const std::string& namespace_,
                                              std::vector<std::string> arguments) const {
  arguments.insert(arguments.begin(),
                   {skeg::test::program_path(program).string(), "--kubeconfig=" + relay_.kubeconfig().string(),
                    "--install-crds", "--watch-namespace=" + namespace_, "--metrics-bind-address=" + metrics_.str(),
                    "--health-probe-bind-address=0", "--debug-bind-address=0"});
  return skeg::testing::Process(std::move(arguments));
}

bool ShippedOperator::settles(int passes) const {
  const skeg::Client server({.server = "http://" + metrics_.str()});
  return skeg::testing::eventually([&] {
    const std::string metrics = server.request({.path = "/metrics"});
    return total_of(metrics, "controller_runtime_reconcile_total") >= passes &&
           total_of(metrics, "controller_runtime_active_workers") == 0 && total_of(metrics, "workqueue_depth") == 0;
  });
}

std::vector<std::string> ShippedOperator::writes() const {
  std::vector<std::string> writes;
  for (const skeg::testing::RelayedRequest& request : relay_.writes()) {
    if (request.namespace_.empty() || request.resource == "events") continue;
    writes.push_back(request.method + " " + request.resource +
                     (request.subresource.empty() ? "" : "/" + request.subresource) + " " + request.name);
  }
  return writes;
}

}  // namespace compatibility
