// Promise 8: only a deletion destroys, and each deployment of a controller keeps to its own objects.

#include "rig.hpp"

namespace skeg::test {
namespace {

class Selection : public Rig {
 protected:
  static constexpr const char* finalizer = "test.skeg.dev/ours";

  static Outcome own_by_label(const Thing& thing, Pass<Thing>& pass) {
    pass.apply(config_map(thing.metadata.name, thing.spec.value), {.owner = Owner::label});
    return done();
  }

  static Reconciler<Thing> counting(std::atomic<int>& count) {
    return [&count](const Thing&, Pass<Thing>&) { return (++count, done()); };
  }

  void set(const std::string& name, const Json& metadata) {
    admin.patch<Thing>(name, Patch::merge({{"metadata", metadata}}));
  }

  /// Another deployment of the controller "main".
  void start_other(const std::function<void(Controller<Thing>)>& select, const std::string& its_home) {
    auto spec = std::make_shared<detail::ControllerSpec>("main", detail::kind_info<Thing>());
    select(Controller<Thing>(spec, own_by_label).owns<ConfigMap>().finalize(finalizer, counting(others_cleanups)));
    detail::RuntimeOptions its{.namespaces = {home}};
    its.home = its_home;
    other.emplace(cluster().client(), std::vector<std::shared_ptr<const detail::ControllerSpec>>{spec}, its);
    other->sync({});
    other->acquire(0, {});
  }

  /// The other deployment has seen the object go, and has had its turn.
  void expect_the_other_to_leave_it_alone() {
    ASSERT_TRUE(becomes_ready("a"));
    settle();
    ASSERT_EQ(others_cleanups, 0);
    stop();
    admin.remove<Thing>("a");
    create("b", {.ref = "b"}, {{"tier", "b"}});
    ASSERT_TRUE(becomes_ready("b"));
    ASSERT_TRUE(eventually([&] { return other->controller_health()[0].active == 0; }));
    EXPECT_EQ(others_cleanups, 0);
    EXPECT_EQ(config_value("a"), "data");
    start();
    EXPECT_TRUE(goes("a"));
    EXPECT_EQ(cleanups, 1);
    EXPECT_EQ(config_value("a"), "absent");
  }

  void TearDown() override {
    other.reset();
    Rig::TearDown();
  }

  std::atomic<int> cleanups = 0;
  std::atomic<int> others_cleanups = 0;
  std::optional<detail::Runtime> other;
};

TEST_F(Selection, LeavingItStopsPassesAndNothingElse) {
  control<Thing>(own_by_label)
      .owns<ConfigMap>()
      .finalize(finalizer, counting(cleanups))
      .with_labels("team=a")
      .when([](const Thing& thing) { return !thing.metadata.annotations.contains("paused"); });
  for (const char* name : {"paused", "moved", "asleep"}) create(name, {.value = "data"}, {{"team", "a"}});
  start();
  ASSERT_TRUE(becomes_ready("paused") && becomes_ready("moved") && becomes_ready("asleep"));
  set("paused", {{"annotations", {{"paused", "true"}}}});
  set("moved", {{"labels", {{"team", "b"}}}});
  edit("paused", "later");
  settle();
  stop();
  set("asleep", {{"labels", nullptr}});
  start();
  settle();
  ASSERT_EQ(cleanups, 0);
  for (const char* name : {"paused", "moved", "asleep"}) {
    EXPECT_EQ(config_value(name), "data") << name;
    admin.remove<Thing>(name);
    EXPECT_TRUE(goes(name));
    EXPECT_EQ(config_value(name), "absent") << name;
  }
  EXPECT_EQ(cleanups, 3);
}

TEST_F(Selection, AReplaceThatDeselectsAnObjectDoesNotLoseItsCleanup) {
  control<Thing>(own_by_label).owns<ConfigMap>().finalize(finalizer, counting(cleanups)).with_labels("team=a");
  create("a", {.value = "data"}, {{"team", "a"}});
  start();
  ASSERT_TRUE(becomes_ready("a"));
  stop();
  admin.update(Thing{.metadata = {.name = "a", .resourceVersion = thing("a").metadata.resourceVersion}});
  start();
  settle();
  ASSERT_EQ(cleanups, 0);
  admin.remove<Thing>("a");
  ASSERT_TRUE(goes("a"));
  EXPECT_EQ(cleanups, 1);
  EXPECT_EQ(config_value("a"), "absent");
}

TEST_F(Selection, DeploymentsWithDifferentSelectorsLeaveEachOthersObjectsAlone) {
  control<Thing>(own_by_label).owns<ConfigMap>().finalize(finalizer, counting(cleanups)).with_labels("tier=a");
  start_other([](Controller<Thing> controller) { controller.with_labels("tier=b"); }, "");
  create("a", {.value = "data"}, {{"tier", "a"}});
  start();
  expect_the_other_to_leave_it_alone();
}

TEST_F(Selection, SoDoThoseWithDifferentPredicatesInDifferentNamespaces) {
  const auto of_class = [](const char* name) { return [name](const Thing& thing) { return thing.spec.ref == name; }; };
  control<Thing>(own_by_label).owns<ConfigMap>().finalize(finalizer, counting(cleanups)).when(of_class("a"));
  start_other([&](Controller<Thing> controller) { controller.when(of_class("b")); }, "elsewhere");
  create("a", {.value = "data", .ref = "a"});
  start();
  expect_the_other_to_leave_it_alone();
}

TEST_F(Selection, AnObjectThatMovesToAnotherDeploymentKeepsItsChildrenAndIsCleanedUpThere) {
  control<Thing>(own_by_label).owns<ConfigMap>().finalize(finalizer, counting(cleanups)).with_labels("tier=a");
  start_other([](Controller<Thing> controller) { controller.with_labels("tier=b"); }, "");
  create("a", {.value = "data"}, {{"tier", "a"}});
  start();
  ASSERT_TRUE(becomes_ready("a"));
  const std::string uid = admin.get<ConfigMap>("a").value().metadata.uid;
  set("a", {{"labels", {{"tier", "b"}}}});
  edit("a", "moved");
  ASSERT_TRUE(becomes_ready("a"));
  settle();
  ASSERT_EQ(cleanups, 0);
  EXPECT_EQ(admin.get<ConfigMap>("a").value().metadata.uid, uid);
  admin.remove<Thing>("a");
  ASSERT_TRUE(goes("a"));
  settle();
  EXPECT_EQ(cleanups, 0);
  EXPECT_EQ(others_cleanups, 1);
}

}  // namespace
}  // namespace skeg::test
