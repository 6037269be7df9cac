// Servers that stream lists, forget their history, or go back in it.

#include <atomic>
#include <cstdlib>
#include <future>

#include "follower.hpp"
#include "support/gzip.hpp"
#include "support/mock_server.hpp"
#include "support/sleep.hpp"
#include "testing/control_plane.hpp"

namespace skeg::test {
namespace {

TEST(StreamingLists, ReplacePagedOnesWhereEtcdAllows) {
  const char* etcd = std::getenv("SKEG_TEST_ETCD35");
  if (etcd == nullptr) GTEST_SKIP() << "set SKEG_TEST_ETCD35 to an etcd of version 3.5";
  const testing::Cluster cluster({.etcd = etcd, .controller_manager = false});
  const Client admin = cluster.client();
  testing::Relay relay(cluster.config());
  put(admin, "a", "1");
  put(admin, "b", "1");

  const ConfigMapFollower follower{Client(relay.config())};
  follower.watcher.wait_until_synced();
  put(admin, "a", "2");
  ASSERT_TRUE(follower.hears("a=2"));
  EXPECT_EQ(relay.requests().size(), 1U) << "the list goes on as the watch";

  const auto pause = relay.pause_watches();
  admin.remove<ConfigMap>("b");
  relay.fail_watches();
  pause.release();
  ASSERT_TRUE(follower.hears("-b"));
  EXPECT_THAT(follower.changes(), ElementsAre("+a=1", "+b=1", "a=2", "-b"));
  EXPECT_EQ(relay.requests(is_streaming_list).size(), 2U);
  EXPECT_TRUE(relay.requests(is_full_list).empty());
}

TEST(StreamingLists, GiveWayToPagesIfTheyBreakOffInAnyWay) {
  const auto object = [](const char* name) {
    return Json{{"metadata", {{"name", name}, {"namespace", "default"}, {"uid", name}, {"resourceVersion", "5"}}},
                {"data", {{"value", "1"}}}};
  };
  const std::string first = Json{{"type", "ADDED"}, {"object", object("ghost")}}.dump() + "\n";
  const auto cut_after = [](const std::string& bytes) {
    return [bytes](const HttpWrite& write) { return write(bytes) && false; };
  };
  for (const HttpResponse& broken :
       {HttpResponse{.stream = cut_after(first)}, HttpResponse{.body = first}, HttpResponse{.body = first + "<html>\n"},
        HttpResponse{.body = first + detail::watch_error(detail::failure_status(429), false)},
        HttpResponse{.headers = {{"Content-Encoding", "gzip"}}, .body = gzipped(first) + "no gzip"}}) {
    const MockServer server([&](const HttpRequest& request) {
      if (request.query.contains("sendInitialEvents")) return broken;
      if (request.query.contains("watch")) {
        return HttpResponse{
            .stream = [&](const HttpWrite&) { return detail::sleep_until_stopped(request.stop), true; }};
      }
      return json_reply({{"metadata", {{"resourceVersion", "5"}}}, {"items", Json::array({object("a")})}});
    });
    const ConfigMapFollower follower{Client(server.config())};
    follower.watcher.wait_until_synced();
    EXPECT_THAT(follower.changes(), ElementsAre("+a=1"));
    EXPECT_EQ(server.requests().size(), 3U);
  }
}

TEST(Bookmarks, MoveTheResumePointAndAreNotCached) {
  const auto version_in = [](const HttpRequest& request) {
    const auto found = request.query.find("resourceVersion");
    return found == request.query.end() ? "" : found->second;
  };
  MockServer server([&](const HttpRequest& request) -> HttpResponse {
    if (request.query.contains("sendInitialEvents")) return status_reply(422);
    if (!request.query.contains("watch")) {
      const bool is_probe = request.query.find("limit")->second == "1";
      return json_reply({{"metadata", {{"resourceVersion", is_probe ? "99" : "5"}}}, {"items", nullptr}});
    }
    if (version_in(request) != "5") return silence();
    return {.content_type = "application/json",
            .body = R"({"type":"BOOKMARK","object":{"metadata":{"resourceVersion":"42"},"data":null}})"
                    "\n"};
  });
  const ConfigMapFollower follower{Client(server.config())};
  EXPECT_TRUE(eventually([&] { return std::ranges::count(server.requests(), "42", version_in) == 1; }));
  EXPECT_TRUE(follower.changes().empty());
}

TEST(LostHistory, AnEventThatCannotBeReadIsPassedByAList) {
  std::atomic<bool> has_changed = false;
  const MockServer server([&](const HttpRequest& request) -> HttpResponse {
    if (request.query.contains("sendInitialEvents")) return status_reply(422);
    if (!request.query.contains("watch")) {
      const Json metadata{
          {"name", "a"}, {"namespace", "default"}, {"uid", "u"}, {"resourceVersion", has_changed ? "6" : "5"}};
      return json_reply({{"metadata", {{"resourceVersion", metadata["resourceVersion"]}}},
                         {"items", {{{"metadata", metadata}, {"data", {{"value", metadata["resourceVersion"]}}}}}}});
    }
    if (request.query.find("resourceVersion")->second != "5") return silence();
    has_changed = true;
    return {.content_type = "application/json", .body = "{not an event}\n"};
  });
  const ConfigMapFollower follower{Client(server.config())};
  EXPECT_TRUE(follower.hears("a=6"));
}

TEST(LostHistory, AWatchThatCompactionExpiredIsListedAgain) {
  const testing::Cluster cluster(
      {.api_server_flags = {"--watch-cache=false", "--etcd-compaction-interval=1s"}, .controller_manager = false});
  const Client admin = cluster.client();
  testing::Relay relay(cluster.config());
  put(admin, "a", "1");
  const ConfigMapFollower follower{Client(relay.config())};
  follower.watcher.wait_until_synced();

  const auto outage = relay.hold_request({}, testing::Times::always);
  relay.cut_watches();
  admin.remove<ConfigMap>("a");
  const std::string after_deletion = put(admin, "b", "1").metadata.resourceVersion;
  int tick = 0;
  ASSERT_TRUE(eventually([&] {
    put(admin.in("kube-public"), "tick", std::to_string(++tick));
    try {
      admin.watch<ConfigMap>({.since = after_deletion, .duration = std::chrono::milliseconds{200}}).to_vector();
    } catch (const ApiError& error) {
      return error.code() == 410;
    }
    return false;
  }));
  relay.clear_requests();
  outage.release();
  ASSERT_TRUE(follower.hears("+b=1"));
  EXPECT_THAT(follower.changes(), ElementsAre("+a=1", "-a", "+b=1"));
  // Compaction goes on, so a list may itself expire before its watch opens.
  EXPECT_FALSE(relay.requests([](const auto& r) { return is_full_list(r) || is_streaming_list(r); }).empty());
}

TEST(LostHistory, ARestoreFromBackupIsNoticedThoughAResumedWatchWouldBeSilent) {
  const testing::Cluster cluster({.controller_manager = false});
  const Client admin = cluster.client();
  put(admin, "a", "backed up");
  const auto backup = detail::ControlPlane::of(cluster).snapshot();
  const ConfigMapFollower follower(admin);
  // Far enough that the restarted server's own writes do not get there again.
  for (int i = 0; i < 100; ++i) put(admin, "a", std::to_string(i));
  put(admin, "b", "lost");
  ASSERT_TRUE(follower.hears("+b=lost"));

  // The client's own loops must notice too. This one outlasts the outage however slow the machine is.
  const Client patient = admin.with_timeout(std::chrono::minutes{5});
  auto changes = patient.watch<ConfigMap>({.duration = std::chrono::minutes{5}});
  std::atomic<bool> waiting = false;
  auto restored = std::async(std::launch::async, [&] {
    const auto is_restored = [&](const ConfigMap& map) {
      waiting = true;
      return map.data.at("value") == "backed up";
    };
    patient.wait_for<ConfigMap>("a", is_restored, std::chrono::minutes{5});
  });
  ASSERT_TRUE(eventually([&] { return waiting.load(); }));

  detail::ControlPlane::of(cluster).restore(backup);
  EXPECT_TRUE(follower.hears("-b"));
  EXPECT_EQ(follower.watcher.get("a")->data["value"], "backed up");
  EXPECT_NO_THROW(restored.get());
  EXPECT_THAT([&] { changes.to_vector(); }, ::testing::Throws<ApiError>(::testing::Property(&ApiError::code, 410)));
  put(admin, "a", "anew");
  EXPECT_TRUE(follower.hears("a=anew"));
}

TEST(LostHistory, ARestoreIsNoticedAlsoWhenTheServerHasPassedTheOldVersionSince) {
  const testing::Cluster cluster({.controller_manager = false});
  const Client admin = cluster.client();
  const auto follow = [&](const testing::Relay& relay, const std::string& name) {
    return std::make_unique<ConfigMapFollower>(
        Client(relay.config()), WatcherOptions<ConfigMap>{.fields = FieldSelector::parse("metadata.name=" + name)});
  };
  put(admin, "edited", "backed up");
  put(admin, "deleted", "backed up");
  const auto backup = detail::ControlPlane::of(cluster).snapshot();
  testing::Relay relay(cluster.config());
  const auto edited = follow(relay, "edited");
  const auto deleted = follow(relay, "deleted");
  const auto created = follow(relay, "created");
  ASSERT_TRUE(deleted->hears("+deleted=backed up"));
  // Far enough that the restarted server can watch from there, and so does not ask for a list.
  for (int i = 0; i < 100; ++i) put(admin, "other", std::to_string(i));
  put(admin, "edited", "lost");
  put(admin, "created", "lost");
  admin.remove<ConfigMap>("deleted");
  ASSERT_TRUE(edited->hears("edited=lost") && created->hears("+created=lost") && deleted->hears("-deleted"));

  const testing::Rule outage = relay.hold_request({}, testing::Times::always);
  detail::ControlPlane::of(cluster).restore(backup);
  for (int i = 0; i < 120; ++i) put(admin, "other", std::to_string(i));
  outage.release();
  EXPECT_TRUE(edited->hears("edited=backed up"));
  EXPECT_TRUE(created->hears("-created"));
  EXPECT_TRUE(eventually([&] { return deleted->watcher.get("deleted").has_value(); }));
}

TEST(LostHistory, LookingForARestoreNeedsNoRightBeyondTheWatchedName) {
  const testing::Cluster& cluster = testing::shared_cluster();
  const std::string home = cluster.make_namespace();
  const Client admin = cluster.client().in(home);
  cluster.kubectl({"create", "role", "one", "--namespace", home, "--verb=list,watch", "--resource=configmaps",
                   "--resource-name=a"});
  cluster.kubectl({"create", "rolebinding", "one", "--namespace", home, "--role=one", "--user=narrow"});
  testing::Relay relay(cluster.user("narrow"));
  const Client narrow = Client(relay.config()).in(home);
  put(admin, "a", "1");
  ASSERT_TRUE(
      eventually([&] { return narrow.list<ConfigMap>({.fields = "metadata.name=a"}).to_vector().size() == 1; }));

  const ConfigMapFollower follower(narrow, {.fields = "metadata.name=a"});
  ASSERT_TRUE(follower.hears("+a=1"));
  put(admin, "a", "2");
  ASSERT_TRUE(follower.hears("a=2"));
  relay.cut();
  put(admin, "a", "3");
  EXPECT_TRUE(follower.hears("a=3"));
}

}  // namespace
}  // namespace skeg::test
