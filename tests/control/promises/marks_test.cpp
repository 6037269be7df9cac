// Promise 11, for what only a reconciler can do: children by label, `create_once` and `contribute`. The rest is in
// tests/operators/writer.

#include "rig.hpp"

namespace skeg::test {
namespace {

class Marks : public Rig {
 protected:
  /// One child of each sort, and no "extra" ones once the Thing has a `ref`.
  void SetUp() override {
    options.namespaces.push_back(far);
    control<Thing>([this](const Thing& thing, Pass<Thing>& pass) {
      pass.create_once<ConfigMap>("password", [this] { return config_map("", std::to_string(++passwords)); });
      pass.apply(ConfigMap{.metadata = {.name = "mirror", .namespace_ = far}}, {.owner = Owner::label});
      if (thing.spec.ref.empty()) {
        pass.apply(ConfigMap{.metadata = {.name = "extra", .namespace_ = far}}, {.owner = Owner::label});
        pass.apply(config_map("extra", "1"));
      } else if (thing.spec.ref == "keep") {
        pass.keep<ConfigMap>({far, "extra"});
        pass.keep<ConfigMap>("extra");
      }
      pass.prune();
      return done();
    }).owns<ConfigMap>();
    create("a");
    start();
    ASSERT_TRUE(becomes_ready("a"));
  }

  static ConfigMap as_restored(ConfigMap map) {
    const ObjectMeta& was = map.metadata;
    map.metadata = ObjectMeta{
        .name = was.name, .annotations = was.annotations, .labels = was.labels, .namespace_ = was.namespace_};
    return map;
  }

  void restore_with(const std::string& ref) {
    stop();
    const ObjectMeta owner = thing("a").metadata;
    std::vector<ConfigMap> backup;
    for (const Key& key : children) backup.push_back(as_restored(admin.get<ConfigMap>(key).value()));
    admin.patch<Thing>("a", Patch::merge({{"metadata", {{"finalizers", nullptr}}}}));
    admin.remove<Thing>("a");
    for (const Key& key : children) admin.remove<ConfigMap>(key);
    for (const ConfigMap& child : backup) admin.create(child);
    start();
    settle();
    admin.create(Thing{.metadata = {.name = "a", .annotations = owner.annotations, .finalizers = owner.finalizers},
                       .spec = {.ref = ref}});
    settle();
  }

  bool exists(const Key& key) const { return admin.get<ConfigMap>(key).has_value(); }

  void expect_all_to_go_with_the_owner() {
    admin.remove<Thing>("a");
    ASSERT_TRUE(goes("a"));
    for (const Key& key : children) EXPECT_TRUE(eventually([&] { return !exists(key); })) << key.str();
  }

  const std::string far = cluster().make_namespace();
  const std::vector<Key> children{{home, "password"}, {home, "extra"}, {far, "mirror"}, {far, "extra"}};
  std::atomic<int> passwords = 0;
};

TEST_F(Marks, ARestoreKeepsThePasswordAndTiesEveryChildAgain) {
  restore_with("keep");
  ASSERT_EQ(condition("a").status, "True") << condition("a").message;
  EXPECT_EQ(config_value("password"), "1");
  EXPECT_EQ(passwords, 1);
  for (const Key& key : children) EXPECT_TRUE(exists(key)) << key.str();
  expect_all_to_go_with_the_owner();
}

TEST_F(Marks, ARestoredChildThatIsNoLongerWantedIsPruned) {
  restore_with("drop");
  EXPECT_FALSE(exists("extra"));
  EXPECT_FALSE(exists({far, "extra"}));
}

TEST_F(Marks, ACopyOfAChildByLabelIsNotAChild) {
  ConfigMap copy = as_restored(admin.get<ConfigMap>({far, "mirror"}).value());
  copy.metadata.name = "renamed";
  admin.create(copy);
  copy.metadata.name = "mirror";
  copy.metadata.namespace_ = home;
  admin.create(copy);
  // As an earlier release marked its children.
  std::erase_if(copy.metadata.annotations, [](const auto& entry) { return entry.first != "skeg.dev/controller"; });
  copy.metadata.name = "old";
  admin.create(copy);
  settle();
  expect_all_to_go_with_the_owner();
  EXPECT_TRUE(exists({far, "renamed"}));
  EXPECT_TRUE(exists("mirror"));
  EXPECT_TRUE(exists("old"));
}

TEST_F(Marks, AnOrphaningDeleteKeepsChildrenByLabelAlsoWhileWeAreDown) {
  stop();
  admin.remove<Thing>("a", {.propagation = Propagation::orphan});
  ASSERT_TRUE(eventually([&] { return thing("a").metadata.finalizers.size() == 1; }));
  start();
  ASSERT_TRUE(goes("a"));
  ASSERT_TRUE(exists({far, "mirror"}));
  create("a");
  ASSERT_TRUE(becomes_ready("a"));
  expect_all_to_go_with_the_owner();
}

TEST_F(Marks, AChildThatAPersonReleasedStaysButOneRestoredAloneIsTiedAgain) {
  stop();
  admin.patch<Thing>("a", Patch::merge({{"spec", {{"ref", "drop"}}}}));
  admin.patch<ConfigMap>("extra", Patch::merge({{"metadata", {{"ownerReferences", nullptr}}}}));
  const ConfigMap backup = as_restored(admin.get<ConfigMap>("password").value());
  admin.remove<ConfigMap>("password");
  admin.create(backup);
  const Json old_entry =
      parse_json(R"({"manager": "main", "operation": "Update", "apiVersion": "v1", "fieldsType": "FieldsV1",
                                        "time": "2020-01-01T00:00:00Z", "fieldsV1": {"f:data": {"f:value": {}}}})");
  admin.patch<ConfigMap>("password", Patch::merge({{"metadata", {{"managedFields", Json::array({old_entry})}}}}));
  start();
  settle();
  ASSERT_EQ(condition("a").status, "True") << condition("a").message;
  admin.remove<Thing>("a");
  EXPECT_TRUE(eventually([&] { return !exists("password"); }));
  EXPECT_THAT(admin.get<ConfigMap>("extra").value().metadata.ownerReferences, IsEmpty());
}

TEST_F(Marks, AFinalizerThatReplaceDroppedComesBack) {
  settle();
  admin.update(Thing{.metadata = {.name = "a", .resourceVersion = thing("a").metadata.resourceVersion}});
  settle();
  EXPECT_THAT(thing("a").metadata.finalizers, ElementsAre("skeg.dev/children.main"));
  expect_all_to_go_with_the_owner();
}

TEST_F(Marks, ReferencesFollowTheOwnersKindToItsPresentVersion) {
  admin.patch<Thing>("a", Patch::merge({{"spec", {{"ref", "keep"}}}}));
  settle();
  stop();
  for (const char* name : {"password", "extra"}) {
    admin.modify<ConfigMap>(
        name, [](ConfigMap& map) { map.metadata.ownerReferences.at(0).apiVersion = "test.skeg.dev/v1alpha1"; });
  }
  start();
  settle();
  for (const char* name : {"password", "extra"}) {
    ASSERT_EQ(admin.get<ConfigMap>(name).value().metadata.ownerReferences.at(0).apiVersion, "test.skeg.dev/v1") << name;
  }
  expect_all_to_go_with_the_owner();
}

using Contributing = Rig;

TEST_F(Contributing, SeveralCallsForOneObjectAddUp) {
  control<Thing>([](const Thing& thing, Pass<Thing>& pass) {
    for (const char letter : thing.spec.value) {
      pass.contribute(ConfigMap{.metadata = {.name = "shared", .labels = {{std::string(1, letter), "x"}}}});
    }
    return done();
  }).contributes<ConfigMap>();
  const auto labels = [&] { return admin.get<ConfigMap>("shared").value().metadata.labels; };
  put_config("shared", "theirs");
  create("a", {.value = "pqr"});
  start();
  settle();
  ASSERT_EQ(labels(), (Labels{{"p", "x"}, {"q", "x"}, {"r", "x"}}));
  relay.clear_requests();
  start();
  settle();
  EXPECT_THAT(writes(), IsEmpty());

  stop();
  edit("a", "r");
  start();
  settle();
  EXPECT_EQ(labels(), (Labels{{"r", "x"}}));
}

}  // namespace
}  // namespace skeg::test
