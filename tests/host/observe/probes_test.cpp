#include "host/observe/probes.hpp"

#include <future>
#include <stdexcept>

#include <skeg/testing/relay.hpp>

#include "fixture.hpp"
#include "net/socket.hpp"
#include "support/client_helpers.hpp"

namespace skeg::test {
namespace {

using namespace std::chrono_literals;
using Probes = Observed;
using Listeners = Observed;

TEST_F(Probes, AnswerBeforeTheCachesAreFullAndAreReadyAfter) {
  op.on_start([&](const Client&) {
    EXPECT_EQ(get("probes", "/healthz").status, 200);
    EXPECT_EQ(get("probes", "/readyz").status, 503);
    EXPECT_EQ(get("probes", "/readyz").body, "not ready: caches\n");
    EXPECT_EQ(get("metrics", "/metrics").status, 200);
    EXPECT_EQ(overview()["watches"][0]["synced"], false);
  });
  start();
  EXPECT_EQ(get("probes", "/readyz").status, 200);
  EXPECT_EQ(get("probes", "/readyz").body, "ok");
}

TEST_F(Probes, AStandbyIsReadyAndSaysThatItDoesNotLead) {
  options.namespace_ = home;
  options.leader_elect = true;
  options.lease_duration = 5min;
  options.renew_deadline = 4min;
  const std::string leading = R"(leader_election_master_status{name="parcel-operator"})";
  RunningOperator leader = op.start(options);
  ASSERT_TRUE(eventually([&] { return metric(leading) == 1; }));
  start();  // The addresses are now the standby's.
  EXPECT_EQ(get("probes", "/readyz").status, 200);
  EXPECT_TRUE(eventually([&] { return metric(leading) == 0; }));
  EXPECT_EQ(overview()["leases"], (Json{{"parcel-operator", false}}));
  leader.stop();
  EXPECT_TRUE(eventually([&] { return metric(leading) == 1; }));
}

TEST_F(Probes, StayGoodWhileABrokenWatchShowsElsewhere) {
  testing::Relay relay(cluster().config());
  options.config = relay.config();
  const RunningOperator relayed = op.start(options);
  const std::string up = "skeg_watch_up{watch=" + overview()["watches"][0]["name"].dump() + "}";
  ASSERT_TRUE(eventually([&] { return metric(up) == 1; }));

  const testing::Rule outage = relay.inject_status({}, {.code = 403, .message = "no entry"}, testing::Times::always);
  ASSERT_TRUE(eventually([&] {
    relay.cut_watches();
    return overview()["watches"][0]["error"].dump().find("no entry") != std::string::npos;
  }));
  EXPECT_EQ(metric(up), 0);
  EXPECT_EQ(get("probes", "/healthz").status, 200);
  EXPECT_EQ(get("probes", "/readyz").status, 200);
  outage.release();
  EXPECT_TRUE(eventually([&] { return metric(up) == 1; }));
}

TEST_F(Probes, ReadinessNamesTheChecksThatFail) {
  const auto connected = std::make_shared<std::atomic<bool>>(false);
  op.ready_when("database", [=] { return connected->load(); });
  op.ready_when("broker", [=] { return *connected ? true : throw std::runtime_error("only for the log"); });
  start();
  EXPECT_EQ(get("probes", "/readyz").body, "not ready: database, broker\n");
  EXPECT_THAT(log(), HasSubstr("broker threw: only for the log"));
  EXPECT_EQ(get("probes", "/healthz").status, 200);
  *connected = true;
  EXPECT_EQ(get("probes", "/readyz").status, 200);
}

TEST_F(Probes, AHangingCheckHoldsFewConnectionsAndLeavesLivenessAlone) {
  const auto hanging = std::make_shared<std::atomic<int>>(0);
  op.ready_when("hangs", [this, hanging] {
    ++*hanging;
    unblocked.wait(false);
    return true;
  });
  start();
  std::array<std::future<int>, detail::Probes::most_at_once> probes;
  for (auto& probe : probes) probe = std::async(std::launch::async, [&] { return get("probes", "/readyz").status; });
  EXPECT_TRUE(eventually([&] { return *hanging == detail::Probes::most_at_once; }));
  EXPECT_THAT(get("probes", "/readyz").body, HasSubstr("earlier checks have not returned"));
  EXPECT_EQ(get("probes", "/healthz").status, 200);
  unblocked = true;
  unblocked.notify_all();
  for (auto& probe : probes) EXPECT_EQ(probe.get(), 200);
}

TEST_F(Probes, LivenessFailsWhileMorePassesAreStuckThanCanBeReplaced) {
  controller.workers(1).timeout(100ms);
  start();
  for (int i = 0; i < 5; ++i) create("p" + std::to_string(i), "block");
  ASSERT_TRUE(eventually([&] { return get("probes", "/healthz").status == 503; }));
  EXPECT_EQ(overview()["alive"], false);
  unblocked = true;
  unblocked.notify_all();
  EXPECT_TRUE(eventually([&] { return get("probes", "/healthz").status == 200; }));
  EXPECT_TRUE(eventually(
      [&] { return metric(R"(controller_runtime_reconcile_timeouts_total{controller="parcel-operator"})") >= 5; }));
}

TEST_F(Listeners, AreOffUnlessAskedFor) {
  options = {.config = cluster().config(), .watch_namespaces = {home}};
  start();
  create("a", "done");
  EXPECT_TRUE(eventually([&] { return client.get<Parcel>("a")->status.observedGeneration == 1; }));
  EXPECT_THAT(log(), Not(HasSubstr("serving")));
}

TEST_F(Listeners, ABusyPortOrABadAddressStopsTheStartAndNamesItsFlag) {
  const detail::Descriptor taken = detail::listen_on("127.0.0.1:0", 1);
  options.debug_bind_address = "127.0.0.1:" + std::to_string(detail::port_of(taken));
  EXPECT_EQ(thrown<Error>([&] { start(); }).what(),
            "cannot listen on " + options.debug_bind_address +
                ": Address already in use; give --debug-bind-address another address, or 0 for none");
  options.metrics_bind_address = "8080";
  EXPECT_THAT(thrown<Error>([&] { start(); }).what(), HasSubstr("give --metrics-bind-address another"));
}

/// Sends the bytes as they are.
std::unique_ptr<detail::Connection> send_to(const std::string& address, std::string_view bytes) {
  const auto port = static_cast<std::uint16_t>(std::stoi(address.substr(address.rfind(':') + 1)));
  auto connection = std::make_unique<detail::Connection>(detail::connect_to_loopback(port));
  EXPECT_TRUE(connection->write(bytes, detail::now() + 60s));
  return connection;
}

std::string until_closed(detail::Connection& connection) {
  const detail::Instant deadline = detail::now() + 60s;
  std::string text;
  while (connection.await_input(deadline)) text += connection.take();
  EXPECT_LT(detail::now(), deadline) << "the connection stayed open";
  return text;
}

TEST_F(Listeners, RefuseMalformedOversizedAndSlowRequestsAndGoOnServing) {
  start();
  std::vector<std::unique_ptr<detail::Connection>> slow;
  for (const auto& [what, path] :
       {std::pair("probes", "/healthz"), std::pair("metrics", "/metrics"), std::pair("diagnostics", "/api/overview")}) {
    SCOPED_TRACE(what);
    slow.push_back(send_to(address(what), "GET / HTTP/1.1\r\nHost: 127.0"));
    EXPECT_THAT(until_closed(*send_to(address(what), "not HTTP at all\r\n\r\n")), HasSubstr(" 400 "));
    EXPECT_EQ(fetch(address(what), {.method = "PUT", .target = path, .body = std::string(2000, 'x')}).status, 413);
    EXPECT_EQ(fetch(address(what), {.method = "PUT", .target = path, .body = "x"}).status, 405);
    EXPECT_EQ(get(what, "/elsewhere").status, 404);
    EXPECT_EQ(get(what, path).status, 200);
  }
  create("a", "done");
  await_result("a", "done");
  for (const auto& connection : slow) EXPECT_THAT(until_closed(*connection), Not(HasSubstr(" 200 ")));
}

}  // namespace
}  // namespace skeg::test
