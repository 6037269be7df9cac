// A broken namespace or kind holds up only the passes that need it.

#include <thread>

#include <skeg/client/election.hpp>
#include <skeg/model/crd.hpp>

#include "fixture.hpp"
#include "support/client_helpers.hpp"

namespace skeg::test {
namespace {

using testing::Times;

struct Passing {
  static constexpr Kind skeg_kind{.group = "test.skeg.dev", .version = "v1", .kind = "Passing"};
  ObjectMeta metadata{};
  CrateSpec spec{};
};

testing::RequestFilter reads_of(std::string resource) {
  return [resource = std::move(resource)](const RelayedRequest& request) {
    return request.resource == resource && request.method == "GET";
  };
}

TEST_F(Isolation, ADeletedNamespaceStopsNoOtherAndIsServedAgainWhenItReturns) {
  const std::string a = cluster().make_namespace("a");
  const std::string b = cluster().make_namespace("b");
  ASSERT_NO_FATAL_FAILURE(start_with_spread_crate(a, b));
  put(a, "spread", {});
  ASSERT_TRUE(is_served(b));

  delete_namespace(b);
  relay.cut_watches();
  ASSERT_TRUE(logs("the watch of crates.test.skeg.dev in " + b + " is broken"));
  ASSERT_TRUE(is_served(a));
  EXPECT_THAT(metrics(), HasSubstr("skeg_watch_up{watch=\"crates.test.skeg.dev in " + b + "\"} 0"));

  running.reset();
  ASSERT_NO_THROW(start());
  ASSERT_TRUE(is_served(a));
  ASSERT_FALSE(admin.get<Crate>({a, "spread"})->metadata.finalizers.empty());
  admin.remove<Crate>({a, "spread"});
  EXPECT_TRUE(goes(a, "spread")) << "a namespace that has gone holds none of its children";

  admin.create(Namespace{.metadata = {.name = b}});
  install({"--watch-namespace=" + a, "--watch-namespace=" + b});
  EXPECT_TRUE(is_served(b));
}

TEST_F(Isolation, ACleanupWaitsForANamespaceThatExistsAndIsForbidden) {
  const std::string a = cluster().make_namespace("a");
  const std::string b = cluster().make_namespace("b");
  ASSERT_NO_FATAL_FAILURE(start_with_spread_crate(a, b));
  running.reset();

  const auto in_b = [b](const RelayedRequest& request) { return request.namespace_ == b && !request.write; };
  const testing::Rule denial = relay.inject_status(in_b, {.code = 403}, Times::always);
  admin.remove<Crate>({a, "spread"});
  ASSERT_NO_THROW(start());
  ASSERT_TRUE(is_served(a));
  ASSERT_TRUE(reports(a, "spread", "waiting for configmaps in " + b + ": "));
  denial.release();
  EXPECT_TRUE(goes(a, "spread"));
  EXPECT_FALSE(admin.get<ConfigMap>({b, "spread"}));
}

TEST_F(WithEveryRight, TheWatchOfAKindThatHasGoneCloses) {
  cluster().kubectl({"apply", "-f", "-"}, crd_of<Passing>().dump());
  cluster().kubectl({"wait", "--for=condition=Established", "crd/passings.test.skeg.dev"});
  std::atomic<int> passes = 0;
  op.control<ConfigMap>([&](const ConfigMap&, Pass<ConfigMap>& pass) {
      ++passes;
      pass.of(pass.client().resolve("test.skeg.dev/v1", "Passing")).get("absent");
      return done();
    })
      .name("reader")
      .with_labels("reads");
  start();
  admin.in(home).create(ConfigMap{.metadata = {.name = "m", .labels = {{"reads", ""}}}});
  ASSERT_TRUE(
      eventually([&] { return metrics().find("passings.test.skeg.dev in " + home + "\"} 1") != std::string::npos; }));

  const int before = passes;
  cluster().kubectl({"delete", "crd", "passings.test.skeg.dev"});
  ASSERT_TRUE(eventually([&] { return metrics().find("passings") == std::string::npos; }));
  ASSERT_TRUE(eventually([&] { return passes > before + 1; })) << "its reader hears of it once it has closed";
  open_relay.clear_requests();
  ASSERT_TRUE(is_served(home));
  EXPECT_TRUE(open_relay.requests(reads_of("passings")).empty());
  EXPECT_THAT(log(), Not(HasSubstr("is broken")));
}

TEST_F(WithEveryRight, AServerThatDoesNotYetKnowAnInstalledKindIsWaitedFor) {
  options.install_crds = true;
  const testing::Rule behind = open_relay.inject_status(
      reads_of("crates"), {.code = 404, .message = "the server could not find the requested resource"}, Times::always);
  const std::jthread catching_up([&] {
    EXPECT_TRUE(behind.wait(2));
    behind.release();
  });
  ASSERT_NO_THROW(start());
  EXPECT_TRUE(is_served(home));
}

TEST_F(WithEveryRight, AMistakeEndsTheStartOnlyIfNoControllerCanWork) {
  op.control<Passing>([](const Passing&, Pass<Passing>&) { return done(); }).name("other");
  ASSERT_NO_THROW(start());
  EXPECT_TRUE(is_served(home));
  EXPECT_TRUE(logs("the watch of passings.test.skeg.dev in " + home + " is broken"));
  running.reset();

  open_relay.inject_status(reads_of("configmaps"), {.code = 403, .message = "not for you"}, Times::always);
  EXPECT_THAT(thrown<ApiError>([&] { start(); }).what(), HasSubstr("not for you"));
}

TEST_F(WithEveryRight, AListThatHangsDoesNotKeepANewLeaderFromItsWork) {
  controller.reads<k8s::core::v1::Secret>();
  options.leader_elect = true;
  options.retry_period = 200ms;
  std::optional<Election> rival(std::in_place, admin.in(home), "op");
  ASSERT_TRUE(rival->wait());
  start();
  open_relay.hold_request(reads_of("secrets"), Times::always);
  rival.reset();
  put(home, "c", {});
  // The request's own deadline is later than this.
  EXPECT_TRUE(eventually([&] { return admin.get<ConfigMap>({home, "c"}).has_value(); }, 20s));
}

}  // namespace
}  // namespace skeg::test
