#include <atomic>
#include <future>
#include <thread>

#include <skeg/testing/cluster.hpp>
#include <skeg/testing/relay.hpp>

#include "client/requests/watch_stream.hpp"
#include "net/http/exchange.hpp"
#include "net/http/liveness.hpp"
#include "support/client_helpers.hpp"
#include "support/mock_server.hpp"

namespace skeg::test {
namespace {

using namespace std::chrono_literals;
using k8s::core::v1::ConfigMap;
using ::testing::ElementsAre;

void drain(detail::WatchStream& watch, detail::Instant end) {
  for (bool more = true; more;) more = watch.next(end).has_value();
}

/// For a trial with a short timeout, which a stalled machine may spoil and a faulty client fails every time.
bool passes_once(const std::function<bool()>& trial) { return testing::eventually(trial); }

/// A real API server behind a relay that passes bytes untouched, so that HTTP/2 is in play.
class Connections : public ::testing::Test {
 protected:
  static testing::Cluster& cluster() {
    static testing::Cluster shared{{.controller_manager = false}};
    return shared;
  }

  Client relayed(ClientOptions options = {}) const { return Client{relay.config(), std::move(options)}.in(home); }

  detail::WatchStream open_watch(const Client& client) const {
    return {client,
            {.resource = resource_of<ConfigMap>(), .namespace_ = home},
            {.resource_version = direct.list<ConfigMap>().resource_version()}};
  }

  const std::string home = cluster().make_namespace();
  const Client direct = cluster().client().in(home);
  testing::Relay relay{cluster().config(), {.inspect = false}};
};

TEST_F(Connections, TheDefaultsFindADeadOneWellWithin45Seconds) {
  const ClientOptions defaults;
  EXPECT_LE((detail::PingTimes{defaults.ping_after, defaults.ping_timeout}.total() + defaults.connect_timeout.value()),
            45s);
}

TEST_F(Connections, CallsThatStartTogetherShareOne) {
  const Client client = relayed();
  {
    std::vector<std::jthread> threads;
    for (int i = 0; i < 16; ++i) threads.emplace_back([&, i] { client.create(config_map(std::to_string(i))); });
  }
  EXPECT_EQ(relay.connections(), 1U);
  EXPECT_EQ(detail::with_own_connection(client).list<ConfigMap>().to_vector().size(), 16U);
  EXPECT_EQ(relay.connections(), 2U);
}

TEST_F(Connections, MoreWatchesThanOneCanCarryAllDeliver) {
  const Client client = relayed();
  const std::string version = direct.list<ConfigMap>().resource_version();
  std::vector<Results<Change<ConfigMap>>> watches;
  for (int i = 0; i < 130; ++i) watches.push_back(client.watch<ConfigMap>({.since = version, .duration = 200s}));
  client.create(config_map("a"));
  for (auto& watch : watches) ASSERT_EQ(watch.begin()->object.metadata.name, "a");
  EXPECT_EQ(relay.connections(), 3U);
}

TEST_F(Connections, PingsKeepAnIdleWatchOnAHealthyOne) {
  EXPECT_TRUE(passes_once([&] {
    const std::size_t before = relay.connections();
    detail::WatchStream watch = open_watch(relayed({.ping_after = 200ms, .ping_timeout = 3s}));
    // A ping that went unanswered would end this in a TransportError.
    const detail::Instant end = detail::now() + 4s;
    drain(watch, end);
    return detail::now() >= end && relay.connections() == before + 1;
  }));
}

TEST_F(Connections, ASlowCallOnAHealthyOneIsLeftAlone) {
  // The server holds a call for a version that it has not reached for 3 s.
  const RawRequest slow{.method = "DELETE",
                        .path = "/api/v1/namespaces/" + home + "/configmaps",
                        .query = {{"resourceVersion", "999999999"}, {"resourceVersionMatch", "NotOlderThan"}}};
  EXPECT_TRUE(passes_once([&] {
    const std::size_t before = relay.connections();
    const Client client = relayed({.retries = 0, .ping_after = 100ms, .ping_timeout = 2s});
    return thrown<ApiError>([&] { client.request(slow); }).code() == 504 && relay.connections() == before + 1;
  }));
}

TEST_F(Connections, ADeadOneIsFoundAlsoWhenItIsFullOfWatches) {
  const Client client = relayed({.ping_after = 200ms, .ping_timeout = 2s});
  const detail::WatchParams params{.resource_version = direct.list<ConfigMap>().resource_version()};
  std::vector<detail::WatchStream> watches;
  for (int i = 0; i < 101; ++i) {
    watches.emplace_back(client, detail::Query{.resource = resource_of<ConfigMap>(), .namespace_ = home}, params);
  }
  relay.freeze();
  const detail::Instant end = detail::now() + 60s;
  for (auto& watch : watches) ASSERT_THROW(drain(watch, end), TransportError);
}

TEST_F(Connections, ADeadOneThatCarriesOnlyAnIdleWatchIsFound) {
  detail::WatchStream watch = open_watch(relayed({.ping_after = 200ms, .ping_timeout = 1s}));
  relay.freeze();
  EXPECT_THROW(drain(watch, detail::now() + 60s), TransportError);
}

TEST_F(Connections, AWatchMovesOffADeadOneAndMissesNothing) {
  for (const bool http2 : {true, false}) {
    const Client client = relayed({.http2 = http2, .ping_after = 200ms, .ping_timeout = 1s});
    auto changes = client.watch<ConfigMap>({.since = client.list<ConfigMap>().resource_version(), .duration = 60s});
    relay.freeze();
    const ConfigMap made = direct.create(config_map(http2 ? "two" : "one"));
    const auto change = changes.begin();
    ASSERT_FALSE(change == changes.end()) << http2;
    EXPECT_EQ(change->object, made);
  }
}

TEST_F(Connections, AReadOnADeadOneIsRetriedOnANewOne) {
  direct.create(config_map("a"));
  for (const bool http2 : {true, false}) {
    const Client client = relayed({.http2 = http2, .ping_after = 200ms, .ping_timeout = 1s});
    ASSERT_TRUE(client.get<ConfigMap>("a"));
    const std::size_t before = relay.connections();
    relay.freeze();
    EXPECT_TRUE(client.get<ConfigMap>("a")) << http2;
    EXPECT_GT(relay.connections(), before);
  }
}

TEST_F(Connections, AWriteOnADeadOneIsReportedAndNotRepeated) {
  const Client client = relayed({.ping_after = 200ms, .ping_timeout = 1s});
  ASSERT_FALSE(client.get<ConfigMap>("a"));
  relay.freeze();
  EXPECT_TRUE(thrown<TransportError>([&] { client.create(config_map("a")); }).may_have_landed());
  EXPECT_FALSE(client.get<ConfigMap>("a"));
}

TEST_F(Connections, AWriteWhoseReplyIsCutOffDoesNotComeBackAsAConflict) {
  int trials = 0;
  EXPECT_TRUE(passes_once([&] {
    const std::string name = std::to_string(++trials);
    const Client client = relayed();
    EXPECT_FALSE(client.get<ConfigMap>(name));
    relay.delay(2s);
    auto writing = std::async(std::launch::async, [&] { client.create(config_map(name)); });
    EXPECT_TRUE(testing::eventually([&] { return direct.get<ConfigMap>(name).has_value(); }));
    relay.cut();
    relay.delay(0s);
    try {
      writing.get();
    } catch (const TransportError& error) {
      EXPECT_TRUE(error.may_have_landed());
      return true;
    } catch (const ApiError& error) {
      ADD_FAILURE() << error.what();
      return true;
    }
    return false;  // The reply got through before the cut.
  }));
}

TEST_F(Connections, OneOnWhichACallTimedOutIsNotUsedAgain) {
  EXPECT_TRUE(passes_once([&] {
    const std::size_t before = relay.connections();
    const Client client = relayed({.timeout = 20s, .ping_after = 1h});
    EXPECT_FALSE(client.get<ConfigMap>("a"));
    relay.freeze();
    EXPECT_THROW(client.with_timeout(500ms).get<ConfigMap>("a"), TransportError);
    client.create(ConfigMap{.metadata = {.generateName = "b-"}});
    return relay.connections() == before + 2;
  }));
}

TEST_F(Connections, AWriteThatNeverGotOneCannotHaveLanded) {
  relay.freeze_all();
  EXPECT_FALSE(thrown<TransportError>([&] { relayed({.timeout = 300ms}).create(config_map("a")); }).may_have_landed());
}

TEST_F(Connections, AWatchThatNobodyReadsHoldsUpNoOtherAndLosesNothing) {
  const Client client = relayed({.ping_after = 200ms});
  detail::WatchStream slow = open_watch(client);
  detail::WatchStream quick = open_watch(client);
  constexpr int count = 8;
  const std::string large(detail::Exchange::stream_buffer_bytes / 2, 'x');
  const auto expect_event = [&](detail::WatchStream& watch, int number) {
    auto event = watch.next(detail::now() + 60s);
    while (event && event->type == detail::WatchEvent::Type::bookmark) event = watch.next(detail::now() + 60s);
    ASSERT_TRUE(event) << number;
    EXPECT_TRUE(event->object.find(large + std::to_string(number)) != std::string_view::npos) << number;
  };
  for (int i = 0; i < count; ++i) {
    direct.create(config_map(std::to_string(i), large + std::to_string(i)));
    expect_event(quick, i);
  }
  for (int i = 0; i < count; ++i) expect_event(slow, i);
}

TEST_F(Connections, AGzippedReplyIsUnpackedAndMeasuredUnpacked) {
  const ConfigMap big = direct.create(config_map("big", std::string(500'000, 'x')));
  EXPECT_TRUE(relayed().get<ConfigMap>("big") == big);
  EXPECT_THAT(thrown<TransportError>([&] { relayed({.max_reply_bytes = 400'000}).get<ConfigMap>("big"); }).what(),
              ::testing::HasSubstr("max_reply_bytes"));
}

/// A server that sends GOAWAY as often as it can, and forgets its history every second.
testing::Cluster& restless_cluster() {
  static testing::Cluster shared{
      {.api_server_flags = {"--goaway-chance=0.02", "--watch-cache=false", "--etcd-compaction-interval=1s"},
       .controller_manager = false}};
  return shared;
}

TEST(HttpOneServer, CallsThatStartTogetherDoNotWaitForEachOther) {
  constexpr std::size_t count = 8;
  std::atomic<bool> released = false;
  const MockServer server([&](const HttpRequest&) {
    released.wait(false);
    return json_reply(Json::object());
  });
  testing::Relay relay{server.config(), {.inspect = false}};
  relay.delay(100ms);  // So that all start during the first handshake.
  const Client client{relay.config(), {.timeout = 10min, .connect_timeout = 10min, .ping_after = 10min}};
  std::vector<std::jthread> threads;
  for (std::size_t i = 0; i < count; ++i)
    threads.emplace_back([&] { client.request({.method = "POST", .path = "/slow"}); });
  EXPECT_TRUE(testing::eventually([&] { return server.requests().size() == count; })) << server.requests().size();
  released = true;
  released.notify_all();
}

TEST(RestlessServer, WritesThatCrossAGoAwayAreCarriedOutExactlyOnce) {
  testing::Relay relay{restless_cluster().config(), {.inspect = false}};
  relay.delay(10ms);
  const Client client = Client{relay.config()}.in(restless_cluster().make_namespace());
  std::atomic<std::size_t> made = 0;
  const auto write = [&] {
    for (int i = 0; i < 300 && relay.connections() < 6; ++i, ++made) {
      client.create(ConfigMap{.metadata = {.generateName = "a-"}});
    }
  };
  std::vector<std::future<void>> writers;
  for (int i = 0; i < 8; ++i) writers.push_back(std::async(std::launch::async, write));
  for (auto& writer : writers) EXPECT_NO_THROW(writer.get());
  EXPECT_GE(relay.connections(), 6U);
  EXPECT_EQ(client.list<ConfigMap>({.page_size = 0}).to_vector().size(), made);
}

TEST(RestlessServer, AWatchLeavesAConnectionThatCanNoLongerBePinged) {
  const detail::Query query{.resource = resource_of<ConfigMap>(), .namespace_ = restless_cluster().make_namespace()};
  EXPECT_TRUE(passes_once([&] {
    const Client client{restless_cluster().config(), {.ping_after = 5ms, .ping_timeout = 3s}};
    detail::WatchStream watch{
        client, query, {.resource_version = detail::list_page(client, query, 1).resource_version}};
    // Sooner or later a ping is answered with a GOAWAY.
    const detail::Instant end = detail::now() + 120s;
    drain(watch, end);
    return detail::now() < end;
  }));
}

TEST(RestlessServer, AListGoesOnWhenItsContinueTokenHasExpired) {
  int expired = 0;
  const auto count = [&](const Attempt& attempt) { expired += attempt.code == 410 ? 1 : 0; };
  const Client client =
      Client{restless_cluster().config(), {.on_attempt = count}}.in(restless_cluster().make_namespace());
  for (const char* name : {"a", "b", "c", "d", "e"}) client.create(config_map(name));
  auto maps = client.list<ConfigMap>({.page_size = 2});
  const detail::Query query{.resource = resource_of<ConfigMap>(), .namespace_ = client.default_namespace()};
  const std::string token = detail::list_page(client, query, 1).continue_token;
  int writes = 0;
  ASSERT_TRUE(testing::eventually([&] {
    client.update(config_map("a", std::to_string(++writes)));
    return thrown<ApiError>([&] { detail::list_page(client, query, 1, token); }).code() == 410;
  }));
  expired = 0;
  EXPECT_THAT(names_of(std::move(maps)), ElementsAre("a", "b", "c", "d", "e"));
  EXPECT_GE(expired, 1);
}

}  // namespace
}  // namespace skeg::test
