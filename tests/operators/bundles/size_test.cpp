// Bundles that leave little room for their status, or that make a pass hold much.

#include "fixture.hpp"

namespace skeg::bundles {
namespace {

std::string long_name(int number) { return std::string(240, 'n') + std::to_string(number); }

class LargeBundle : public BundleTest {
 protected:
  /// Pads the entries to `bytes` of JSON, with one more whose padding is never applied.
  void put_padded(const std::string& entries, std::size_t bytes) const {
    Object bundle = bundle_of(entries + config_map("padded"));
    bundle.fields["spec"]["resources"].back()["spec"]["object"]["status"] =
        std::string(bytes - bundle.fields.dump().size(), 'x');
    store(bundle);
  }

  // Not by an apply, whose `managedFields` the server cannot drop.
  void store(const Object& bundle) const {
    if (!of("Bundle").get_metadata("b"))
      admin.create(bundle);
    else
      of("Bundle").patch("b", Patch::merge(bundle.fields));
  }

  void expect_stored_for_good() {
    EXPECT_EQ(last.error, "");
    stepper.advance(2s);
    step();
    EXPECT_THAT(last.writes, IsEmpty());
  }
};

TEST_F(LargeBundle, ListsOnlyTheEntriesThatNeedAttention) {
  std::string entries;
  for (int i = 0; i < 80; ++i) entries += config_map(long_name(i));
  put_padded(entries + sleeper("z") + config_map("late", "", "{resource: z}"), 1'540'000);
  step();
  EXPECT_THAT(state(), AllOf(StartsWith("InProgress"), HasSubstr("leaves out 81 entries")));
  EXPECT_THAT(state("z"), StartsWith("InProgress"));
  EXPECT_THAT(state("late"), StartsWith("Blocked"));
  expect_stored_for_good();

  wake("z");
  step();
  EXPECT_THAT(state(), AllOf(StartsWith("Ready"), HasSubstr("leaves out 83 entries")));
}

TEST_F(LargeBundle, ListsFailuresFirstAndCountsTheirMessagesAsTheServerStoresThem) {
  std::string entries;
  for (int i = 0; i < 40; ++i) entries += config_map("blocked" + std::to_string(i), "", "{resource: bad0}");
  // Each of these characters is stored as six bytes, in the spec and in the message.
  const std::string placeholder = "a: '!{" + std::string(1900, '<') + "}'";
  for (int i = 0; i < 70; ++i) entries += config_map("bad" + std::to_string(i), placeholder);
  put_and_step(entries);
  EXPECT_THAT(state(), AllOf(StartsWith("TerminalError"), HasSubstr("leaves out")));
  EXPECT_THAT(state("bad0"), HasSubstr("no reference of this entry is named"));
  expect_stored_for_good();
}

TEST_F(LargeBundle, ListsSomeOfTheObjectsToDeleteAndDeletesAll) {
  std::string entries;
  for (int i = 0; i < 120; ++i) entries += config_map(long_name(i));
  put_padded(entries, 1'545'000);
  step();
  put_padded(sleeper("z"), 1'545'000);
  step();
  EXPECT_THAT(state(), AllOf(StartsWith("InProgress"), HasSubstr("objects to delete")));
  EXPECT_THAT(objects_to_delete(), Not(IsEmpty()));
  expect_stored_for_good();

  wake("z");
  step();
  EXPECT_TRUE(is_going("ConfigMap", long_name(99)));
}

TEST_F(LargeBundle, IsRefusedUntouchedIfNoUsefulStatusFits) {
  put_padded("", 1'560'000);
  EXPECT_THAT(step(), IsEmpty());
  EXPECT_THAT(state(), AllOf(StartsWith("TerminalError"), HasSubstr("the limit is 1550000")));
  expect_stored_for_good();
}

TEST_F(LargeBundle, SaysWhyInAnEventAloneIfNoStatusFits) {
  put_padded("", 1'571'900);
  EXPECT_THAT(step(), IsEmpty());
  EXPECT_EQ(state(), "none");
  ASSERT_EQ(last.error, "");
  EXPECT_TRUE(eventually([&] {
    return std::ranges::any_of(of("Event").list().to_vector(), [](const Object& event) {
      return text_at(event.fields, "note").find("the limit is 1550000") != std::string::npos;
    });
  }));
  expect_stored_for_good();
}

// 25,000 values, which count as 1.6 MB.
TEST_F(LargeBundle, HoldsAnObjectOnlyUntilItsLastReaderAndOnlyUpToALimit) {
  const auto sleepers = [&](bool read_at_the_end) {
    std::string numbers;
    for (int i = 0; i < 25'000; ++i) numbers += "0,";
    std::string entries = sleeper("z0", "list: [" + numbers + "]");
    std::string all;
    for (int i = 1; i < 23; ++i) {
      const std::string earlier = "z" + std::to_string(i - 1);
      entries +=
          sleeper("z" + std::to_string(i), "list: '!{l}'", "{name: l, resource: " + earlier + ", path: spec.list}");
      all += "{name: " + earlier + ", resource: " + earlier + ", path: kind},";
    }
    Object bundle = bundle_of(entries + config_map("last", "", read_at_the_end ? all : ""));
    for (Json& each : bundle.fields["spec"]["resources"])
      each["readyWhen"] = yaml("[{path: metadata.namespace, value: " + admin.default_namespace() + "}]");
    store(bundle);
    step();
  };
  sleepers(false);
  EXPECT_EQ(state(), "Ready");
  sleepers(true);
  EXPECT_THAT(state("z20"), AllOf(StartsWith("TerminalError"), HasSubstr("32 MiB")));
}

}  // namespace
}  // namespace skeg::bundles
