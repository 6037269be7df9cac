#include <future>
#include <ranges>

#include <skeg/k8s/rbac/v1.hpp>
#include <skeg/testing/relay.hpp>

#include "client/requests/call.hpp"
#include "fixture.hpp"

namespace skeg::test {
namespace {

using namespace std::chrono_literals;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

static_assert(std::ranges::input_range<Results<Pod>>);

struct Reads : Requests {
  /// A view that records the format of each reply.
  Client observed(const Client& base) {
    return detail::intercepted(base, [this](detail::Call& call, const auto& next) {
      detail::Reply reply = next(call);
      formats.push_back(reply.format);
      return reply;
    });
  }

  std::vector<detail::Format> formats;
};

TEST_F(Reads, GetGivesTheObjectOrNothing) {
  client.create(config_map("here", "yes"));
  EXPECT_EQ(client.get<ConfigMap>("here").value().data.at("key"), "yes");
  EXPECT_FALSE(client.get<ConfigMap>("gone"));
  EXPECT_FALSE(client.get<ConfigMap>({"no-such-namespace", "here"}));
  EXPECT_FALSE(client.get<Gadget>("gone"));
  EXPECT_TRUE(client.in("default").get<ConfigMap>({home, "here"}));
  EXPECT_TRUE(client.get<k8s::core::v1::Namespace>(home));
}

TEST_F(Reads, BuiltInKindsComeAsProtobufAndEqualTheirJson) {
  client.create(pod("web"));
  store_gadget("custom", Json::object());
  const Client json = client_with({.protobuf = false});
  for (const Client& each : {observed(client), observed(json)}) {
    const Pod got = each.get<Pod>("web").value();
    EXPECT_EQ(got, json.get<Pod>("web").value());
    EXPECT_EQ(each.list<Pod>().to_vector().at(0), got);
    EXPECT_EQ(each.watch<Pod>().begin()->object, got);
  }
  EXPECT_TRUE(observed(client).get<Gadget>("custom"));
  const auto protobuf = detail::Format::protobuf;
  const auto text = detail::Format::json;
  EXPECT_THAT(formats, ElementsAre(protobuf, protobuf, protobuf, protobuf, text, text, text, text, text));
}

TEST_F(Reads, ListFetchesPagesAsTheLoopNeedsThemAndOutlivesItsClient) {
  for (const char* name : {"a", "b", "c", "d", "e"}) client.create(config_map(name));
  std::vector<std::pair<std::string, std::size_t>> seen;
  for (const ConfigMap& map : observed(client_with({})).list<ConfigMap>({.page_size = 2})) {
    seen.emplace_back(map.metadata.name, formats.size());
  }
  EXPECT_EQ(seen, (decltype(seen){{"a", 1}, {"b", 1}, {"c", 2}, {"d", 2}, {"e", 3}}));
}

TEST_F(Reads, NothingOfOneItemLeaksIntoTheNext) {
  client.create(config_map("a"));
  client.create(ConfigMap{.metadata = {.name = "b"}});
  std::vector<std::size_t> sizes;
  for (const ConfigMap& map : client.list<ConfigMap>()) sizes.push_back(map.data.size());
  EXPECT_THAT(sizes, ElementsAre(1, 0));
}

TEST_F(Reads, SelectorsAndScopeNarrowAList) {
  ConfigMap map = config_map("labelled");
  map.metadata.labels = {{"skeg.example/home", home}};
  client.create(map);
  client.create(config_map("plain"));
  const Selector mine = Selector{}.where("skeg.example/home", Selector::Op::in, {home, "other"});
  EXPECT_THAT(names_of(client.list<ConfigMap>({.labels = mine})), ElementsAre("labelled"));
  EXPECT_THAT(names_of(client.list<ConfigMap>({.fields = "metadata.name!=labelled"})), ElementsAre("plain"));
  EXPECT_THAT(names_of(client.in("default").list<ConfigMap>({.labels = mine})), IsEmpty());
  EXPECT_THAT(names_of(client.in("default").list<ConfigMap>({.labels = mine, .all_namespaces = true})),
              ElementsAre("labelled"));
  const auto forged = FieldSelector{}.where("metadata.name", FieldSelector::Op::equals, "plain&limit=1#");
  EXPECT_THAT(names_of(client.list<ConfigMap>({.fields = forged})), IsEmpty());
}

TEST_F(Reads, OddNamesReachTheRightObjectAndImpossibleOnesAreRefused) {
  using k8s::rbac::v1::Role;
  const std::string odd = "a b?watch=true#:+é";
  client.create(Role{.metadata = {.name = odd}});
  EXPECT_EQ(client.get<Role>(odd).value().metadata.name, odd);
  EXPECT_EQ(client.wait_for<Role>(odd, [](const Role&) { return true; }).metadata.name, odd);
  for (const char* name : {"", ".", "..", "a/b", "%2e%2e"}) {
    EXPECT_THROW(client.get<Role>(name), UsageError) << name;
    EXPECT_THROW(client.remove<Role>(name), UsageError) << name;
  }
  EXPECT_THROW((void)client.in("../x").list<Role>(), UsageError);
  EXPECT_TRUE(client.remove<Role>(odd));
}

TEST_F(Reads, AnItemThatDoesNotFitIsNamedAndNeedNotCostTheRest) {
  store_gadget("a", {{"title", "fine"}});
  store_gadget("b", Json::parse(R"({"parts": [{"count": -5}]})"));
  store_gadget("c", {{"title", "fine"}});
  const auto names_it = AllOf(HasSubstr("Gadget " + home + "/b"), HasSubstr("spec.parts[0].count"));
  EXPECT_THAT(thrown<ParseError>([&] { client.list<Gadget>().to_vector(); }).what(), names_it);

  std::vector<std::string> errors;
  const auto note = [&](const ParseError& error) { errors.emplace_back(error.what()); };
  EXPECT_THAT(names_of(client.list<Gadget>({.on_bad_item = note})), ElementsAre("a", "c"));
  EXPECT_THAT(errors, ElementsAre(names_it));
}

TEST_F(Reads, MetadataComesWithoutTheRest) {
  client.create(config_map("big", std::string(200'000, 'x')));
  store_gadget("custom", {{"title", std::string(200'000, 'x')}});
  const Client small = client_with({.max_reply_bytes = 20'000});
  EXPECT_THROW(small.get<ConfigMap>("big"), TransportError);
  EXPECT_EQ(small.get_metadata<ConfigMap>("big").value().name, "big");
  EXPECT_FALSE(small.get_metadata<ConfigMap>("gone"));
  EXPECT_EQ(small.list_metadata<ConfigMap>().to_vector().at(0).name, "big");
  EXPECT_EQ(small.list_metadata<Gadget>().to_vector().at(0).name, "custom");
  EXPECT_THAT(small.list_metadata<Pod>().to_vector(), IsEmpty());

  auto maps = small.watch_metadata<ConfigMap>({.since = small.list_metadata<ConfigMap>().resource_version()});
  auto gadgets = small.watch_metadata<Gadget>({.since = small.list_metadata<Gadget>().resource_version()});
  client.remove<ConfigMap>("big");
  client.remove<Gadget>("custom");
  EXPECT_EQ(maps.begin()->object.name, "big");
  EXPECT_EQ(gadgets.begin()->object.name, "custom");
}

TEST_F(Reads, UntypedObjectsTakeTheSameVerbs) {
  const Client maps = client.of(client.resolve("v1", "ConfigMap"));
  maps.create(Object{.metadata = {.name = "a"}, .fields = {{"data", {{"key", "1"}}}}});
  const Object listed = maps.list().to_vector().at(0);
  EXPECT_EQ(listed.kind, "ConfigMap");
  EXPECT_EQ(listed.apiVersion, "v1");
  Object edited = maps.modify("a", [](Object& map) { map.fields["data"]["key"] = "2"; });
  EXPECT_EQ(thrown<ApiError>([&] { client.update(listed); }).code(), 409);
  edited.fields["data"]["other"] = "3";
  client.update(edited);
  EXPECT_EQ(maps.get("a").value().fields["data"], (Json{{"key", "2"}, {"other", "3"}}));
  EXPECT_TRUE(maps.remove("a"));
  EXPECT_THAT(thrown<UsageError>([&] { client.get("a"); }).what(), HasSubstr("needs a kind"));
}

std::string describe(const Change<ConfigMap>& change) {
  return std::string{magic_enum::enum_name(change.type)} + " " + change.object.metadata.name;
}

TEST_F(Reads, WatchGivesWhatExistsAndThenEachChange) {
  client.create(config_map("old"));
  auto changes = client.watch<ConfigMap>({.duration = 90s});
  client.create(config_map("new"));
  client.update(config_map("new", "2"));
  client.remove<ConfigMap>("old");
  std::vector<std::string> seen;
  for (const auto& change : changes) {
    seen.push_back(describe(change));
    if (change.type == ChangeType::deleted) break;
  }
  EXPECT_THAT(seen, ElementsAre("added old", "added new", "modified new", "deleted old"));
}

TEST_F(Reads, WatchEndsAfterItsDuration) {
  EXPECT_THAT(client.watch<ConfigMap>({.duration = 200ms}).to_vector(), IsEmpty());
}

TEST_F(Reads, WatchResumesAfterACutAndMissesNoDelete) {
  client.create(config_map("doomed"));
  testing::Relay relay{cluster().config()};
  auto changes = Client{relay.config()}.in(home).watch<ConfigMap>({.duration = 90s});
  EXPECT_EQ(describe(*changes.begin()), "added doomed");
  relay.cut();
  client.remove<ConfigMap>("doomed");
  EXPECT_EQ(describe(*changes.begin()), "deleted doomed");
}

TEST_F(Reads, WatchFromAVersionThatIsGoneThrows410) {
  store_gadget("a", Json::object());
  EXPECT_EQ(thrown<ApiError>([&] { client.watch<Gadget>({.since = "1", .duration = 90s}).to_vector(); }).code(), 410);
}

TEST_F(Reads, WaitForSeesCreationAndChangeAndSurvivesAnExpiredWatch) {
  testing::Relay relay{cluster().config()};
  const auto is_watch = [](const auto& request) { return request.watch; };
  relay.inject_watch_error(is_watch);
  auto waiting = std::async(std::launch::async, [&] {
    return Client{relay.config()}.in(home).wait_for<ConfigMap>(
        "late", [](const ConfigMap& map) { return map.data.at("key") == "ready"; }, 90s);
  });
  ASSERT_TRUE(testing::eventually([&] { return relay.requests(is_watch).size() == 2; }));
  client.create(config_map("other", "ready"));
  client.create(config_map("late"));
  const ConfigMap ready = client.update(config_map("late", "ready"));
  EXPECT_EQ(waiting.get(), ready);
}

TEST_F(Reads, WaitForTimesOutNamingTheObject) {
  const auto error = thrown<TimedOut>([&] { client.wait_for<Pod>("web", [](const Pod&) { return true; }, 100ms); });
  EXPECT_EQ(error.what(), "Pod " + home + "/web was not ready within 0.1 s");
}

TEST_F(Reads, WaitForRemovalOutlastsAFinalizer) {
  ConfigMap map = config_map("held");
  map.metadata.finalizers = {"skeg.example/hold"};
  client.create(map);
  EXPECT_TRUE(client.remove<ConfigMap>("held"));
  EXPECT_THROW(client.wait_for_removal<ConfigMap>("held", 100ms), TimedOut);
  auto waiting = std::async(std::launch::async, [&] { client.wait_for_removal<ConfigMap>("held", 90s); });
  client.modify<ConfigMap>("held", [](ConfigMap& held) { held.metadata.finalizers.clear(); });
  waiting.get();
  EXPECT_FALSE(client.get<ConfigMap>("held"));
}

}  // namespace
}  // namespace skeg::test
