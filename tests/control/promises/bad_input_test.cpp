// Promise 10, and reconcilers, objects and declarations that are wrong.

#include <random>

#include <skeg/model/crd.hpp>

#include "rig.hpp"

namespace skeg::test {
namespace {

using BadInput = Rig;
using Hangs = Rig;

struct NarrowSpec {
  std::uint8_t size{};
};

struct NarrowThing {
  static constexpr Kind skeg_kind = Thing::skeg_kind;
  ObjectMeta metadata{};
  NarrowSpec spec{};
  ThingStatus status{};
};

struct Transient {
  static constexpr Kind skeg_kind{.group = "test.skeg.dev", .version = "v1", .kind = "Transient"};
  ObjectMeta metadata{};
  ThingStatus status{};
};

TEST_F(BadInput, AReconcilerMayThrowAnythingAtAll) {
  control<Thing>([](const Thing& thing, Pass<Thing>&) {
    if (thing.metadata.name == "bad") throw 42;
    return done();
  }).workers(1);
  start();
  create("bad");
  create("good");
  EXPECT_TRUE(reports("bad", "not a std::exception"));
  EXPECT_TRUE(becomes_ready("good"));
}

TEST_F(BadInput, AnExceptionThatQuotesASecretLosesTheValue) {
  control<Thing>([](const Thing&, Pass<Thing>& pass) -> Outcome {
    throw Error("cannot connect to db://app:" + pass.get<Secret>("s").value().data["password"].str() + "@host");
  }).reads<Secret>();
  admin.create(Secret{.metadata = {.name = "s"}, .stringData = {{"password", "hunter2-hunter2"}, {"user", "app"}}});
  create("a");
  start();
  ASSERT_TRUE(has_passes("a", 1));
  EXPECT_EQ(condition("a").message, "cannot connect to db://[secret]:[secret]@host");
}

TEST_F(BadInput, AnObjectThatDoesNotFitIsNamedWithItsFieldAndHarmsNoOther) {
  control<NarrowThing>([](const NarrowThing&, Pass<NarrowThing>&) { return done(); });
  create("before", {.size = -5});
  start();
  create("during", {.size = 300});
  create("good", {.size = 5});
  EXPECT_TRUE(becomes_ready("good"));
  for (const std::string name : {"before", "during"}) {
    ASSERT_TRUE(reports(name, "spec.size"));
    EXPECT_THAT(condition(name, "Stalled").message, HasSubstr("Thing " + home + "/" + name));
  }
  admin.patch<Thing>("before", Patch::merge({{"spec", {{"size", 1}}}}));
  EXPECT_TRUE(becomes_ready("before"));
}

TEST_F(BadInput, AnUndeclaredUseNamesTheMissingLine) {
  using k8s::core::v1::ServiceAccount;
  control<Thing>([](const Thing& thing, Pass<Thing>& pass) {
    const std::string& name = thing.metadata.name;
    if (name == "read") pass.get<Secret>("s");
    if (name == "apply") pass.apply(config_map("c", ""));
    if (name == "contribute") pass.contribute(config_map("c", ""));
    if (name == "lookup") pass.lookup<ConfigMap>("by-size", "");
    if (name == "namespace") pass.get<ConfigMap>({"kube-system", "c"});
    if (name == "scope") pass.apply(ServiceAccount{.metadata = {.name = "unlabelled"}});
    if (name == "reference") pass.apply(ServiceAccount{.metadata = {.name = "far", .namespace_ = "kube-system"}});
    return done();
  })
      .reads<ConfigMap>()
      .owns<ServiceAccount>({.labels = "ours=yes"});
  start();
  const std::map<std::string, std::string> advice{{"read", ".reads<Secret>()"},
                                                  {"apply", ".owns<ConfigMap>()"},
                                                  {"contribute", ".contributes<ConfigMap>()"},
                                                  {"lookup", ".index<ConfigMap>(\"by-size\""},
                                                  {"namespace", "--watch-namespace kube-system"},
                                                  {"scope", "widen .owns<ServiceAccount>()"},
                                                  {"reference", "Owner::label"}};
  for (const auto& [name, line] : advice) {
    create(name);
    EXPECT_TRUE(reports(name, line));
  }
}

TEST_F(BadInput, DeclarationsThatCannotWorkAreRefusedBeforeAnyRequest) {
  const auto refuses = [&](const std::string& why) {
    EXPECT_THAT([&] { start(); }, ::testing::ThrowsMessage<UsageError>(HasSubstr(why)));
  };
  Controller<Thing> controller = control<Thing>(echo).name("Not A Name");
  refuses("lower case");
  controller.name("main").workers(0);
  refuses(".workers()");
  controller.workers(1);
  Controller<Thing> twin = control<Thing>(echo);
  refuses("several controllers are called \"main\"");
  twin.name("twin").finalize("no-domain", echo);
  refuses("needs a domain");
  EXPECT_THROW(twin.reads<Secret>({.labels = "a=b"}).owns<Secret>({.labels = "a=c"}), UsageError);
  EXPECT_THAT(relay.requests(), IsEmpty());
}

TEST_F(BadInput, ACrdThatIsDeletedAndReinstalledIsPickedUpAgain) {
  const Object crd = decode<Object>(crd_of<Transient>());
  const Client definitions = admin.of(admin.resolve(crd.apiVersion, crd.kind));
  const auto install_and_reconcile_one = [&] {
    admin.create(crd);
    ASSERT_TRUE(eventually([&] { return !admin.apply(Transient{.metadata = {.name = "t"}}).metadata.uid.empty(); }));
    EXPECT_TRUE(eventually([&] { return admin.get<Transient>("t")->status.conditions.is_true("Ready"); }));
  };
  control<Transient>([](const Transient&, Pass<Transient>&) { return done(); });
  start();
  EXPECT_THAT(runtime->source_health()[0].error, HasSubstr("CRD"));

  install_and_reconcile_one();
  definitions.remove(crd.metadata.name);
  definitions.wait_for_removal(crd.metadata.name);
  ASSERT_TRUE(eventually([&] { return runtime->source_health()[0].broken; }));
  install_and_reconcile_one();
}

TEST_F(Hangs, APassThatNeverReturnsLosesItsClientKeepsItsKeyAndIsReplaced) {
  std::atomic<int> refused = 0;
  control<Thing>([&](const Thing& thing, Pass<Thing>& pass) {
    if (thing.spec.value != "hang") return done();
    gate.pass();
    // A pass counts as stuck a moment before its token fires.
    EXPECT_TRUE(eventually([&] { return pass.stop_token().stop_requested(); }));
    try {
      pass.client().create(config_map("late", ""));
    } catch (const Cancelled&) {
      ++refused;
    }
    return done();
  })
      .workers(1)
      .timeout(1s);
  start();
  create("stuck", {.value = "hang"});
  ASSERT_TRUE(gate.reached());
  edit("stuck", "fine");
  create("other");
  ASSERT_TRUE(becomes_ready("other"));
  EXPECT_THAT(passes("stuck"), IsEmpty());
  EXPECT_TRUE(runtime->is_alive());

  for (const char* name : {"a", "b", "c", "d"}) create(name, {.value = "hang"});
  EXPECT_TRUE(eventually([&] { return !runtime->is_alive(); })) << "past the cap, liveness fails";
  for (const char* name : {"a", "b", "c", "d"}) admin.remove<Thing>(name);
  gate.open();
  ASSERT_TRUE(becomes_ready("stuck"));
  EXPECT_TRUE(eventually([&] { return refused == 5 && runtime->is_alive(); }));
  EXPECT_EQ(passes("stuck")[0].result, Result::timed_out);
  EXPECT_EQ(config_value("late"), "absent");
  stop();
}

TEST_F(Hangs, ARequestThatIsNeverAnsweredEndsWithThePassesTimeout) {
  control<Thing>(own_a_config_map).owns<ConfigMap>().timeout(1s);
  const auto silence = relay.hold_reply(
      [](const RelayedRequest& request) { return request.resource == "configmaps" && request.write; }, Times::always);
  create("a");
  start();
  ASSERT_TRUE(has_passes("a", 1));
  EXPECT_EQ(passes("a")[0].message, "the pass took longer than 1 s");
  silence.release();
  EXPECT_TRUE(becomes_ready("a"));
}

TEST_F(Hangs, NoWriteStartsOnceTheLeaseIsNotHeldAndItsLossFiresStopTokens) {
  std::atomic<bool> held = true;
  std::atomic<bool> refused = false;
  const std::stop_source lost;
  control<Thing>([&](const Thing& thing, Pass<Thing>& pass) {
    gate.pass();
    try {
      return own_a_config_map(thing, pass);
    } catch (const Cancelled&) {
      refused = true;
    }
    return eventually([&] { return pass.stop_token().stop_requested(); }) ? done() : failed("NeverStopped", "");
  }).owns<ConfigMap>();
  create("a");
  start({.lost = lost.get_token(), .held = [&] { return held.load(); }});
  ASSERT_TRUE(gate.reached());
  held = false;
  gate.open();
  ASSERT_TRUE(eventually([&] { return refused.load(); }));
  lost.request_stop();
  ASSERT_TRUE(has_passes("a", 1));
  EXPECT_LT(passes("a")[0].took, Duration(80s));
  stop();
  EXPECT_THAT(writes(), IsEmpty());
}

TEST_F(Hangs, AStopLetsARunningPassFinishItsWrites) {
  control<Thing>([&](const Thing& thing, Pass<Thing>& pass) {
    gate.pass();
    return eventually([&] { return pass.stop_token().stop_requested(); }) ? own_a_config_map(thing, pass) : again();
  }).owns<ConfigMap>();
  gate.open();
  create("a", {.value = "1"});
  start();
  ASSERT_TRUE(gate.reached());
  EXPECT_TRUE(runtime->stop(detail::now() + 60s));
  EXPECT_EQ(config_value("a"), "1");
  EXPECT_EQ(condition("a").status, "True");
}

TEST_F(Hangs, AStopLeavesAStuckPassBehindAndItCanNoLongerWrite) {
  const auto refused = std::make_shared<std::atomic<bool>>(false);
  const std::weak_ptr<void> reconciler_lives = refused;
  control<Thing>([this, refused](const Thing& thing, Pass<Thing>& pass) {
    gate.pass();
    return own_a_config_map(thing, pass);
  }).owns<ConfigMap>();
  create("a");
  start();
  ASSERT_TRUE(gate.reached());
  EXPECT_FALSE(runtime->stop(detail::now()));
  runtime.reset();
  const long holders = reconciler_lives.use_count();
  gate.open();
  ASSERT_TRUE(has_passes("a", 1));
  EXPECT_THAT(writes(), IsEmpty());
  EXPECT_TRUE(eventually([&] { return reconciler_lives.use_count() < holders; })) << "its worker frees the runtime";
}

TEST_F(Hangs, AStopAtARandomMomentAlwaysEnds) {
  const unsigned seed = std::random_device{}();
  SCOPED_TRACE("seed " + std::to_string(seed));
  std::mt19937 random(seed);
  std::atomic<unsigned> started = 0;
  const Trigger trigger = control<Thing>([&](const Thing& thing, Pass<Thing>& pass) {
                            ++started;
                            pass.get<ConfigMap>(thing.metadata.name);
                            if (thing.metadata.name != "t0") return done().retry_after(0s);
                            pass.event("Ran", "");
                            pass.apply(config_map("t1", std::to_string(started)));
                            return again();
                          })
                              .owns<ConfigMap>()
                              .workers(20)
                              .trigger();
  for (int i = 0; i < 30; ++i) create("t" + std::to_string(i));
  const std::jthread outsider([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      trigger({home, "t2"});
      std::this_thread::sleep_for(1ms);
    }
  });
  for (int round = 0; round < 25; ++round) {
    const unsigned target = started + random() % 60;
    start();
    while (started < target) std::this_thread::yield();
    ASSERT_TRUE(runtime->stop(detail::now() + 60s));
  }
}

TEST_F(BadInput, AnOptionThatWouldBeIgnoredIsRefused) {
  control<Thing>([](const Thing&, Pass<Thing>& pass) {
    const auto make = [] { return config_map("c", "1"); };
    EXPECT_THROW(pass.create_once<ConfigMap>("c", make, {.replace = Replace::orphaning}), UsageError);
    EXPECT_THROW(pass.remove<ConfigMap>("c", {.adopt = true}), UsageError);
    EXPECT_THROW(pass.list<ConfigMap>({.namespace_ = "a", .all_namespaces = true}), UsageError);
    EXPECT_THROW(pass.list<k8s::core::v1::Node>({.namespace_ = "a"}), UsageError);
    return done();
  })
      .owns<ConfigMap>()
      .reads<k8s::core::v1::Node>();
  create("a");
  start();
  ASSERT_TRUE(has_passes("a", 1));
  EXPECT_EQ(config_value("c"), "absent");

  stop();
  control<Thing>(echo).name("other").reads<k8s::core::v1::Node>({.namespace_ = "a"});
  EXPECT_THAT([&] { start(); }, ::testing::ThrowsMessage<UsageError>(HasSubstr("a Node has no namespace")));
}

}  // namespace
}  // namespace skeg::test
