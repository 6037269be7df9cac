// Sources open, break and close, and each holds up only the passes that need it.

#include <atomic>

#include <skeg/model/crd.hpp>

#include "rig.hpp"

namespace skeg::test {
namespace {

using k8s::core::v1::Service;

struct Extra {
  static constexpr Kind skeg_kind{.group = "optional.skeg.dev", .version = "v1", .kind = "Extra"};
  ObjectMeta metadata{};
  ThingSpec spec{};
};

class Sources : public Rig {
 protected:
  Sources() { options.limits = {.patience = 200ms, .quiet = 500ms, .linger = 600ms}; }

  bool is_open(const std::string& name) const {
    return std::ranges::any_of(runtime->source_health(),
                               [&](const auto& source) { return source.name.starts_with(name); });
  }

  std::size_t count(const testing::RequestFilter& filter) const { return relay.requests(filter).size(); }
};

Outcome read_a_secret_if_asked(const Thing& thing, Pass<Thing>& pass) {
  if (!thing.spec.ref.empty()) pass.get<Secret>(thing.spec.ref);
  return echo(thing, pass);
}

TEST_F(Sources, OneThatFailsHoldsUpOnlyItsReadersWhichSayWhyAndAreWoken) {
  control<Thing>(read_a_secret_if_asked).reads<Secret>().workers(1);
  const auto outage = relay.inject_status(on("secrets"), {.message = "conversion failed"}, Times::always);
  create("reader", {.value = "1", .ref = "s"});
  start();
  create("other", {.value = "1"});
  ASSERT_TRUE(becomes_ready("other"));
  ASSERT_TRUE(reports("reader", "waiting for secrets in " + home + ": "));
  EXPECT_THAT(condition("reader").message, HasSubstr("conversion failed"));
  EXPECT_EQ(condition("reader").reason, "SourceNotReady");
  settle();
  const detail::ObjectStanding standing = runtime->standing("main", {home, "reader"}).value();
  EXPECT_FALSE(standing.queue.retry) << "it waits for the source, and does not poll";
  EXPECT_THAT(standing.dependencies, ElementsAre("the state of the cache of secrets in " + home));

  const auto denial = relay.inject_status(on("secrets"), {.code = 403, .message = "not for you"}, Times::always);
  outage.release();
  ASSERT_TRUE(reports("reader", "not for you"));
  denial.release();
  EXPECT_TRUE(becomes_ready("reader"));
}

TEST_F(Sources, ASlowListFreesTheWorkerAndChangesNoStatus) {
  options.limits.quiet = 1h;
  control<Thing>([](const Thing& thing, Pass<Thing>& pass) {
    if (!thing.spec.ref.empty()) pass.get_metadata<Service>(thing.spec.ref);
    return echo(thing, pass);
  }).workers(1);
  create("reader", {.value = "1", .ref = "s"});
  start();
  ASSERT_TRUE(becomes_ready("reader"));
  stop();

  relay.clear_requests();
  const auto slow = relay.hold_request(on("services"), Times::always);
  start();
  ASSERT_TRUE(slow.wait());
  create("other", {.value = "1"});
  ASSERT_TRUE(becomes_ready("other"));
  const std::size_t before = passes("reader").size();
  slow.release();
  ASSERT_TRUE(has_passes("reader", before + 1));
  settle();
  EXPECT_THAT(writes(), ElementsAre("PATCH things/other/status"));
}

TEST_F(Sources, APassThatGoesOnWithoutOnePrunesNothing) {
  control<Thing>([](const Thing& thing, Pass<Thing>& pass) {
    try {
      pass.get<Secret>("s");
      pass.apply(config_map("a", thing.spec.value));
    } catch (const NotReady&) {
      pass.status().seen = "without";
    }
    pass.prune();
    return done();
  })
      .reads<Secret>()
      .owns<ConfigMap>();
  create("a", {.value = "1"});
  start();
  ASSERT_TRUE(becomes_ready("a"));
  relay.inject_status(on("secrets"), {}, Times::always);
  start();
  ASSERT_TRUE(sees("a", "without"));
  settle();
  EXPECT_EQ(config_value("a"), "1");
}

TEST_F(Sources, OneThatNoPassNeedsClosesAndOpensAgain) {
  control<Thing>([](const Thing& thing, Pass<Thing>& pass) {
    const bool exists = !thing.spec.ref.empty() && pass.get_metadata<Secret>(thing.spec.ref);
    pass.status().seen = exists ? "found" : "nothing";
    return done();
  });
  const auto refer = [&](const std::string& name, const std::string& ref) {
    admin.patch<Thing>(name, Patch::merge({{"spec", {{"ref", ref}}}}));
  };
  create("a", {.ref = "s"});
  start();
  ASSERT_TRUE(sees("a", "nothing") && is_open("secrets"));
  refer("a", "");
  ASSERT_TRUE(eventually([&] { return !is_open("secrets"); }));

  admin.create(Secret{.metadata = {.name = "s"}});
  refer("a", "s");
  ASSERT_TRUE(sees("a", "found"));
  admin.remove<Secret>("s");
  EXPECT_TRUE(sees("a", "nothing"));
}

TEST_F(Sources, AnOptionalKindComesAndGoes) {
  const std::string second = cluster().make_namespace();
  options.namespaces.push_back(second);
  control<Thing>([](const Thing& thing, Pass<Thing>& pass) {
    const std::size_t listed = pass.list<Extra>({.all_namespaces = true}).size() + pass.live().list<Extra>().size();
    const bool found = pass.get<Extra>("absent") || pass.live().get<Extra>("absent");
    if (pass.serves<Extra>()) pass.apply(Extra{.metadata = {.name = thing.metadata.name}});
    pass.status().seen = pass.serves<Extra>() ? "served" : found || listed > 0 ? "ghosts" : "not served";
    pass.prune();
    return done();
  }).owns<Extra>({.optional = true});
  create("a");
  admin.in(second).create(Thing{.metadata = {.name = "b"}});
  start();
  ASSERT_TRUE(sees("a", "not served") && becomes_ready("a"));
  EXPECT_EQ(std::ranges::count(runtime->source_health(), true, &detail::SourceHealth::is_excused), 2);

  const auto asks_in = [&](const std::string& where) {
    return count(
        [&](const RelayedRequest& r) { return r.resource == "extras" && r.namespace_ == where && r.name.empty(); });
  };
  settle();
  relay.clear_requests();
  ASSERT_TRUE(eventually([&] { return asks_in(std::min(home, second)) >= 3; }));
  EXPECT_LE(asks_in(std::max(home, second)), 1U) << "one namespace asks for all";

  for (int round = 0; round < 2; ++round) {
    cluster().kubectl({"apply", "-f", "-"}, crd_of<Extra>().dump());
    ASSERT_TRUE(sees("a", "served"));
    EXPECT_TRUE(eventually([&] { return admin.get<Extra>("a") && admin.get<Extra>({second, "b"}); }));
    cluster().kubectl({"delete", "crd", "extras.optional.skeg.dev"});
    ASSERT_TRUE(sees("a", "not served") && becomes_ready("a"));
  }
}

TEST_F(Sources, WhetherAnUndeclaredKindIsServedIsATrackedRead) {
  control<Thing>([](const Thing&, Pass<Thing>& pass) {
    pass.status().seen = pass.of(resource_of<Extra>()).serves() ? "served" : "not served";
    return done();
  });
  create("a");
  start();
  ASSERT_TRUE(sees("a", "not served"));
  ASSERT_TRUE(eventually([&] { return count(on("extras")) > 4; }));
  EXPECT_EQ(passes("a").size(), 1U) << "the source stays open for the answer";
  cluster().kubectl({"apply", "-f", "-"}, crd_of<Extra>().dump());
  EXPECT_TRUE(sees("a", "served"));
  cluster().kubectl({"delete", "crd", "extras.optional.skeg.dev"});
  EXPECT_TRUE(sees("a", "not served"));
}

TEST_F(Sources, A404IsNotBelievedAtOnceWhileTheKindHasObjects) {
  control<Thing>([](const Thing&, Pass<Thing>& pass) {
    pass.status().seen = pass.get<Secret>("s") ? "found" : "nothing";
    return done();
  }).reads<Secret>({.optional = true});
  admin.create(Secret{.metadata = {.name = "s"}});
  create("a");
  start();
  ASSERT_TRUE(sees("a", "found"));
  const auto behind = relay.inject_status(
      on("secrets"), {.code = 404, .message = "the server could not find the requested resource"}, Times::always);
  relay.cut_watches(on("secrets"));
  ASSERT_TRUE(behind.wait(3));
  behind.release();
  settle();
  EXPECT_EQ(passes("a").size(), 1U);
}

TEST_F(Sources, NothingIsPrunedOnA404ThatMayProveWrong) {
  control<Thing>([](const Thing& thing, Pass<Thing>& pass) {
    pass.status().seen = pass.serves<Secret>() ? "served" : "not served";
    if (pass.serves<Secret>()) pass.apply(config_map("a", thing.spec.value));
    pass.prune();
    return done();
  })
      .reads<Secret>({.optional = true})
      .owns<ConfigMap>();
  create("a", {.value = "1"});
  start();
  ASSERT_TRUE(sees("a", "served"));
  relay.inject_status(on("secrets"), {.code = 404, .message = "the server could not find the requested resource"},
                      Times::always);
  options.limits.doubt = 1h;
  start();
  ASSERT_TRUE(sees("a", "not served"));
  EXPECT_EQ(config_value("a"), "1");
  options.limits.doubt = 300ms;
  start();
  EXPECT_TRUE(eventually([&] { return config_value("a") == "absent"; }));
}

TEST_F(Sources, OnlySoManyOtherClustersAreOpenAtOnce) {
  options.limits.most_clusters = 1;
  control<Thing>([](const Thing& thing, Pass<Thing>& pass) {
    pass.cluster(thing.metadata.name);
    return done();
  }).clusters([](const Thing&, Pass<Thing>&, const std::string&) { return std::optional(cluster().config()); });
  create("first");
  start();
  ASSERT_TRUE(becomes_ready("first"));
  create("second");
  ASSERT_TRUE(reports("second", "has 1 others open"));
  admin.remove<Thing>("first");
  EXPECT_TRUE(becomes_ready("second"));
}

TEST_F(Sources, AfterAnOutageOnlyMetadataIsListed) {
  control<Thing>(read_a_secret_if_asked).reads<Secret>();
  admin.create(Secret{.metadata = {.name = "s"}});
  admin.create(Secret{.metadata = {.name = "t"}});
  create("a", {.ref = "s"});
  start();
  settle();
  const auto secrets = [&] { return runtime->source_health()[1]; };
  const std::uint64_t lists = secrets().lists;
  const auto outage = [&](const std::function<void()>& meanwhile) {
    const auto refusal = relay.inject_status(on("secrets"), {.code = 500}, Times::always);
    relay.cut_watches(on("secrets"));
    ASSERT_TRUE(refusal.wait() && eventually([&] { return secrets().broken; }));
    meanwhile();
    refusal.release();
    ASSERT_TRUE(eventually([&] { return !secrets().broken; }));
  };
  outage([] {});
  outage([&] { admin.patch<Secret>("s", Patch::merge({{"stringData", {{"a", "b"}}}})); });
  ASSERT_TRUE(has_passes("a", 2));
  outage([&] { admin.remove<Secret>("t"); });
  ASSERT_TRUE(eventually([&] { return secrets().objects == 1; }));
  EXPECT_EQ(secrets().lists, lists);
}

}  // namespace
}  // namespace skeg::test
