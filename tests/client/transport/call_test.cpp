#include "client/requests/call.hpp"

#include <atomic>
#include <csignal>
#include <future>
#include <thread>

#include <skeg/testing/eventually.hpp>

#include "client/requests/reply_headers.hpp"
#include "client/requests/reply_stream.hpp"
#include "net/http/exchange.hpp"
#include "support/client_helpers.hpp"
#include "support/mock_server.hpp"

namespace skeg::test {
namespace {

using namespace std::chrono_literals;
using k8s::core::v1::ConfigMap;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

HttpResponse with_header(HttpResponse reply, const std::string& name, const std::string& value) {
  reply.headers.emplace_back(name, value);
  return reply;
}

struct Calls : ::testing::Test {
  Client client(ClientOptions options = {}) const { return Client{mock.config(), std::move(options)}; }

  MockServer mock{[](const HttpRequest&) { return json_reply({{"metadata", {{"name", "a"}}}}); }};
};

TEST_F(Calls, AWriteWaitsOutRetryAfterAndEachAttemptIsReportedOnTheCallingThread) {
  mock.enqueue(with_header({.status = 429, .body = "Too many requests"}, "Retry-After", "1"));
  std::vector<std::string> attempts;
  const auto note = [&, caller = std::this_thread::get_id()](const Attempt& attempt) {
    EXPECT_EQ(std::this_thread::get_id(), caller);
    EXPECT_GT(attempt.duration, Duration{});
    attempts.push_back(std::string{attempt.method} + " " + std::string{attempt.host} + " " +
                       std::to_string(attempt.code));
  };
  const detail::Instant start = detail::now();
  client({.on_attempt = note}).create(config_map("a"));
  EXPECT_GE(detail::now() - start, 1s);
  const std::string host = "127.0.0.1:" + std::to_string(mock.server().port());
  EXPECT_THAT(attempts, ElementsAre("POST " + host + " 429", "POST " + host + " 200"));
}

TEST_F(Calls, ARetryAfterBeyondTheDeadlineIsReportedAtOnce) {
  mock.enqueue(with_header(status_reply(429), "Retry-After", "3600"));
  EXPECT_EQ(thrown<ApiError>([&] { client().get<ConfigMap>("a"); }).retry_after(), Duration{1h});
  EXPECT_EQ(mock.requests().size(), 1U);
}

TEST_F(Calls, A503RepeatsAReadOrADryRunButNoWrite) {
  mock.enqueue(status_reply(503));
  EXPECT_TRUE(client().get<ConfigMap>("a"));
  mock.enqueue(status_reply(503));
  client().create(config_map("a"), {.dry_run = true});
  mock.enqueue(status_reply(503));
  EXPECT_THROW(client().create(config_map("a")), ApiError);
  EXPECT_EQ(mock.requests().size(), 5U);
}

TEST_F(Calls, AStopEndsAWriteInFlightAndSaysThatItMayHaveLanded) {
  mock.enqueue(silence());
  std::stop_source stop;
  auto writing =
      std::async(std::launch::async, [&] { client().with_stop_token(stop.get_token()).create(config_map("a")); });
  ASSERT_TRUE(testing::eventually([&] { return mock.requests().size() == 1; }));
  stop.request_stop();
  EXPECT_TRUE(thrown<Cancelled>([&] { writing.get(); }).may_have_landed());
}

TEST_F(Calls, AStopEndsTheWaitForARetry) {
  mock.enqueue(with_header(status_reply(429), "Retry-After", "3000"));
  std::stop_source stop;
  std::promise<void> refused;
  const Client patient = client({.timeout = 1h, .on_attempt = [&](const Attempt&) { refused.set_value(); }});
  auto reading = std::async(std::launch::async, [&] { patient.with_stop_token(stop.get_token()).get<ConfigMap>("a"); });
  refused.get_future().wait();
  stop.request_stop();
  EXPECT_THROW(reading.get(), Cancelled);
}

TEST_F(Calls, TheDeadlineCoversTheRateLimitWhichAnOwnConnectionIsFreeOf) {
  const Client limited = client({.rate_limit = 0.001, .burst = 2});
  for (int i = 0; i < 2; ++i) EXPECT_TRUE(limited.get<ConfigMap>("a"));
  EXPECT_THAT(thrown<TransportError>([&] { limited.get<ConfigMap>("a"); }).what(), HasSubstr("rate limit"));
  EXPECT_EQ(mock.requests().size(), 2U);
  EXPECT_TRUE(detail::with_own_connection(limited).get<ConfigMap>("a"));
}

TEST_F(Calls, APathPrefixAndGzipAndHttp1ConnectionsAreUsed) {
  Config config = mock.config();
  config.server += "/k8s/clusters/c-1/";
  const Client prefixed{config};
  prefixed.get<ConfigMap>({"shop", "a b"});
  prefixed.get<ConfigMap>("a");
  config.disable_compression = true;
  Client{config}.get<ConfigMap>("a");
  const auto requests = mock.requests();
  EXPECT_EQ(requests.at(0).target, "/k8s/clusters/c-1/api/v1/namespaces/shop/configmaps/a%20b");
  EXPECT_EQ(requests.at(0).header("Accept-Encoding"), "gzip");
  EXPECT_EQ(requests.at(1).connection, requests.at(0).connection);
  EXPECT_EQ(requests.at(2).header("Accept-Encoding"), "");
}

TEST_F(Calls, ARedirectIsNotFollowed) {
  mock.enqueue(with_header({.status = 302}, "Location", mock.config().server + "/elsewhere"));
  EXPECT_THAT(thrown<ApiError>([&] { client().get<ConfigMap>("a"); }).what(), HasSubstr("redirects are not followed"));
  EXPECT_EQ(mock.requests().size(), 1U);
}

TEST_F(Calls, AReplyThatIsNotKubernetesIsAnErrorAndNotAnEmptyResult) {
  for (int i = 0; i < 2; ++i) mock.enqueue({.content_type = "text/html", .body = "<html>Sign in</html>"});
  EXPECT_THROW(client().get<ConfigMap>("a"), ParseError);
  EXPECT_THAT(thrown<ParseError>([&] { (void)client().list<ConfigMap>(); }).what(), HasSubstr("list configmaps"));
  mock.enqueue(json_reply({{"message", "no route"}}, 404));
  EXPECT_THROW(client().get<ConfigMap>("a"), ApiError);
}

TEST_F(Calls, AServerThatHangsUpOnALargeWriteRaisesNoSignal) {
  const auto hang_up = [] {
    detail::HttpServer server{{.max_body = 10}, [](const HttpRequest&) { return HttpResponse{}; }};
    const Client plain{{.server = "http://127.0.0.1:" + std::to_string(server.port())}};
    plain.create(config_map("a", std::string(8'000'000, 'x')));
  };
  const auto before = std::signal(SIGPIPE, SIG_DFL);
  EXPECT_THROW(hang_up(), Error);
  std::signal(SIGPIPE, before);
}

TEST_F(Calls, AStreamIsHandedOverInBoundedPieces) {
  constexpr std::size_t total = 64 * detail::Exchange::stream_buffer_bytes;
  std::atomic<std::size_t> written = 0;
  mock.enqueue({.stream = [&](const HttpWrite& write) {
    const std::string piece(65536, 'x');
    while (written < total && write(piece)) written += piece.size();
    return true;
  }});
  const auto stream = detail::open_stream(client(), {.path = "/log"});
  // The server comes to a halt, as nobody reads.
  std::size_t last = 0;
  ASSERT_TRUE(testing::eventually([&] { return std::exchange(last, written.load()) == written && last > total / 32; }));
  EXPECT_LT(written, total);
  std::size_t received = 0;
  for (std::string piece; stream->read(piece) == detail::ReplyStream::Read::data; piece.clear()) {
    ASSERT_LT(piece.size(), 2 * detail::Exchange::stream_buffer_bytes);
    received += piece.size();
  }
  EXPECT_EQ(received, total);
}

TEST(RetryAfter, IsSecondsOrADateWithinADay) {
  EXPECT_EQ(detail::parse_retry_after("7"), 7s);
  EXPECT_EQ(detail::parse_retry_after("Sun, 06 Nov 1994 08:49:37 GMT"), 0s);
  EXPECT_EQ(detail::parse_retry_after("Fri, 01 Jan 2100 00:00:00 GMT"), 24h);
  for (const char* other : {"", "soon", "1.5"}) EXPECT_FALSE(detail::parse_retry_after(other)) << other;
}

TEST(Warnings, OnlyTheApiServersOwnAreRead) {
  EXPECT_EQ(detail::parse_warning(R"(299 - "a \"b\" \\" "date")"), R"(a "b" \)");
  for (const char* other : {R"(110 proxy "stale")", "299 - open", R"(299 - "open\)", ""}) {
    EXPECT_FALSE(detail::parse_warning(other)) << other;
  }
}

}  // namespace
}  // namespace skeg::test
