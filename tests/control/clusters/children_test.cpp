#include <skeg/k8s/batch/v1.hpp>

#include "fleet.hpp"

namespace skeg::test {
namespace {

using k8s::batch::v1::Job;

class SpokeChildren : public Fleet {
 protected:
  /// Starts the operator, and waits until the Crate "a" has its ConfigMap.
  void start_with_a(Reconciler<Crate> reconcile = ship) {
    create("a");
    start(std::move(reconcile));
    ASSERT_TRUE(becomes_ready("a"));
  }

  /// Takes a Crate away without its cleanup, and creates it again as a backup would.
  std::string restore(const std::string& name) const {
    Crate backup = hub.get<Crate>(name).value();
    hub.patch<Crate>(name, Patch::merge({{"metadata", {{"finalizers", nullptr}}}}));
    hub.remove<Crate>(name);
    backup.metadata = {
        .name = name, .annotations = backup.metadata.annotations, .finalizers = backup.metadata.finalizers};
    return hub.create(backup).metadata.uid;
  }

  void replace_with_kubectl(const Crate& crate) const {
    hub_cluster().kubectl({"replace", "--validate=false", "-n", hub.default_namespace(), "-f", "-"},
                          encode(crate).dump());
  }

  bool regains_finalizer(const std::string& name) const {
    return eventually([&] { return !hub.get<Crate>(name).value().metadata.finalizers.empty(); });
  }
};

TEST_F(SpokeChildren, AreTiedByLabelOnceTheOwnerKnowsWhereTheyAre) {
  start_with_a();
  EXPECT_THAT(take_writes(), ElementsAre("patch crates.test.skeg.dev a", "apply configmaps a of the cluster eu"));
  const ObjectMeta owner = hub.get<Crate>("a").value().metadata;
  ObjectMeta child = spoke.get<ConfigMap>("a").value().metadata;
  EXPECT_EQ(child.labels["skeg.dev/owner-uid"], owner.uid);
  EXPECT_THAT(child.ownerReferences, IsEmpty());
  EXPECT_THAT(owner.finalizers, ElementsAre("skeg.dev/children.shipper"));
  EXPECT_EQ(places("a"), "eu:" + hub.default_namespace() + ":v1/ConfigMap:" + owner.uid);
  EXPECT_EQ(value_in(hub, "a"), "absent");
}

TEST_F(SpokeChildren, AreRepaired) {
  start_with_a();
  spoke.patch<ConfigMap>("a", Patch::merge({{"data", {{"value", "edited"}}}}));
  EXPECT_TRUE(arrives("a", "1"));
  spoke.remove<ConfigMap>("a");
  EXPECT_TRUE(arrives("a", "1"));
}

TEST_F(SpokeChildren, CostNoWriteWhileNothingDiffersNorAfterARestart) {
  start_with_a();
  take_writes();
  ASSERT_TRUE(passes_again("a"));
  start();
  ASSERT_TRUE(passes_again("a"));
  EXPECT_THAT(take_writes(), IsEmpty());
}

TEST_F(SpokeChildren, ArePrunedFromAClusterThatThePassNoLongerMentions) {
  start_with_a();
  stop();
  edit("a", {{"clusters", nullptr}});
  start();
  ASSERT_TRUE(becomes_ready("a"));
  EXPECT_EQ(value_in(spoke, "a"), "absent");
  EXPECT_EQ(places("a"), "");
}

TEST_F(SpokeChildren, ArePrunedOnlyInTheClusterThatIsAskedTo) {
  register_cluster(hub, "us", hub_cluster().config());
  start_with_a([](const Crate& crate, Pass<Crate>& pass) {
    for (const char* name : {"eu", "us"})
      pass.cluster(name).apply(ConfigMap{.metadata = {.name = "v" + crate.spec.value}});
    pass.cluster("eu").prune();
    pass.status().seen = std::to_string(pass.cluster("us").owned<ConfigMap>().size());
    return done();
  });
  edit("a", {{"value", "2"}});
  ASSERT_TRUE(becomes_ready("a"));
  EXPECT_FALSE(spoke.get<ConfigMap>("v1"));
  EXPECT_TRUE(spoke.get<ConfigMap>("v2"));
  EXPECT_TRUE(hub.get<ConfigMap>("v1"));
  EXPECT_TRUE(sees("a", "2"));
}

TEST_F(SpokeChildren, AreNotPrunedByAPassThatSwallowedAFailureToReachThem) {
  start_with_a([](const Crate& crate, Pass<Crate>& pass) {
    try {
      return ship(crate, pass);
    } catch (const Error&) {
      pass.prune();
      return done();
    }
  });
  edit("a", {{"clusters", {"unknown", "eu"}}});
  ASSERT_TRUE(becomes_ready("a"));
  EXPECT_EQ(value_in(spoke, "a"), "1");
}

TEST_F(SpokeChildren, HoldTheirOwnerUntilTheyHaveGone) {
  start_with_a();
  spoke.patch<ConfigMap>("a", Patch::merge({{"metadata", {{"finalizers", {"test.skeg.dev/hold"}}}}}));
  hub.remove<Crate>("a");
  ASSERT_TRUE(reports("a", "DeletingChildren", "1 of its children"));
  spoke.patch<ConfigMap>("a", Patch::merge({{"metadata", {{"finalizers", nullptr}}}}));
  EXPECT_TRUE(goes("a"));
  EXPECT_EQ(value_in(spoke, "a"), "absent");
}

TEST_F(SpokeChildren, GoWithAnOwnerThatWasDeletedWhileTheOperatorWasDown) {
  start_with_a();
  stop();
  hub.remove<Crate>("a");
  start();
  EXPECT_TRUE(goes("a"));
  EXPECT_EQ(value_in(spoke, "a"), "absent");
}

TEST_F(SpokeChildren, AreFoundAfterAReplaceThatAlsoDropsTheirCluster) {
  start_with_a();
  stop();
  replace_with_kubectl({.metadata = {.name = "a"}});
  ASSERT_EQ(places("a"), "");
  start([](const Crate&, Pass<Crate>&) { return done(); });
  ASSERT_TRUE(regains_finalizer("a"));
  hub.remove<Crate>("a");
  EXPECT_TRUE(goes("a"));
  EXPECT_EQ(value_in(spoke, "a"), "absent");
}

TEST_F(SpokeChildren, KeepTheirFinalizerOnAnOwnerThatIsReplacedDuringAnOutage) {
  testing::Relay relay(spoke_cluster().config());
  register_cluster(hub, "eu", relay.config());
  start_with_a();
  stop();
  const testing::Rule outage = relay.drop_request({}, testing::Times::always);
  replace_with_kubectl({.metadata = {.name = "a"}, .spec = {.clusters = {"eu"}}});
  start();
  ASSERT_TRUE(reports("a", "SourceNotReady", "the cluster eu"));
  hub.remove<Crate>("a");
  ASSERT_TRUE(hub.get<Crate>("a"));
  outage.release();
  EXPECT_TRUE(goes("a"));
  EXPECT_EQ(value_in(spoke, "a"), "absent");
}

TEST_F(SpokeChildren, AreTiedToARestoredOwner) {
  start_with_a();
  stop();
  const std::string child = spoke.get<ConfigMap>("a").value().metadata.uid;
  const std::string owner = restore("a");
  start();
  ASSERT_TRUE(becomes_ready("a"));
  ObjectMeta tied = spoke.get<ConfigMap>("a").value().metadata;
  EXPECT_EQ(tied.uid, child);
  EXPECT_EQ(tied.labels["skeg.dev/owner-uid"], owner);
  EXPECT_EQ(places("a"), "eu:" + hub.default_namespace() + ":v1/ConfigMap:" + owner);
}

TEST_F(SpokeChildren, GoWithARestoredOwnerThatNeverHadAPass) {
  start_with_a();
  stop();
  restore("a");
  hub.remove<Crate>("a");
  start();
  EXPECT_TRUE(goes("a"));
  EXPECT_EQ(value_in(spoke, "a"), "absent");
}

TEST_F(SpokeChildren, OutliveAnOrphaningDelete) {
  start_with_a();
  hub.remove<Crate>("a", {.propagation = Propagation::orphan});
  // No garbage collector takes its own finalizer off here.
  EXPECT_TRUE(eventually(
      [&] { return hub.get<Crate>("a").value().metadata.finalizers == std::vector<std::string>{"orphan"}; }));
  EXPECT_EQ(value_in(spoke, "a"), "1");
}

TEST_F(SpokeChildren, AreLeftWithAWarningIfTheirClusterIsNoLongerKnown) {
  start_with_a();
  hub.remove<Secret>("eu");
  ASSERT_TRUE(reports("a", "ReconcileError", "there is no cluster eu"));
  hub.remove<Crate>("a");
  EXPECT_TRUE(goes("a"));
  EXPECT_TRUE(has_event("ClusterUnknown"));
  EXPECT_EQ(value_in(spoke, "a"), "1");
}

TEST_F(SpokeChildren, OfANamesakeInAnotherHubAreLeftAlone) {
  // The spoke's control plane is the second hub.
  register_cluster(spoke, "eu", spoke_cluster().config());
  spoke.create(Crate{.metadata = {.name = "a"}, .spec = {.clusters = {"eu"}, .value = "theirs"}});
  {
    const RunningOperator second =
        shipping_operator().start({.config = spoke_cluster().config(), .watch_namespaces = options.namespaces});
    ASSERT_TRUE(arrives("a", "theirs"));
  }
  const std::string version = spoke.get<ConfigMap>("a").value().metadata.resourceVersion;

  // A child of our own beside theirs makes prune and cleanup look there.
  start_with_a([](const Crate& crate, Pass<Crate>& pass) {
    pass.cluster("eu").apply(ConfigMap{.metadata = {.name = "ours"}});
    pass.prune();
    return crate.spec.value == "1" ? done() : ship(crate, pass);
  });
  edit("a", {{"value", "2"}});
  EXPECT_TRUE(reports("a", "ReconcileError", "exists already and belongs to"));
  hub.remove<Crate>("a");
  EXPECT_TRUE(goes("a"));
  EXPECT_FALSE(spoke.get<ConfigMap>("ours"));
  EXPECT_EQ(spoke.get<ConfigMap>("a").value().metadata.resourceVersion, version);
}

TEST_F(SpokeChildren, NeedRightsOnlyInTheirOwnNamespace) {
  register_cluster(hub, "eu", confined_account(spoke, "tenant"));
  start_with_a();
  spoke.remove<ConfigMap>("a");
  EXPECT_TRUE(arrives("a", "1"));
  stop();
  hub.remove<Crate>("a");
  start();
  EXPECT_TRUE(goes("a"));
  EXPECT_EQ(value_in(spoke, "a"), "absent");
}

TEST_F(SpokeChildren, MayBeUntypedClusterScopedOrInAnotherNamespace) {
  const std::string other = spoke_cluster().make_namespace();
  const auto reconcile = [other](const Crate&, Pass<Crate>& pass) {
    Access eu = pass.cluster("eu");
    eu.apply(decode<Object>(
        {{"apiVersion", "v1"}, {"kind", "ConfigMap"}, {"metadata", {{"name", "a"}, {"namespace", other}}}}));
    eu.apply(decode<Object>(
        {{"apiVersion", "rbac.authorization.k8s.io/v1"}, {"kind", "ClusterRole"}, {"metadata", {{"name", other}}}}));
    pass.prune();
    return done();
  };
  start_with_a(reconcile);
  const Client roles = spoke.of(spoke.resolve("rbac.authorization.k8s.io/v1", "ClusterRole"));
  EXPECT_TRUE(roles.get_metadata(other));
  EXPECT_TRUE(spoke.get<ConfigMap>({other, "a"}));

  stop();
  hub.remove<Crate>("a");
  start(reconcile);
  EXPECT_TRUE(goes("a"));
  EXPECT_FALSE(roles.get_metadata(other));
  EXPECT_FALSE(spoke.get<ConfigMap>({other, "a"}));
}

TEST_F(SpokeChildren, MayHaveTheKindAndNameOfTheirOwner) {
  start_with_a([](const Crate& crate, Pass<Crate>& pass) {
    const Crate copy{.metadata = {.name = crate.metadata.name}, .spec = {.value = crate.spec.value}};
    pass.status().seen = pass.cluster("eu").apply(copy).status.seen;
    return done();
  });
  spoke.patch<Crate>("a", Patch::merge({{"status", {{"seen", "by the spoke"}}}}), {.subresource = "status"});
  EXPECT_TRUE(sees("a", "by the spoke"));
  hub.remove<Crate>("a");
  EXPECT_TRUE(goes("a"));
  EXPECT_FALSE(spoke.get<Crate>("a"));
}

TEST_F(SpokeChildren, ThatAreExpiredJobsDoNotRunAgain) {
  const auto reconcile = [](const Crate&, Pass<Crate>& pass) {
    Job job{.metadata = {.name = "once"}};
    job.spec.ttlSecondsAfterFinished = 0;
    job.spec.template_.spec.restartPolicy = "Never";
    job.spec.template_.spec.containers = {{.name = "main", .image = "none"}};
    pass.status().seen =
        encode(pass.cluster("eu").apply(job)).value("/status/succeeded"_json_pointer, 0) == 1 ? "done" : "";
    pass.prune();
    return done();
  };
  start_with_a(reconcile);
  EXPECT_NE(spoke.get<Job>("once").value().spec.ttlSecondsAfterFinished, 0);

  // The test stands in for the controllers of Jobs and of their times to live.
  const Json finished = Json::parse(R"({"status": {"succeeded": 1,
      "startTime": "2024-01-01T00:00:00Z", "completionTime": "2024-01-01T00:00:01Z",
      "conditions": [{"type": "SuccessCriteriaMet", "status": "True"}, {"type": "Complete", "status": "True"}]}})");
  spoke.patch<Job>("once", Patch::merge(finished), {.subresource = "status"});
  ASSERT_TRUE(eventually([&] { return spoke.get<Job>("once").value().spec.ttlSecondsAfterFinished == 0; }));
  spoke.remove<Job>("once", {.propagation = Propagation::background});

  start(reconcile);
  ASSERT_TRUE(passes_again("a"));
  EXPECT_TRUE(sees("a", "done"));
  EXPECT_FALSE(spoke.get<Job>("once"));
}

}  // namespace
}  // namespace skeg::test
