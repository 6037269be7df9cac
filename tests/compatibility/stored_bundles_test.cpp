// What skeg-bundles stores. The steps are one test, as each restoring of the CRD restarts the controller manager.

#include <gmock/gmock.h>

#include "programs.hpp"
#include "samples.hpp"

namespace compatibility {
namespace {

class StoredBundle : public ::testing::Test {
 protected:
  void SetUp() override {
    ASSERT_NO_FATAL_FAILURE(restore_crds("bundles_crds.yaml"));
    objects = restore("bundles.yaml");
    ASSERT_TRUE(skeg::testing::eventually([] {
      const std::string account = "--as=system:serviceaccount:stored-bundles:deployer";
      return cluster().try_kubectl({"auth", "can-i", "get", "secrets", "-n", "stored-bundles", account}).exit_code == 0;
    }));
  }

  skeg::Client of(const std::string& api_version, const std::string& kind) const {
    return client.of(client.resolve(api_version, kind));
  }

  static bool is_ready(const skeg::Object& bundle) {
    const skeg::Json& status = bundle.fields.at("status");
    return status.at("observedGeneration") == bundle.metadata.generation.value() &&
           std::ranges::any_of(status.at("conditions"), [](const skeg::Json& condition) {
             return condition.at("type") == "Ready" && condition.at("status") == "True";
           });
  }

  /// Sends a JSON patch, and waits until the Bundle is ready with it.
  void edit_bundle(const std::string& operations) const {
    const skeg::Client bundles = of("smith.atlassian.com/v1", "Bundle");
    const skeg::Object edited = bundles.patch("shop", skeg::Patch::json(skeg::parse_json(operations)));
    const auto has_caught_up = [&](const skeg::Object& bundle) {
      return bundle.metadata.generation == edited.metadata.generation && is_ready(bundle);
    };
    bundles.wait_for("shop", has_caught_up, skeg::testing::default_timeout);
  }

  const skeg::Client client = cluster().client().in("stored-bundles");
  std::vector<skeg::Object> objects;
};

TEST_F(StoredBundle, IsOnlyMarkedThenEditedPrunedAndFinalized) {
  const skeg::Client deployments = of("apps/v1", "Deployment");
  const skeg::Client maps = of("v1", "ConfigMap");
  const skeg::Object stored_server = deployments.get("server").value();

  const ShippedOperator running("skeg-bundles", "stored-bundles");
  ASSERT_TRUE(running.settles(1));
  ASSERT_TRUE(skeg::testing::eventually([&] {
    return maps.get("retired").value().metadata.annotations.contains("skeg.dev/owner") &&
           is_ready(of("smith.atlassian.com/v1", "Bundle").get("shop").value());
  }));
  expect_no_repeats(running.writes());
  for (const skeg::Object& object : objects) expect_only_marked(object);
  expect_kept_by_present_crds(objects, "smith.atlassian.com/v1");

  // The Deployment is applied again, with the same hash and the autoscaler's replicas. The only ServiceAccount leaves
  // the list, so only the stored kinds lead to it.
  edit_bundle(R"([{"op": "replace", "path": "/spec/resources/3/spec/object/metadata/labels", "value": {"late": "true"}},
                  {"op": "remove", "path": "/spec/resources/4"}])");
  const skeg::Object server = deployments.get("server").value();
  EXPECT_TRUE(server.metadata.labels.contains("late"));
  EXPECT_FALSE(server.metadata.labels.contains("early"));
  EXPECT_EQ(server.fields.at("spec"), stored_server.fields.at("spec"));
  of("v1", "ServiceAccount").wait_for_removal("visitor", skeg::testing::default_timeout);
  EXPECT_TRUE(maps.get("retired"));

  // Whatever the date, the stored delay had not ended, and this one has.
  maps.modify("retired", [](skeg::Object& map) {
    map.metadata.annotations.at("smith.atlassian.com/deletionTimestamp") = "2000-01-01T00:00:00Z";
    map.metadata.annotations.at("smith.atlassian.com/deletionDelay") = "24h";
  });
  maps.wait_for_removal("retired", skeg::testing::default_timeout);

  const skeg::Client bundles = of("smith.atlassian.com/v1", "Bundle");
  bundles.remove("shop");
  bundles.wait_for_removal("shop", skeg::testing::default_timeout);
  // By the operator, and not by the garbage collector.
  EXPECT_THAT(running.writes(), ::testing::IsSupersetOf({"DELETE deployments server", "DELETE configmaps settings",
                                                         "DELETE secrets login", "DELETE secrets password"}));
  for (const skeg::Object& object : objects) {
    if (object.metadata.ownerReferences.empty()) continue;
    EXPECT_TRUE(skeg::testing::eventually([&] { return !live(object); })) << object.metadata.name;
  }
}

}  // namespace
}  // namespace compatibility
