// Sources that are slow, forbidden or wrongly reported as gone.

#include <thread>

#include <skeg/model/crd.hpp>

#include "fixture.hpp"

namespace skeg::test {
namespace {

using testing::Times;

class SlowList : public Isolation, public ::testing::WithParamInterface<int> {
 protected:
  ~SlowList() override { running.reset(); }

  testing::Relay open_relay{cluster().config()};
};

TEST_P(SlowList, DoesNotKeepALeaderFromEverWorking) {
  options.config = open_relay.config();
  options.watch_namespaces = {home};
  options.leader_elect = true;
  options.lease_duration = 2s;
  options.renew_deadline = 1500ms;
  options.retry_period = 200ms;
  const auto is_list = [](const RelayedRequest& request) {
    return request.resource == "crates" && request.method == "GET" && request.name.empty() && !request.watch;
  };
  put(home, "c", {});
  const std::jthread slow([&, rule = open_relay.hold_request(is_list)](const std::stop_token& stop) mutable {
    while (!stop.stop_requested()) {
      if (!rule.wait(1, 100ms)) continue;
      std::this_thread::sleep_for(std::chrono::seconds{GetParam()});
      // The request that is released is the first to meet the next rule.
      const auto is_next = [is_list, seen = 0](const RelayedRequest& request) mutable {
        return is_list(request) && seen++ > 0;
      };
      std::exchange(rule, open_relay.hold_request(is_next)).release();
    }
  });
  start();
  EXPECT_TRUE(eventually([&] { return admin.get<ConfigMap>({home, "c"}).has_value(); }, 30s));
}

INSTANTIATE_TEST_SUITE_P(Seconds, SlowList, ::testing::Values(2, 6));

TEST_F(Isolation, ALabelledNamespaceWithoutTheBindingHoldsUpNoDeletionElsewhere) {
  const std::string role = "op." + home + ".selected";
  const auto label = [&](const std::string& name) {
    admin.patch<Namespace>(name, Patch::merge({{"metadata", {{"labels", {{"operator", home}}}}}}));
  };
  options.watch_namespace_selector = Selector::parse("operator=" + home);
  install({"--watch-namespace-selector=operator=" + home});
  const std::string a = cluster().make_namespace("a");
  const std::string b = cluster().make_namespace("b");
  for (const std::string& name : {a, b}) {
    cluster().kubectl(
        {"create", "rolebinding", role, "--clusterrole=" + role, "--serviceaccount=" + home + ":op", "-n", name});
    ASSERT_TRUE(may_list_crates(name));
    label(name);
  }
  start();
  put(a, "spread", {.copy_to = b});
  ASSERT_TRUE(eventually([&] { return admin.get<ConfigMap>({b, "spread"}).has_value(); }));

  const std::string stranger = cluster().make_namespace("stranger");
  label(stranger);
  ASSERT_TRUE(logs("the watch of configmaps in " + stranger + " is broken"));
  admin.remove<Crate>({a, "spread"});
  EXPECT_TRUE(eventually([&] { return !admin.get<Crate>({a, "spread"}); }, 10s))
      << admin.get<Crate>({a, "spread"})->status.conditions.find("Ready")->message;
}

TEST_F(Isolation, ANamespaceThatReturnsForbiddenNoLongerCountsAsEmpty) {
  const std::string a = cluster().make_namespace("a");
  const std::string b = cluster().make_namespace("b");
  options.watch_namespaces = {a, b};
  install({"--watch-namespace=" + a, "--watch-namespace=" + b});
  ASSERT_TRUE(may_list_crates(a) && may_list_crates(b));
  start();
  put(a, "spread", {.copy_to = b});
  ASSERT_TRUE(eventually([&] { return admin.get<ConfigMap>({b, "spread"}).has_value(); }));
  ConfigMap backup = admin.get<ConfigMap>({b, "spread"}).value();
  running.reset();
  delete_namespace(b);
  start();

  admin.create(Namespace{.metadata = {.name = b}});
  backup.metadata.resourceVersion.clear();
  backup.metadata.uid.clear();
  admin.create(backup);
  relay.clear_requests();
  const auto finds_it = [b](const RelayedRequest& request) { return request.name == b && request.status == 200; };
  ASSERT_TRUE(eventually([&] { return relay.requests(finds_it).size() >= 4; }, 1min));
  admin.remove<Crate>({a, "spread"});
  EXPECT_FALSE(eventually([&] { return !admin.get<Crate>({a, "spread"}); }, 5s))
      << "its child is left: " << admin.get<ConfigMap>({b, "spread"}).has_value();
}

class BehindAProxy : public Isolation {
 protected:
  ~BehindAProxy() override { running.reset(); }

  testing::Relay proxy{cluster().config()};
};

TEST_F(BehindAProxy, PlacesThatAnAuthorWritesCostFewRequests) {
  Operator shipper{"shipper"};
  shipper
      .control<Crate>([](const Crate&, Pass<Crate>& pass) {
        pass.prune();
        return done();
      })
      .clusters(
          [config = proxy.config()](const Crate&, Pass<Crate>&, const std::string&) { return std::optional(config); });
  options.config = cluster().config();
  options.watch_namespaces = {home};
  running = shipper.start(options);
  std::string places;
  for (int i = 0; i < 200; ++i) places += detail::format("eu:n{0}:v1/ConfigMap:u,eu:n:x/Kind{0}:u,", i);
  admin.in(home).create(Crate{.metadata = {.name = "c", .annotations = {{"skeg.dev/places.shipper", places}}}});
  EXPECT_TRUE(eventually([&] { return admin.get<Crate>({home, "c"})->status.conditions.is_true("Ready"); }));
  EXPECT_LT(proxy.requests([](const RelayedRequest& request) { return request.watch; }).size(), 100U);
  EXPECT_LT(proxy.requests([](const RelayedRequest& request) { return request.resource.empty(); }).size(), 100U);
}

struct Parcel {
  static constexpr Kind skeg_kind{.group = "test.skeg.dev", .version = "v1", .kind = "Parcel"};
  ObjectMeta metadata{};
  CrateSpec spec{};
};

TEST_F(BehindAProxy, ABrief404AfterARestartDoesNotEndACleanup) {
  cluster().kubectl({"apply", "-f", "-"}, crd_of<Parcel>().dump());
  cluster().kubectl({"wait", "--for=condition=Established", "crd/parcels.test.skeg.dev"});
  Operator shipper{"shipper"};
  shipper
      .control<Crate>([](const Crate&, Pass<Crate>& pass) {
        if (pass.serves<Parcel>()) pass.apply(Parcel{.metadata = {.name = "p"}}, {.owner = Owner::label});
        return done();
      })
      .owns<Parcel>({.optional = true});
  options.config = proxy.config();
  options.watch_namespaces = {home};
  running = shipper.start(options);
  put(home, "c", {});
  ASSERT_TRUE(eventually([&] { return admin.get<Parcel>({home, "p"}).has_value(); }));
  running.reset();

  admin.remove<Crate>({home, "c"});
  const testing::Rule behind =
      proxy.inject_status([](const RelayedRequest& request) { return request.resource == "parcels"; },
                          {.code = 404, .message = "the server could not find the requested resource"}, Times::always);
  running = shipper.start(options);
  std::this_thread::sleep_for(1s);
  behind.release();
  ASSERT_TRUE(goes(home, "c"));
  EXPECT_TRUE(eventually([&] { return !admin.get<Parcel>({home, "p"}); }, 5s));
}

}  // namespace
}  // namespace skeg::test
