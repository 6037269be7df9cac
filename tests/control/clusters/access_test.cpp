#include <skeg/model/crd.hpp>
#include <skeg/testing/operator.hpp>
#include <skeg/testing/stepper.hpp>

#include "fleet.hpp"
#include "host/crds.hpp"
#include "host/observe/debug/why.hpp"
#include "testing/http_caller.hpp"

namespace skeg::test {
namespace {

using SpokeAccess = Fleet;

struct Forklift {
  static constexpr Kind skeg_kind{.group = "test.skeg.dev", .version = "v1", .kind = "Forklift"};
  ObjectMeta metadata{};
};

TEST_F(SpokeAccess, RemembersReadsAndLists) {
  hub.create(ConfigMap{.metadata = {.name = "source"}, .data = {{"value", "the hub's"}}});
  create("a");
  start([](const Crate&, Pass<Crate>& pass) {
    Access eu = pass.cluster("eu");
    auto source = eu.get<ConfigMap>("source");
    pass.status().seen = (source ? source->data["value"] : "absent") + " " +
                         std::to_string(eu.list<Secret>({.labels = "counted"}).size());
    return done();
  });
  ASSERT_TRUE(sees("a", "absent 0"));
  spoke.create(ConfigMap{.metadata = {.name = "source"}, .data = {{"value", "new"}}});
  ASSERT_TRUE(sees("a", "new 0"));
  spoke.create(Secret{.metadata = {.name = "s", .labels = {{"counted", ""}}}});
  EXPECT_TRUE(sees("a", "new 1"));
  EXPECT_THAT(take_writes(), IsEmpty());
}

TEST_F(SpokeAccess, ContributesFieldsThatOutliveTheContributor) {
  spoke.create(ConfigMap{.metadata = {.name = "shared"}, .data = {{"theirs", "x"}}});
  create("a");
  start([](const Crate& crate, Pass<Crate>& pass) {
    pass.cluster("eu").contribute(ConfigMap{.metadata = {.name = "shared"}, .data = {{"value", crate.spec.value}}});
    return done();
  });
  ASSERT_TRUE(arrives("shared", "1"));
  spoke.patch<ConfigMap>("shared", Patch::merge({{"data", {{"value", "edited"}}}}));
  ASSERT_TRUE(arrives("shared", "1"));
  hub.remove<Crate>("a");
  ASSERT_TRUE(goes("a"));
  EXPECT_THAT(spoke.get<ConfigMap>("shared").value().data,
              ElementsAre(::testing::Pair("theirs", "x"), ::testing::Pair("value", "1")));
}

TEST_F(SpokeAccess, IsWokenWhenAKindComesAndGoes) {
  create("a");
  start([](const Crate&, Pass<Crate>& pass) {
    pass.status().seen = pass.cluster("eu").serves<Forklift>() ? "served" : "unserved";
    return done();
  });
  ASSERT_TRUE(sees("a", "unserved"));
  detail::install_crds(spoke, {crd_of<Forklift>()});
  EXPECT_TRUE(sees("a", "served"));
  spoke_cluster().kubectl({"delete", "crd", "forklifts.test.skeg.dev"});
  EXPECT_TRUE(sees("a", "unserved"));
}

TEST_F(SpokeAccess, RefusesANameThatCouldNotBeNoted) {
  create("a", {"eu:other"});
  start();
  EXPECT_TRUE(reports("a", "ReconcileError", "is not a cluster's name"));
}

TEST_F(SpokeAccess, ShowsInWhyAndTheMetrics) {
  const RunningOperator running = shipping_operator().start({.config = hub_cluster().config(),
                                                             .watch_namespaces = options.namespaces,
                                                             .metrics_bind_address = "127.0.0.1:0",
                                                             .debug_bind_address = "127.0.0.1:0"});
  const auto address_of = [text = log()](const std::string& listener) {
    const std::size_t start = text.find("127.0.0.1:", text.find("serving " + listener));
    return text.substr(start, text.find('\n', start) - start);
  };
  create("a");
  ASSERT_TRUE(becomes_ready("a"));

  const std::string home = hub.default_namespace();
  std::string why;
  EXPECT_TRUE(eventually([&] {
    why = detail::ask_why(address_of("diagnostics"), "crate/a", home);
    return why.find("apply configmaps " + home + "/a of the cluster eu") != std::string::npos;
  })) << why;
  EXPECT_THAT(why, HasSubstr("the state of the cluster eu"));
  EXPECT_THAT(detail::HttpCaller("http://" + address_of("metrics"), {}).fetch({.target = "/metrics"}).body,
              AllOf(HasSubstr("skeg_watch_up{watch=\"the cluster eu\"} 1"),
                    HasSubstr("skeg_watch_objects{watch=\"configmaps in " + home + " of the cluster eu\"}"),
                    HasSubstr(spoke.server().substr(std::string("https://").size()))));
}

TEST(SpokeStepper, SeesEachChangeAndEachOutageInTheNextStep) {
  testing::Relay relay(spoke_cluster().config());
  testing::Stepper stepper(shipping_operator(), {.cluster = &hub_cluster()});
  const Client spoke = spoke_beside(stepper.client());
  register_cluster(stepper.client(), "eu", relay.config());
  stepper.client().create(Crate{.metadata = {.name = "a"}, .spec = {.clusters = {"eu"}}});
  const std::string apply = "apply configmaps a of the cluster eu";

  EXPECT_THAT(stepper.step<Crate>("a").writes, Contains(apply));
  EXPECT_THAT(stepper.step<Crate>("a").writes, IsEmpty());
  spoke.remove<ConfigMap>("a");
  EXPECT_THAT(stepper.step<Crate>("a").writes, ElementsAre(apply));

  const testing::Rule outage = relay.inject_status([](const auto& request) { return request.path == "/readyz"; },
                                                   {.code = 503}, testing::Times::always);
  EXPECT_EQ(stepper.step<Crate>("a").outcome.value().reason(), "SourceNotReady");
  outage.release();
  EXPECT_TRUE(stepper.step<Crate>("a").is_done());
}

}  // namespace
}  // namespace skeg::test
