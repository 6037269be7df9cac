// Promise 8: finalizers come first and go last.

#include <stdexcept>

#include "rig.hpp"

namespace skeg::test {
namespace {

const std::string ours = "test.skeg.dev/ours";

class Finalizers : public Rig {
 protected:
  void set_finalizers(const std::vector<std::string>& names) {
    admin.patch<Thing>("a", Patch::merge({{"metadata", {{"finalizers", names}}}}));
  }

  void relabel(const std::string& name, const std::string& team) {
    admin.patch<Thing>(name, Patch::merge({{"metadata", {{"labels", {{"team", team}}}}}}));
  }

  bool was_cleaned_up(const std::string& name) {
    return eventually([&] { return !passes(name).empty() && passes(name).back().cleanup; }) &&
           thing(name).metadata.finalizers.empty();
  }
};

TEST_F(Finalizers, OursIsStoredBeforeUserCodeRuns) {
  control<Thing>([&](const Thing&, Pass<Thing>& pass) {
    pass.status().seen = thing("a").metadata.finalizers.at(0);
    return done();
  }).finalize(ours, echo);
  const auto refusal = relay.inject_status(writes_to("things"), {.code = 403}, Times::always);
  create("a");
  start();
  ASSERT_TRUE(refusal.wait(2));
  EXPECT_EQ(thing("a").status.seen, "");
  refusal.release();
  EXPECT_TRUE(sees("a", ours));
}

TEST_F(Finalizers, OursStaysUntilCleanupReturnsDone) {
  control<Thing>(echo).finalize(ours, [](const Thing& thing, Pass<Thing>&) {
    if (thing.spec.value == "throw") throw std::runtime_error("cleanup broke");
    return thing.spec.value == "go" ? done() : waiting("Draining", "still draining");
  });
  create("a");
  start();
  ASSERT_TRUE(becomes_ready("a"));
  admin.remove<Thing>("a");
  ASSERT_TRUE(reports("a", "still draining"));
  edit("a", "throw");
  ASSERT_TRUE(reports("a", "cleanup broke"));
  edit("a", "go");
  EXPECT_TRUE(goes("a"));
}

TEST_F(Finalizers, ACleanupLearnsOfAnOrphaningDeleteThatTheCollectorHasFinished) {
  control<Thing>(echo).finalize(ours, [](const Thing&, Pass<Thing>& pass) {
    return waiting("Held", pass.orphaning() ? "orphaning" : "deleting");
  });
  create("a");
  create("b");
  start();
  ASSERT_TRUE(becomes_ready("a") && becomes_ready("b"));
  stop();
  admin.remove<Thing>("a", {.propagation = Propagation::orphan});
  admin.remove<Thing>("b");
  ASSERT_TRUE(eventually([&] { return thing("a").metadata.finalizers.size() == 1; }));
  start();
  settle();
  EXPECT_EQ(condition("a").message, "orphaning");
  EXPECT_EQ(condition("b").message, "deleting");
}

TEST_F(Finalizers, AnOptionalOneIsNotAddedButIsHonoured) {
  control<Thing>(echo).finalize_if_present(ours, echo);
  create("a");
  start();
  ASSERT_TRUE(becomes_ready("a"));
  EXPECT_TRUE(thing("a").metadata.finalizers.empty());
  set_finalizers({ours});
  admin.remove<Thing>("a");
  EXPECT_TRUE(goes("a"));
  EXPECT_TRUE(eventually([&] { return !passes("a").empty() && passes("a").back().cleanup; }));
}

TEST_F(Finalizers, RemovingOursDoesNotPutBackOneThatSomeoneElseJustRemoved) {
  control<Thing>(echo).finalize(ours, echo);
  create("a");
  set_finalizers({"test.skeg.dev/theirs"});
  start();
  ASSERT_TRUE(becomes_ready("a"));
  const auto held = relay.hold_request(writes_to("things"));
  admin.remove<Thing>("a");
  ASSERT_TRUE(held.wait());
  relay.pause_watches(on("things"));
  set_finalizers({ours});
  held.release();
  EXPECT_TRUE(goes("a"));
}

TEST_F(Finalizers, AddingOursKeepsOneThatSomeoneElseJustAdded) {
  control<Thing>(echo).finalize(ours, echo);
  const auto held = relay.hold_request(writes_to("things"));
  create("a");
  start();
  ASSERT_TRUE(held.wait());
  set_finalizers({"test.skeg.dev/theirs"});
  held.release();
  ASSERT_TRUE(becomes_ready("a"));
  EXPECT_THAT(thing("a").metadata.finalizers, ElementsAre("test.skeg.dev/theirs", ours));
}

TEST_F(Finalizers, AnObjectThatLeftWhileOursWasBeingAddedIsNotReconciled) {
  control<Thing>(echo).finalize(ours, echo).clean_up_when_deselected().when([](const Thing& thing) {
    return thing.spec.value != "off";
  });
  const auto held = relay.hold_request(writes_to("things"));
  create("a");
  start();
  ASSERT_TRUE(held.wait());
  edit("a", "off");
  held.release();
  ASSERT_TRUE(was_cleaned_up("a"));
  EXPECT_TRUE(passes("a").front().cleanup);
}

TEST_F(Finalizers, CleanupRunsOnceWhileOthersStillHoldTheObject) {
  control<Thing>(echo).finalize(ours, echo).finalize("test.skeg.dev/second", echo);
  create("a");
  set_finalizers({"test.skeg.dev/theirs"});
  start();
  settle();
  admin.remove<Thing>("a");
  settle();
  edit("a", "edited while terminating");
  settle();
  EXPECT_THAT(thing("a").metadata.finalizers, ElementsAre("test.skeg.dev/theirs"));
  EXPECT_EQ(passes("a").size(), 2U);
}

TEST_F(Finalizers, ContributingToTheObjectItselfKeepsOurs) {
  control<Thing>([](const Thing& thing, Pass<Thing>& pass) {
    pass.contribute(Object{.apiVersion = "test.skeg.dev/v1",
                           .kind = "Thing",
                           .metadata = {.name = thing.metadata.name, .labels = {{"seen", "yes"}}}});
    return done();
  }).finalize(ours, echo);
  create("a");
  start();
  ASSERT_TRUE(becomes_ready("a"));
  EXPECT_EQ(thing("a").metadata.labels["seen"], "yes");
  EXPECT_THAT(thing("a").metadata.finalizers, ElementsAre(ours));
}

TEST_F(Finalizers, IfAskedAnObjectThatLeavesTheSelectorIsCleanedUpEvenIfItLeftWhileWeWereDown) {
  control<Thing>(echo).with_labels("team=a").finalize(ours, echo).clean_up_when_deselected();
  create("live", {}, {{"team", "a"}});
  create("asleep", {}, {{"team", "a"}});
  create("never", {}, {{"team", "b"}});
  start();
  ASSERT_TRUE(becomes_ready("live") && becomes_ready("asleep"));
  relabel("live", "b");
  EXPECT_TRUE(was_cleaned_up("live"));
  stop();
  relabel("asleep", "b");
  start();
  EXPECT_TRUE(was_cleaned_up("asleep"));
  EXPECT_THAT(passes("never"), IsEmpty());
  EXPECT_TRUE(eventually([&] { return runtime->source_health()[0].objects == 2; }))
      << "those that were never ours are left out";
  relabel("live", "a");
  EXPECT_TRUE(eventually([&] { return thing("live").metadata.finalizers.size() == 1; }));
}

TEST_F(Finalizers, IfAskedAnObjectThatFailsThePredicateOrTheFieldsIsCleanedUp) {
  control<Thing>(echo)
      .with_fields("metadata.name!=never")
      .finalize(ours, echo)
      .clean_up_when_deselected()
      .when([](const Thing& thing) { return thing.spec.value != "off"; });
  create("a");
  create("never");
  start();
  ASSERT_TRUE(becomes_ready("a"));
  edit("a", "off");
  EXPECT_TRUE(was_cleaned_up("a"));
  EXPECT_THAT(passes("never"), IsEmpty());
}

TEST_F(Finalizers, EverySelectorAndPredicateMustHold) {
  control<Thing>(echo)
      .finalize(ours, echo)
      .with_labels("team=a")
      .with_labels({})
      .with_labels("tier")
      .with_fields("metadata.name!=field-1")
      .with_fields("metadata.name!=field-2")
      .when([](const Thing& thing) { return thing.metadata.name != "predicate-1"; })
      .when([](const Thing& thing) { return thing.metadata.name != "predicate-2"; });
  create("label-1", {}, {{"tier", "web"}});
  create("label-2", {}, {{"team", "a"}});
  for (const char* name : {"field-1", "field-2", "predicate-1", "predicate-2", "chosen"}) {
    create(name, {}, {{"team", "a"}, {"tier", "web"}});
  }
  start();
  ASSERT_TRUE(becomes_ready("chosen"));
  settle();
  for (const char* name : {"label-1", "label-2", "field-1", "field-2", "predicate-1", "predicate-2"}) {
    EXPECT_THAT(passes(name), IsEmpty()) << name;
  }
}

TEST_F(Finalizers, ChildrenByLabelGoBeforeTheirOwnerEvenAfterARestart) {
  const std::string far = cluster().make_namespace();
  options.namespaces.push_back(far);
  control<Thing>([=](const Thing&, Pass<Thing>& pass) {
    pass.apply(ConfigMap{.metadata = {.name = "typed", .finalizers = {"test.skeg.dev/slow"}, .namespace_ = far}},
               {.owner = Owner::label});
    pass.apply(Object{.apiVersion = "v1", .kind = "Secret", .metadata = {.name = "untyped", .namespace_ = far}},
               {.owner = Owner::label});
    return done();
  }).owns<ConfigMap>();
  create("a");
  start();
  ASSERT_TRUE(becomes_ready("a"));
  stop();
  admin.remove<Thing>("a");
  start();
  ASSERT_TRUE(reports("a", "1 of its children"));
  EXPECT_FALSE(admin.get<Secret>({far, "untyped"}));
  admin.patch<ConfigMap>({far, "typed"}, Patch::merge({{"metadata", {{"finalizers", nullptr}}}}));
  EXPECT_TRUE(goes("a"));
}

}  // namespace
}  // namespace skeg::test
