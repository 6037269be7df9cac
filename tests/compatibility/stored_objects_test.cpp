// What passes store: marks on children and owners, finalizers, field managers, statuses and Events.

#include <gmock/gmock.h>

#include <skeg/testing/stepper.hpp>

#include "samples.hpp"
#include "stored/operators.hpp"

namespace compatibility {
namespace {

namespace core = skeg::k8s::core::v1;

class StoredObjects : public ::testing::Test {
 protected:
  skeg::testing::Step step(const std::string& name) {
    skeg::testing::Step taken = stepper.step<Archive>({"stored-objects", name});
    EXPECT_EQ(taken.error, "");
    return taken;
  }

  const std::vector<skeg::Object> objects = restore("objects.yaml");
  const skeg::Client client = cluster().client().in("stored-objects");
  skeg::testing::Stepper stepper{archive_operator(),
                                 {.cluster = &cluster(), .watch_namespaces = {"stored-objects", "stored-mirror"}}};
};

TEST_F(StoredObjects, AreReadWhole) {
  expect_read_whole<Archive>(objects);
  expect_read_whole<core::ConfigMap>(objects);
  expect_read_whole<core::Secret>(objects);
  expect_read_whole<core::ServiceAccount>(objects);
}

TEST_F(StoredObjects, GetOneWriteToTheirMetadata) {
  for (const char* name : {"open", "stuck", "broken"}) {
    expect_no_repeats(step(name).writes);
    EXPECT_THAT(step(name).writes, ::testing::IsEmpty()) << name;
  }
  for (const skeg::Object& object : objects) expect_only_marked(object);
  EXPECT_TRUE(client.get<core::Secret>("open-once").value().metadata.annotations.contains("skeg.dev/owner"));
}

TEST_F(StoredObjects, GetAnEventLikeTheStoredOneBesideIt) {
  const auto stored = std::ranges::find(objects, "Event", &skeg::Object::kind);
  ASSERT_NE(stored, objects.end());
  const skeg::Client events = client.of(skeg::resource_of<core::Event>());
  std::set<std::string> earlier;
  for (const skeg::Object& event : events.list()) earlier.insert(event.metadata.name);

  step("open");
  skeg::Object sent;
  ASSERT_TRUE(skeg::testing::eventually([&] {
    for (const skeg::Object& event : events.list()) {
      if (!earlier.contains(event.metadata.name)) sent = event;
    }
    return !sent.metadata.name.empty();
  }));
  for (const char* field : {"action", "involvedObject", "message", "reason", "reportingComponent", "type"}) {
    EXPECT_EQ(sent.fields[field], stored->fields.at(field)) << field;
  }
  expect_untouched(*stored);
}

TEST_F(StoredObjects, ArePrunedAndWithdrawn) {
  client.modify<Archive>("open", [](Archive& archive) { archive.spec.mirror.clear(); });
  EXPECT_TRUE(step("open").is_done());

  EXPECT_FALSE(client.get<core::ConfigMap>({"stored-mirror", "open"}));
  EXPECT_FALSE(client.get<core::Secret>("open-applied"));
  EXPECT_FALSE(client.get<core::Secret>("open-once"));
  EXPECT_FALSE(client.get<core::ServiceAccount>("open"));
  EXPECT_TRUE(client.get<core::ConfigMap>("open-record"));
  EXPECT_EQ(client.get<core::ConfigMap>("open").value().data.at("visits"), "7");
  EXPECT_THAT(client.get<core::ConfigMap>("index").value().data,
              ::testing::ElementsAre(::testing::Pair("theirs", "kept")));
}

TEST_F(StoredObjects, LoseTheirFinalizersAndTheirChildrenByLabel) {
  // This keeps the garbage collector away from the samples, which the next test puts back.
  client.modify<Archive>("open",
                         [](Archive& archive) { archive.metadata.finalizers.emplace_back("test.skeg.dev/hold"); });
  client.remove<Archive>("open");
  for (int passes = 0; passes < 3; ++passes) step("open");

  EXPECT_THAT(client.get<Archive>("open").value().metadata.finalizers, ::testing::ElementsAre("test.skeg.dev/hold"));
  EXPECT_FALSE(client.get<core::ConfigMap>({"stored-mirror", "open"}));
  EXPECT_TRUE(client.get<core::ConfigMap>("open-record"));
}

}  // namespace
}  // namespace compatibility
