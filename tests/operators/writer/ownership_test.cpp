// Only what is ours is changed or deleted, and we keep track of it, in each way of writing.

#include "fixture.hpp"

namespace skeg::test {
namespace {

TEST_P(Writing, AnObjectThatAPersonMadeIsTakenOnlyOnceItIsHandedOver) {
  create("{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {password: theirs}}");
  const Json before = live("Secret", "db");
  const std::string secret = "{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {user: ours}}";
  put(secret);
  settle();
  ASSERT_EQ(live("Secret", "db"), before);
  const Object owner = owners().get("a").value();
  const std::string mark = owner.kind + "." + owner.apiVersion.substr(0, owner.apiVersion.find('/')) + "/" +
                           admin.default_namespace() + "/a";
  ASSERT_TRUE(reaches(AllOf(HasSubstr("/db exists already"), HasSubstr("skeg.dev/owner to " + mark))));
  ASSERT_TRUE(deletes());
  ASSERT_EQ(live("Secret", "db"), before);

  patch("Secret", "db", "metadata: {annotations: {skeg.dev/owner: " + mark + "}}");
  ASSERT_TRUE(keeps(secret));
  EXPECT_EQ(live("Secret", "db", "data"), yaml("{password: dGhlaXJz, user: b3Vycw==}"));
  ASSERT_TRUE(deletes());
  EXPECT_TRUE(goes("Secret", "db"));
}

TEST_P(Writing, AnotherOwnersObjectIsNeitherTakenNorDeletedAlsoOnceItIsOrphaned) {
  ASSERT_TRUE(keeps(config_map("data", "a: prod"), "prod"));
  const Json before = live("ConfigMap", "data");
  put(config_map("data", "a: trial"), "trial");
  settle("trial");
  ASSERT_EQ(live("ConfigMap", "data"), before);
  ASSERT_TRUE(reaches(AllOf(HasSubstr("belongs to"), HasSubstr(" prod with the UID")), "trial"));
  ASSERT_TRUE(deletes("trial"));
  await_collector();
  ASSERT_EQ(live("ConfigMap", "data"), before);

  ASSERT_TRUE(deletes("prod", Propagation::orphan));
  put(config_map("data", "a: trial"), "trial");
  EXPECT_TRUE(reaches(AllOf(HasSubstr("was made for"), HasSubstr("/prod;")), "trial"));
  EXPECT_EQ(live("ConfigMap", "data", "data.a"), "prod");
}

TEST_P(Writing, WhatWasOrphanedStaysAndReturnsToAnOwnerOfTheSameName) {
  chained = true;
  ASSERT_TRUE(keeps(config_map("settings") + config_map("data")));
  const Json uid = live("ConfigMap", "data", "metadata.uid");
  await_collector();
  // The operator comes to it only after the collector has removed the finalizer that shows what was asked for.
  owners().remove("a", {.propagation = Propagation::orphan});
  ASSERT_TRUE(eventually(
      [&] { return std::ranges::count(owners().get("a").value_or(Object{}).metadata.finalizers, "orphan") == 0; }));
  restart();
  settle();
  ASSERT_FALSE(owners().get("a"));
  ASSERT_TRUE(live("ConfigMap", "data", "metadata.ownerReferences").is_null());
  of("ConfigMap").remove("settings");
  await_collector();

  put(config_map("settings") + config_map("data"));
  settle();
  ASSERT_EQ(live("ConfigMap", "data", "metadata.uid"), uid);
  ASSERT_FALSE(live("ConfigMap", "data", "metadata.ownerReferences").is_null());
  ASSERT_TRUE(deletes());
  EXPECT_TRUE(goes("ConfigMap", "data"));
}

TEST_P(Writing, WhatAPersonReleasedIsNotTakenByALaterOwnerOfTheSameName) {
  ASSERT_TRUE(keeps(config_map("map") + config_map("precious")));
  patch("ConfigMap", "precious", "metadata: {ownerReferences: null}");
  ASSERT_TRUE(keeps(config_map("map")));
  ASSERT_TRUE(deletes());
  ASSERT_TRUE(goes("ConfigMap", "map"));
  ASSERT_TRUE(keeps(config_map("map")));
  ASSERT_TRUE(deletes());
  ASSERT_TRUE(goes("ConfigMap", "map"));
  await_collector();
  EXPECT_EQ(live("ConfigMap", "precious", "data.a"), "ours");
}

TEST_P(Writing, ACopyIsNotAChild) {
  ASSERT_TRUE(keeps(config_map("original")));
  Object copy = of("ConfigMap").get("original").value();
  copy.metadata = {.name = "bare", .annotations = copy.metadata.annotations, .labels = copy.metadata.labels};
  const Json bare = encode(admin.create(copy));
  copy.metadata.name = "referring";
  copy.metadata.ownerReferences = of("ConfigMap").get("original").value().metadata.ownerReferences;
  const Json referring = encode(admin.create(copy));
  ASSERT_TRUE(repairs());
  ASSERT_EQ(live("ConfigMap", "referring"), referring);

  put(config_map("bare"));
  ASSERT_TRUE(reaches(HasSubstr("is a copy of ConfigMap/" + admin.default_namespace() + "/original")));
  ASSERT_TRUE(deletes());
  ASSERT_TRUE(goes("ConfigMap", "original"));
  EXPECT_EQ(live("ConfigMap", "bare"), bare);
}

TEST_P(Writing, ARestoreGivesTheOwnerItsChildrenBack) {
  chained = true;
  const std::string secret = "{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {user: ours}},";
  ASSERT_TRUE(keeps(secret + config_map("map", "a: ours, b: ours")));
  patch("Secret", "login", "stringData: {password: generated}");
  const Json data = live("Secret", "login", "data");
  const Json run = live("Secret", "login", "metadata.annotations")["kudo.dev/last-plan-execution-uid"];
  restore({"Secret", "ConfigMap"});
  settle();
  ASSERT_EQ(live("Secret", "login", "metadata.ownerReferences")[0]["uid"], owners().get("a").value().metadata.uid);
  ASSERT_TRUE(reaches("Ready"));
  EXPECT_EQ(live("Secret", "login", "data"), data);
  EXPECT_EQ(live("Secret", "login", "metadata.annotations")["kudo.dev/last-plan-execution-uid"], run);
  EXPECT_EQ(of("ControllerRevision").list().to_vector().size(), GetParam() == Way::plan ? 1U : 0U);
  expect_silence();

  ASSERT_TRUE(keeps(secret + config_map("map", "a: ours")));
  EXPECT_EQ(live("ConfigMap", "map", "data"), yaml("a: ours")) << "the restore must not keep a share in our fields";
  ASSERT_TRUE(deletes());
  EXPECT_TRUE(goes("Secret", "login") && goes("ConfigMap", "map"));
}

TEST_P(Writing, ARestoreUnderAnotherNamespaceDoesToo) {
  ASSERT_TRUE(keeps(config_map("map")));
  patch("ConfigMap", "map", "data: {b: generated}");
  restore({"ConfigMap"}, writing_cluster().make_namespace());
  settle();
  ASSERT_EQ(live("ConfigMap", "map", "metadata.ownerReferences")[0]["uid"], owners().get("a").value().metadata.uid);
  EXPECT_EQ(live("ConfigMap", "map", "data"), yaml("{a: ours, b: generated}"));
  expect_silence();
}

TEST_P(Writing, AnOwnerThatIsMadeFromAnExportWithoutItsChildrenGetsNewOnes) {
  ASSERT_TRUE(keeps(config_map("map")));
  Object exported = owners().get("a").value();
  const Json uid = live("ConfigMap", "map", "metadata.uid");
  ASSERT_TRUE(deletes());
  exported.metadata = {.name = "a", .annotations = exported.metadata.annotations};
  owners().create(exported);
  ASSERT_TRUE(reaches("Ready"));
  EXPECT_THAT(live("ConfigMap", "map", "metadata.uid"), AllOf(Not(uid), Not(Json())));
}

TEST_P(Writing, KubectlReplaceLosesNoChildAlsoWhileTheOperatorIsDown) {
  const std::string binding =
      "{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: access}, roleRef: {apiGroup: "
      "rbac.authorization.k8s.io, kind: ClusterRole, name: view}, subjects: [{kind: User, name: someone}]}";
  ASSERT_TRUE(keeps(config_map("map") + binding));
  const Object before = owners().get("a").value();
  Object replacement = manifest(config_map("map"));
  replacement.metadata.resourceVersion = before.metadata.resourceVersion;
  owners().update(replacement);
  restart();
  ASSERT_TRUE(reaches("Ready"));
  const ObjectMeta after = owners().get("a").value().metadata;
  EXPECT_EQ(after.finalizers, before.metadata.finalizers);
  ASSERT_THAT(Json(after.annotations).dump(), HasSubstr(GetParam() == Way::plan ? "RoleBinding.v1" : "/RoleBinding"));
  // A plan prunes nothing.
  EXPECT_TRUE(GetParam() == Way::plan ? !live("RoleBinding", "access").is_null() : goes("RoleBinding", "access"));
  expect_silence();
}

}  // namespace
}  // namespace skeg::test
