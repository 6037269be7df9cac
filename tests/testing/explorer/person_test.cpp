#include <algorithm>
#include <random>

#include <gmock/gmock.h>

#include <skeg/k8s/apps/v1.hpp>
#include <skeg/model/crd.hpp>
#include <skeg/model/json_fields.hpp>
#include <skeg/testing/explorer.hpp>

#include "findings.hpp"
#include "gadget.hpp"

namespace skeg::test::by_hand {
namespace {

using k8s::apps::v1::Deployment;
using k8s::core::v1::Secret;
using ::testing::ElementsAre;
using testing::Exploration;
using ::testing::HasSubstr;
using testing::Stage;
using ::testing::ThrowsMessage;

enum class Bug {
  none,
  trusts_only_the_reference,
  new_password_for_a_new_uid,
  sweeps_up_ownerless_children,
  leaves_the_reference_off,
  annotates_once,
  never_repairs,
  makes_children_once,
  deletes_what_has_its_label,
  adopts_what_has_its_label,
  deletes_children_itself,
};

std::string new_token() { return "t" + std::to_string(std::mt19937_64(std::random_device{}())()); }

/// Keeps a ConfigMap and a password through the raw client, so that only its own code decides what it survives.
class Keeper {
 public:
  Keeper(Bug bug, const Gadget& owner, Pass<Gadget>& pass)
      : bug_(bug), owner_(owner), name_(owner.metadata.name), pass_(pass), client_(pass.client()) {}

  Outcome reconcile() {
    annotate();
    keep_settings();
    keep_password();
    for (const ConfigMap& other : pass_.list<ConfigMap>({.labels = Selector::parse("gadget=" + name_)})) {
      if (other.metadata.name == name_) continue;
      if (bug_ == Bug::deletes_what_has_its_label) client_.remove<ConfigMap>(other.metadata.name);
      if (bug_ == Bug::adopts_what_has_its_label && !is_tied(other.metadata)) tie<ConfigMap>(other.metadata.name);
    }
    if (pass_.status().note.empty()) pass_.status().note = new_token();
    return done();
  }

 private:
  bool is_first_pass() const { return owner_.status.note.empty(); }

  ObjectMeta child_metadata() const {
    ObjectMeta metadata{.name = name_, .labels = {{"gadget", name_}}};
    metadata.ownerReferences.push_back(decode<OwnerReference>(
        {{"apiVersion", "explorer.skeg.test/v1"}, {"kind", "Gadget"}, {"name", name_}, {"uid", owner_.metadata.uid}}));
    return metadata;
  }

  bool is_tied(const ObjectMeta& child) const {
    return std::ranges::count(child.ownerReferences, owner_.metadata.uid, &OwnerReference::uid) > 0;
  }

  template <class T>
  void tie(const std::string& name) {
    client_.patch<T>(name,
                     Patch::merge({{"metadata", {{"ownerReferences", encode(child_metadata())["ownerReferences"]}}}}));
  }

  void annotate() {
    if (owner_.metadata.annotations.contains("seen") || (bug_ == Bug::annotates_once && !is_first_pass())) return;
    client_.patch<Gadget>(name_, Patch::merge({{"metadata", {{"annotations", {{"seen", "yes"}}}}}}));
  }

  void keep_settings() {
    const ConfigMap wanted{.metadata = child_metadata(), .data = {{"value", owner_.spec.value}}};
    const auto live = pass_.get<ConfigMap>(name_);
    const bool tied = live && is_tied(live->metadata);
    if (live && !tied && bug_ == Bug::trusts_only_the_reference) return;
    if (!live && !is_first_pass() && bug_ == Bug::makes_children_once) return;
    if (!tied || (live->data != wanted.data && bug_ != Bug::never_repairs)) client_.apply(wanted, {.force = true});
  }

  void keep_password() {
    const auto live = pass_.get<Secret>(name_);
    if (live && (is_tied(live->metadata) || bug_ == Bug::leaves_the_reference_off)) return;
    if (live && bug_ != Bug::new_password_for_a_new_uid) return tie<Secret>(name_);
    if (live) client_.remove<Secret>(name_);
    client_.create(Secret{.metadata = child_metadata(), .stringData = {{"password", new_token()}}});
  }

  Bug bug_;
  const Gadget& owner_;
  std::string name_;
  Pass<Gadget>& pass_;
  Client client_;
};

Operator keeper(Bug bug) {
  const auto clean_up = [bug](const Gadget& object, Pass<Gadget>& pass) {
    if (bug == Bug::deletes_children_itself) pass.client().remove<Secret>(object.metadata.name);
    return done();
  };
  Operator op{"keeper"};
  op.control<Gadget>([bug](const Gadget& object, Pass<Gadget>& pass) { return Keeper(bug, object, pass).reconcile(); })
      .reads<ConfigMap>()
      .reads<Secret>()
      .finalize("explorer.skeg.test/keeper", clean_up);
  if (bug != Bug::sweeps_up_ownerless_children) return op;
  op.on_start([](const Client& client) {
    if (!client.get<Gadget>("a")) client.remove<Secret>("a");
  });
  return op;
}

std::vector<Stage> life_of_a_gadget() {
  Gadget annotated = gadget("a");
  annotated.metadata.annotations["author"] = "kept by a replace";
  return {{.create = {annotated}},
          {.change = [](const Client& client) { set_value(client, "a", "two"); }},
          {.name = "nothing new"},
          {.change = [](const Client& client) { client.remove<Gadget>("a"); }}};
}

const std::vector<std::string> not_by_hand{"crash-before",  "crash-after",   "lost-reply", "conflict", "lagging-watch",
                                           "expired-watch", "late-creation", "downtime",   "restart"};

void expect_found(Bug bug, const std::string& id, const std::string& problem) {
  expect_failure(testing::explore([&] { return keeper(bug); }, life_of_a_gadget(), {.replay = id}), id, problem);
}

TEST(FaultsByHand, PassACorrectOperatorAndRepeatNoSituation) {
  const Exploration found =
      testing::explore([] { return keeper(Bug::none); }, life_of_a_gadget(), {.skip = not_by_hand});
  EXPECT_TRUE(found.passed()) << found.report();
  EXPECT_THAT(
      ids(found, testing::ExploredRun::Verdict::passed),
      ElementsAre("clean", "1:restore", "1:replace", "1:child-edited:configmaps:1", "1:child-deleted:configmaps:1",
                  "1:child-deleted:secrets:1", "1:child-copied", "1:orphan", "1:orphan:slow-collector", "2:restore",
                  "2:replace", "2:child-edited:configmaps:1", "2:child-deleted:configmaps:1", "2:orphan"));
}

TEST(FaultsByHand, PassACorrectOperatorBesideTheRealGarbageCollector) {
  testing::Cluster cluster({.crds = {crd_of<Gadget>()}});
  const Exploration found = testing::explore([] { return keeper(Bug::none); }, {{.create = {gadget("a")}}},
                                             {.skip = not_by_hand, .cluster = &cluster});
  EXPECT_TRUE(found.passed()) << found.report();
}

TEST(FaultsByHand, FindAnOwnerThatDoesNotTakeItsChildrenBack) {
  for (const char* id : {"1:restore", "1:orphan"}) {
    expect_found(Bug::trusts_only_the_reference, id, "configmaps/a/metadata/ownerReferences is missing");
  }
  expect_found(Bug::leaves_the_reference_off, "2:restore",
               "after the fault in stage 2: secrets/a/metadata/ownerReferences is missing");
}

TEST(FaultsByHand, FindAPasswordThatChanges) {
  for (const char* id : {"1:restore", "1:orphan"}) {
    expect_found(Bug::new_password_for_a_new_uid, id, "secrets/a/data/password has been generated anew");
  }
}

TEST(FaultsByHand, FindAChildThatIsSweptUpBeforeItsOwnerIsRestored) {
  expect_found(Bug::sweeps_up_ownerless_children, "1:restore", "secrets/a/data/password has been generated anew");
}

TEST(FaultsByHand, FindAnAnnotationThatDoesNotComeBackAfterAReplace) {
  expect_found(Bug::annotates_once, "1:replace", "a/metadata/annotations/seen is missing");
}

TEST(FaultsByHand, FindAnEditThatIsNotRepaired) {
  expect_found(Bug::never_repairs, "1:child-edited:configmaps:1", "configmaps/a/data/value is \"handedit\"");
}

TEST(FaultsByHand, FindAChildThatIsNotMadeAgain) {
  expect_found(Bug::makes_children_once, "1:child-deleted:configmaps:1", "configmaps/a is missing");
}

TEST(FaultsByHand, FindACopyThatIsTakenForAChild) {
  const std::string copy = "ConfigMap a-copy, a copy that somebody made of a child, has been ";
  expect_found(Bug::deletes_what_has_its_label, "1:child-copied", copy + "deleted");
  expect_found(Bug::adopts_what_has_its_label, "1:child-copied", copy + "changed");
}

TEST(FaultsByHand, FindACleanupThatDeletesWhatWasOrphaned) {
  for (const char* id : {"1:orphan", "1:orphan:slow-collector"}) {
    expect_found(Bug::deletes_children_itself, id, "Secret a has been deleted, though its owner's deletion");
  }
}

TEST(FaultsByHand, FindALabelThatStillNamesTheFormerOwner) {
  const auto reconcile = [](const Gadget& object, Pass<Gadget>& pass) {
    const ConfigMap child{.metadata = {.name = "a", .labels = {{"skeg.dev/owner-uid", object.metadata.uid}}}};
    if (!pass.get<ConfigMap>("a")) pass.client().create(child);
    return done();
  };
  expect_failure(testing::explore([&] { return gadget_operator(reconcile); }, {{.create = {gadget("a")}}},
                                  {.replay = "1:restore"}),
                 "1:restore", "is \"<former UID of Gadget a>\", but \"<UID of Gadget a>\"");
}

TEST(FaultsByHand, KeepUpWhatTheScenarioDidInTheRoleOfOthers) {
  const auto reconcile = [](const Gadget& object, Pass<Gadget>& pass) {
    Deployment wanted{.metadata = {.name = "a", .labels = {{"skeg.dev/owner-uid", object.metadata.uid}}}};
    wanted.spec.selector = LabelSelector{.matchLabels = {{"app", "a"}}};
    wanted.spec.template_ = {.metadata = {.labels = {{"app", "a"}}},
                             .spec = {.containers = {{.name = "main", .image = object.spec.value}}}};
    auto live = pass.get<Deployment>("a");
    if (!live || live->metadata.labels != wanted.metadata.labels ||
        live->spec.template_.spec.containers.at(0).image != object.spec.value) {
      live = pass.client().apply(wanted, {.force = true});
    }
    const Json seen = encode(*live);
    const bool rolled_out = value_at(seen, "status.observedGeneration") == value_at(seen, "metadata.generation");
    return rolled_out ? done() : waiting("RollingOut", "not yet");
  };
  const auto make_operator = [&] {
    Operator op{"roller"};
    op.control<Gadget>(reconcile).reads<Deployment>();
    return op;
  };
  const auto play_others = [](const Client& client) {
    const Json status{{"observedGeneration", encode(client.get<Deployment>("a").value())["metadata"]["generation"]}};
    client.patch<Deployment>("a", Patch::merge({{"status", status}}), {.subresource = "status"});
    client.patch<Gadget>("a", Patch::merge({{"metadata", {{"finalizers", {"example.com/other"}}}}}));
    ConfigMap dependant = config_map("dependant");
    dependant.metadata.ownerReferences.push_back(
        decode<OwnerReference>({{"apiVersion", "explorer.skeg.test/v1"},
                                {"kind", "Gadget"},
                                {"name", "a"},
                                {"uid", client.get<Gadget>("a").value().metadata.uid}}));
    client.create(dependant);
  };
  const Exploration found = testing::explore(make_operator,
                                             {{.create = {gadget("a")}},
                                              {.change = play_others},
                                              {.change = [](const Client& client) { set_value(client, "a", "two"); }}},
                                             {.skip = not_by_hand});
  EXPECT_TRUE(found.passed()) << found.report();
  EXPECT_THAT(ids(found, testing::ExploredRun::Verdict::passed),
              ::testing::IsSupersetOf({"2:child-edited:deployments.apps:1", "2:child-deleted:deployments.apps:1",
                                       "2:restore", "2:orphan", "3:child-edited:deployments.apps:1"}));
  // No new Deployment can be a generation ahead of its status, as this one is after stage 3.
  EXPECT_THAT(ids(found, testing::ExploredRun::Verdict::passed),
              ::testing::Each(::testing::Not(::testing::AnyOf("3:restore", "3:child-deleted:deployments.apps:1"))));
}

TEST(FaultsByHand, AreLeftOutOnlyByTheirRightNames) {
  EXPECT_THAT([] { (void)testing::explore([] { return keeper(Bug::none); }, life_of_a_gadget(), {.skip = {"edit"}}); },
              ThrowsMessage<UsageError>(HasSubstr("no fault called \"edit\": use one of crash-before,")));
}

}  // namespace
}  // namespace skeg::test::by_hand
