#include <skeg/testing/explorer.hpp>

#include "fixture.hpp"

namespace skeg::bundles {
namespace {

Json object_in(const Client& client, const std::string& api_version, const std::string& kind, const std::string& name) {
  const std::optional<Object> object = client.of(client.resolve(api_version, kind)).get(name);
  return object ? encode(*object) : Json();
}

TEST(ExploringBundles, CreationChangeAndDeletionSurviveEveryFault) {
  testing::Cluster quiet({.crds = {sleeper_crd()}, .controller_manager = false});
  quiet.kubectl(
      {"create", "clusterrolebinding", "accounts", "--clusterrole=cluster-admin", "--group=system:serviceaccounts"});
  const Client account = quiet.client().as({.user = "system:serviceaccount:default:deployer"});
  ASSERT_TRUE(eventually([&] { return object_in(account, "v1", "Secret", "absent").is_null(); }));

  const auto entries = [](const std::string& word) {
    return config_map("first", "word: " + word) +
           sleeper("slow", "word: '!{w}'", "{name: w, resource: first, path: data.word}");
  };
  const auto wake = [](const Client& client) {
    client.of(client.resolve("crd.atlassian.com/v1", "Sleeper"))
        .patch("slow", Patch::merge(yaml("status: {state: Awake!}")));
  };
  const auto bundles = [](const Client& client) {
    return client.of(client.resolve("smith.atlassian.com/v1", "Bundle"));
  };
  const auto is = [](const std::string& state, const Json& last_word) {
    return [=](const Client& client) {
      return state_in(object_in(client, "smith.atlassian.com/v1", "Bundle", "b")) == state &&
             value_at(object_in(client, "v1", "ConfigMap", "last"), "data.word") == last_word;
    };
  };

  const testing::Exploration found = testing::explore(
      [] { return make_operator({.default_service_account = "deployer"}); },
      {{.name = "create",
        .create = {bundle_of(entries("one") +
                             config_map("last", "word: '!{w}'", "{name: w, resource: slow, path: spec.word}"))},
        .until = is("InProgress", nullptr)},
       {.name = "become ready", .change = wake, .until = is("Ready", "one")},
       {.name = "change",
        .change =
            [&](const Client& client) { bundles(client).patch("b", Patch::merge(bundle_of(entries("two")).fields)); },
        .until = is("InProgress", "one")},
       {.name = "prune", .change = wake, .until = is("Ready", nullptr)},
       {.name = "delete",
        .change = [&](const Client& client) { bundles(client).remove("b"); },
        .until =
            [&](const Client& client) {
              return !bundles(client).get("b") && object_in(client, "v1", "ConfigMap", "first").is_null();
            }}},
      // While `last` waits to be pruned, no entry says what it depends on. That it is pruned shows whose it is.
      {.ignore = {"configmaps/last/metadata/ownerReferences"}, .cluster = &quiet});
  EXPECT_TRUE(found.passed()) << found.report();
  RecordProperty("runs", static_cast<int>(found.runs.size()));
}

}  // namespace
}  // namespace skeg::bundles
