// Promises 3 and 4: no ghosts, and you read your own writes.

#include "rig.hpp"

namespace skeg::test {
namespace {

using Ghosts = Rig;
using OwnWrites = Rig;

class DeletedAsItsWatchRestarts : public Rig, public ::testing::WithParamInterface<bool> {};

TEST_P(DeletedAsItsWatchRestarts, StartsNoPassAndLeavesNoChild) {
  control<Thing>(own_a_config_map).owns<ConfigMap>();
  create("a", {.value = "1"});
  start();
  settle();

  const auto outage = relay.inject_status(on("things"), {.code = 503}, Times::always);
  ASSERT_EQ(GetParam() ? relay.fail_watches(on("things")) : relay.cut_watches(on("things")), 1U);
  ASSERT_TRUE(outage.wait());
  relay.clear_requests();
  admin.remove<Thing>("a");
  ASSERT_TRUE(eventually([&] { return config_value("a") == "absent"; })) << "the collector deletes the child";
  ASSERT_TRUE(eventually([&] { return runtime->standing("main", {home, "a"})->queue.queued; }));

  // A resumed watch is open for a while before it replays the deletion.
  const auto lag = relay.pause_watches(on("things"));
  outage.release();
  ASSERT_TRUE(eventually([&] { return !runtime->standing("main", {home, "a"}); }));
  lag.release();
  settle();
  EXPECT_EQ(passes("a").size(), 1U);
  EXPECT_THAT(writes(), IsEmpty());
  EXPECT_EQ(config_value("a"), "absent");
}

INSTANTIATE_TEST_SUITE_P(, DeletedAsItsWatchRestarts, ::testing::Bool(),
                         [](const auto& expired) { return expired.param ? "Expired" : "Cut"; });

TEST_F(Ghosts, AChildThatTheCollectorTookIsNotMadeAgainWhileTheOwnersWatchLags) {
  control<Thing>(own_a_config_map).owns<ConfigMap>();
  create("a");
  start();
  settle();
  relay.clear_requests();
  relay.pause_watches(on("things"));
  admin.remove<Thing>("a");
  ASSERT_TRUE(has_passes("a", 2));
  ASSERT_TRUE(eventually([&] { return !runtime->standing("main", {home, "a"}); }));
  EXPECT_THAT(writes(), IsEmpty());
}

TEST_F(Ghosts, AnOrphanedChildDoesNotGetItsOwnerBack) {
  control<Thing>([](const Thing& thing, Pass<Thing>& pass) {
    pass.apply(config_map("child", std::to_string(pass.status().count++)), {.adopt = true});
    return thing.status.count == 0 ? done() : waiting("Again", "");
  }).owns<ConfigMap>();
  create("a");
  start();
  settle();
  // The collector orphans only the children that it has heard of, and it hears of ConfigMaps in order.
  const OwnerReference nobody{.name = "nobody", .apiVersion = "test.skeg.dev/v1", .kind = "Thing", .uid = home};
  admin.create(ConfigMap{.metadata = {.name = "garbage", .ownerReferences = {nobody}}});
  ASSERT_TRUE(eventually([&] { return config_value("garbage") == "absent"; }));
  relay.pause_watches(on("things"));
  admin.remove<Thing>("a", {.propagation = Propagation::orphan});
  ASSERT_TRUE(has_passes("a", 2));
  ASSERT_TRUE(goes("a"));
  EXPECT_THAT(admin.get<ConfigMap>("child").value().metadata.ownerReferences, IsEmpty());
  EXPECT_EQ(config_value("child"), "0");
}

TEST_F(Ghosts, AnUpdateFromAStaleCacheDoesNotRestoreTheOwnerOfAnOrphan) {
  control<Thing>(own_a_config_map).owns<ConfigMap>();
  create("a", {.value = "1"});
  start();
  settle();
  relay.pause_watches(on("configmaps"));
  admin.patch<ConfigMap>("a", Patch::merge({{"metadata", {{"ownerReferences", nullptr}}}}));
  edit("a", "2");
  ASSERT_TRUE(reports("a", "exists already"));
  EXPECT_EQ(config_value("a"), "1");
}

TEST_F(Ghosts, NothingMeantForAnObjectLandsOnItsSuccessor) {
  std::atomic<int> refused = 0;
  control<Thing>([&](const Thing& thing, Pass<Thing>& pass) {
    if (thing.spec.value != "first") return done();
    gate.pass();
    const Client& client = pass.client();
    const Json other{{"status", {{"other", "ghost"}}}};
    const std::vector<std::function<void()>> attempts{
        [&] { client.patch<Thing>("a", Patch::merge({{"spec", {{"ref", "ghost"}}}})); },
        [&] { client.patch<Thing>("a", Patch::json({{{"op", "add"}, {"path", "/spec/ref"}, {"value", "ghost"}}})); },
        [&] { client.patch<Thing>("a", Patch::apply({{"spec", {{"ref", "ghost"}}}})); },
        [&] { client.patch<Thing>("a", Patch::merge(other), {.subresource = "status"}); },
        [&] { client.remove<Thing>("a"); },
        [&] { client.modify<Thing>("a", [](Thing& t) { t.status.other = "ghost"; }, {.subresource = "status"}); }};
    for (const auto& attempt : attempts) {
      try {
        attempt();
      } catch (const Error&) {
        ++refused;
      }
    }
    pass.status().seen = "ghost";
    return done();
  });
  create("a", {.value = "first"});
  start();
  ASSERT_TRUE(gate.reached());
  const auto lag = relay.pause_watches(on("things"));
  admin.remove<Thing>("a");
  create("a", {.value = "second"});
  gate.open();
  ASSERT_TRUE(eventually([&] { return !runtime->standing("main", {home, "a"}); })) << "a live read showed it gone";
  lag.release();
  ASSERT_TRUE(becomes_ready("a"));
  const Thing successor = thing("a");
  EXPECT_EQ(refused, 6);
  EXPECT_EQ(successor.spec.ref + successor.status.seen + successor.status.other, "");
  stop();
}

TEST_F(Ghosts, AWriteToAListedObjectDoesNotHitItsSuccessor) {
  control<Thing>([](const Thing&, Pass<Thing>& pass) {
    for (const ConfigMap& old : pass.list<ConfigMap>({.labels = "age=old"}))
      pass.client().remove<ConfigMap>(old.metadata.name);
    return done();
  }).reads<ConfigMap>();
  put_config("c", "first", {{"age", "old"}});
  start();
  relay.pause_watches(on("configmaps"));
  admin.remove<ConfigMap>("c");
  put_config("c", "successor");
  create("a");
  ASSERT_TRUE(has_passes("a", 1));
  EXPECT_EQ(config_value("c"), "successor");
}

TEST_F(Ghosts, AStatusWriteFindsOutByItselfThatItsObjectWasReplaced) {
  control<Thing>(echo);
  const auto held = relay.hold_request(writes_to("things", "status"));
  create("a", {.value = "first"});
  start();
  ASSERT_TRUE(held.wait());
  relay.pause_watches(on("things"));
  admin.remove<Thing>("a");
  create("a");
  held.release();
  ASSERT_TRUE(becomes_ready("a"));
  EXPECT_EQ(thing("a").status.seen, "");
}

TEST_F(Ghosts, AnObjectDeletedWithATimerPendingIsForgotten) {
  control<Thing>([](const Thing&, Pass<Thing>&) { return done().retry_after(1h); });
  create("a");
  start();
  settle();
  ASSERT_TRUE(runtime->standing("main", {home, "a"})->queue.timer);
  admin.remove<Thing>("a");
  settle();
  EXPECT_FALSE(runtime->standing("main", {home, "a"}));
}

TEST_F(Ghosts, AKindThatCannotBeListedHoldsUpOnlyItsOwnReadersAfterAHandover) {
  control<Thing>(echo);
  control<Thing>([](const Thing&, Pass<Thing>& pass) {
    pass.get<Secret>("s");
    pass.client().create(config_map("from-the-reader", ""));
    return failed("Once", "");
  })
      .name("reader")
      .foreign()
      .reads<Secret>();
  start();
  ASSERT_TRUE(runtime->release(0, detail::now()));
  const auto outage = relay.inject_status(on("secrets"), {.code = 500}, Times::always);
  ASSERT_TRUE(runtime->catch_up({}));
  runtime->acquire(0, {});
  create("a");
  ASSERT_TRUE(becomes_ready("a"));
  EXPECT_TRUE(eventually([&] { return !runtime->standing("reader", {home, "a"})->dependencies.empty(); }));
  EXPECT_EQ(config_value("from-the-reader"), "absent");
  outage.release();
  EXPECT_TRUE(eventually([&] { return config_value("from-the-reader").empty(); }));
}

TEST_F(Ghosts, ANewHolderCatchesUpBeforeItsFirstPass) {
  control<Thing>(echo);
  start();
  ASSERT_TRUE(runtime->release(0, detail::now()));
  create("a", {.value = "old"});
  create("gone");
  ASSERT_TRUE(eventually([&] { return runtime->source_health()[0].objects == 2; }));
  relay.pause_watches(
      [](const RelayedRequest& request) { return request.query.find("sendInitial") == std::string::npos; });
  edit("a", "new");
  admin.remove<Thing>("gone");
  ASSERT_TRUE(runtime->catch_up({}));
  runtime->acquire(0, {});
  ASSERT_TRUE(sees("a", "new") && has_passes("a", 1));
  EXPECT_EQ(passes("a").at(0).generation, 2);
  EXPECT_THAT(passes("gone"), IsEmpty());
}

/// Makes a child with a generated name unless it has one.
Outcome make_one_child(const Thing& thing, Pass<Thing>& pass) {
  const Labels labels{{"of", thing.metadata.name}};
  if (pass.list<ConfigMap>({.labels = labels}).empty()) {
    pass.client().create(ConfigMap{.metadata = {.generateName = "child-", .labels = labels}});
  }
  return ++pass.status().count < 3 ? again() : done();
}

TEST_F(OwnWrites, AreReadHoweverFarTheWatchesLag) {
  control<Thing>(make_one_child).reads<ConfigMap>();
  create("a");
  const auto held = relay.hold_request(writes_to("configmaps"));
  start();
  ASSERT_TRUE(held.wait());
  const auto lag = relay.pause_watches();
  held.release();
  ASSERT_TRUE(becomes_ready("a"));
  lag.release();
  settle();
  EXPECT_EQ(thing("a").status.count, 3);
  EXPECT_EQ(admin.list<ConfigMap>({.labels = "of=a"}).to_vector().size(), 1U);
}

TEST_F(OwnWrites, AWriteWhoseReplyWasLostIsReadLiveBeforeThePassIsRepeated) {
  control<Thing>(make_one_child).reads<ConfigMap>();
  start();
  relay.pause_watches(on("configmaps"));
  const auto lost = relay.drop_reply(writes_to("configmaps"));
  create("a");
  ASSERT_TRUE(becomes_ready("a"));
  EXPECT_EQ(lost.hits(), 1U);
  EXPECT_EQ(admin.list<ConfigMap>({.labels = "of=a"}).to_vector().size(), 1U);
}

TEST_F(OwnWrites, ADoubtThatMayNotBeLookedIntoDoesNotBlockItsObject) {
  control<Thing>(own_a_config_map).owns<ConfigMap>();
  start();
  relay.inject_status([](const RelayedRequest& r) { return r.resource == "configmaps" && r.method == "GET"; },
                      {.code = 403}, Times::always);
  relay.inject_status(writes_to("configmaps"), {.code = 500});
  create("a");
  EXPECT_TRUE(eventually([&] { return condition("a").status == "True"; }));
}

TEST_F(OwnWrites, IncludeDeletesOfEveryForm) {
  control<Thing>([](const Thing&, Pass<Thing>& pass) {
    pass.client().remove<ConfigMap>("plain");
    pass.client().remove<ConfigMap>("held");
    pass.client().patch<ConfigMap>("held", Patch::merge({{"metadata", {{"finalizers", nullptr}}}}));
    pass.client().remove_all<ConfigMap>({.labels = "doomed=all"});
    pass.status().seen = "left: " + std::to_string(pass.list<ConfigMap>({.labels = "doomed"}).size());
    return failed("Once", "");
  }).reads<ConfigMap>();
  put_config("plain", "", {{"doomed", "one"}});
  put_config("many", "", {{"doomed", "all"}});
  admin.create(
      ConfigMap{.metadata = {.name = "held", .finalizers = {"test.skeg.dev/f"}, .labels = {{"doomed", "one"}}}});
  start();
  relay.pause_watches(on("configmaps"));
  create("a");
  ASSERT_TRUE(has_passes("a", 1));
  EXPECT_EQ(passes("a")[0].result, Result::failed) << passes("a")[0].message;
  EXPECT_EQ(thing("a").status.seen, "left: 0");
}

TEST_F(OwnWrites, AChildDeletedByOthersBeforeOurReplyArrivesIsMadeAgain) {
  control<Thing>(own_a_config_map).owns<ConfigMap>();
  start();
  const auto reply = relay.hold_reply(writes_to("configmaps"));
  create("a", {.value = "1"});
  ASSERT_TRUE(reply.wait());
  const std::size_t cached = admin.list<ConfigMap>().to_vector().size();
  ASSERT_TRUE(eventually([&] { return runtime->source_health()[1].objects == cached; }));
  admin.remove<ConfigMap>("a");
  ASSERT_TRUE(eventually([&] { return runtime->source_health()[1].objects == cached - 1; }));
  reply.release();
  EXPECT_TRUE(eventually([&] { return config_value("a") == "1"; }));
}

}  // namespace
}  // namespace skeg::test
