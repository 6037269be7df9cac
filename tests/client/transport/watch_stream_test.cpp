#include "client/requests/watch_stream.hpp"

#include <atomic>

#include <skeg/testing/eventually.hpp>

#include "support/client_helpers.hpp"
#include "support/mock_server.hpp"

namespace skeg::test {
namespace {

using namespace std::chrono_literals;
using k8s::core::v1::Pod;
using ::testing::HasSubstr;

std::string event(const std::string& type, const std::string& version) {
  return R"({"type":")" + type + R"(","object":{"metadata":{"name":"a","resourceVersion":")" + version +
         R"("},"spec":{"containers":null}}})" + "\n";
}

HttpResponse stream_of(const std::string& text, std::size_t piece = 1U << 20U, bool clean_end = true) {
  return {.content_type = "application/json", .stream = [=](const HttpWrite& write) {
            for (std::size_t at = 0; at < text.size() && write(std::string_view{text}.substr(at, piece));) at += piece;
            return clean_end;
          }};
}

/// The answer to the list that comes before a watch is resumed.
HttpResponse server_at(const std::string& version) {
  return json_reply({{"metadata", {{"resourceVersion", version}}}, {"items", Json::array()}});
}

struct Watches : ::testing::Test {
  detail::WatchStream open(const detail::WatchParams& params = {}) const {
    return {client, {.resource = resource_of<Pod>()}, params};
  }

  MockServer mock;
  const Client client{mock.config()};
};

TEST_F(Watches, ARefusalOnManyLinesIsOneStatusAndNotEvents) {
  const auto indented = [](int code) {
    return HttpResponse{
        .status = code, .content_type = "application/json", .body = detail::failure_status(code).dump(2)};
  };
  mock.enqueue(indented(403));
  const auto error = thrown<ApiError>([&] { open(); });
  EXPECT_EQ(error.code(), 403);
  EXPECT_EQ(error.reason(), "Forbidden");

  HttpResponse busy = indented(429);
  busy.headers.emplace_back("Retry-After", "1");
  mock.enqueue(busy);
  mock.enqueue(stream_of(event("ADDED", "1")));
  const detail::Instant start = detail::now();
  EXPECT_TRUE(open().next());
  EXPECT_GE(detail::now() - start, 1s);
}

TEST_F(Watches, ABookmarkIsNotDeliveredButTheNextWatchStartsFromIt) {
  mock.enqueue(stream_of(event("BOOKMARK", "42")));
  mock.enqueue(server_at("42"));
  mock.enqueue(stream_of(event("MODIFIED", "43")));
  auto changes = client.watch<Pod>({.since = "7"});
  EXPECT_EQ(changes.begin()->type, ChangeType::modified);
  EXPECT_EQ(changes.resource_version(), "43");
  EXPECT_EQ(mock.requests().at(0).parameter("allowWatchBookmarks"), "true");
  EXPECT_EQ(mock.requests().at(2).parameter("resourceVersion"), "42");
}

TEST_F(Watches, ResumingNeedsNoRightToListButAServerThatHasNotGoneBack) {
  mock.enqueue(stream_of(""));
  mock.enqueue({.status = 403, .content_type = "application/json", .body = detail::failure_status(403).dump()});
  mock.enqueue(stream_of(event("MODIFIED", "10")));
  mock.enqueue(server_at("9"));
  auto changes = client.watch<Pod>({.since = "7"});
  EXPECT_EQ(changes.begin()->type, ChangeType::modified);
  EXPECT_EQ(thrown<ApiError>([&] { changes.begin(); }).code(), 410);
}

TEST_F(Watches, EventsComeWholeHoweverTheBytesAreSplit) {
  const std::string text = event("ADDED", "1") + "\r\n" + event("MODIFIED", "22") + event("DELETED", "333");
  for (const std::size_t piece : {1U, 2U, 7U, 64U, 101U, 1000U}) {
    mock.enqueue(stream_of(text.substr(0, text.size() - piece % 2), piece));
    detail::WatchStream watch = open();
    std::string versions;
    while (const auto next = watch.next()) versions += Json::parse(next->object)["metadata"]["resourceVersion"];
    EXPECT_EQ(versions, "122333") << piece;
  }
}

TEST_F(Watches, AnErrorEventIsThrownAfterWhatCameBefore) {
  mock.enqueue(stream_of(event("ADDED", "1") + detail::watch_error(detail::failure_status(410), false)));
  detail::WatchStream watch = open();
  EXPECT_TRUE(watch.next());
  EXPECT_EQ(thrown<ApiError>([&] { watch.next(); }).code(), 410);

  HttpResponse binary = stream_of(detail::watch_error(detail::failure_status(410), true), 3);
  binary.content_type = "application/vnd.kubernetes.protobuf;stream=watch";
  mock.enqueue(binary);
  EXPECT_EQ(thrown<ApiError>([&] { open().next(); }).code(), 410);
}

TEST_F(Watches, ABrokenStreamIsNoCleanEnd) {
  for (const HttpResponse& reply : {stream_of("\n", 1, false), stream_of(R"({"type":"ADDED","object":{)")}) {
    mock.enqueue(reply);
    EXPECT_THROW(open().next(), TransportError);
  }
}

TEST_F(Watches, AnEventThatCannotBeReadIsNoFaultOfTheConnection) {
  for (const HttpResponse& reply : {stream_of("<html>\n"), stream_of(event("SURPRISE", "1"))}) {
    mock.enqueue(reply);
    EXPECT_THROW(open().next(), ParseError);
  }
}

TEST_F(Watches, AnEndlessEventIsRefused) {
  mock.enqueue({.stream = [](const HttpWrite& write) {
    const std::string piece(1U << 20U, 'x');
    for (int i = 0; i < 200 && write(piece);) ++i;
    return true;
  }});
  EXPECT_THAT(thrown<ParseError>([&] { open().next(); }).what(), HasSubstr("an event is larger than"));
}

TEST_F(Watches, AStreamingListAsksForInitialEvents) {
  mock.enqueue(stream_of(""));
  EXPECT_FALSE(open({.timeout = 1500ms, .send_initial_events = true}).next());
  EXPECT_EQ(mock.requests().at(0).target,
            "/api/v1/pods?allowWatchBookmarks=true&timeoutSeconds=2&sendInitialEvents=true"
            "&resourceVersionMatch=NotOlderThan&watch=true");
}

TEST_F(Watches, DroppingOneEndsItsRequest) {
  std::atomic<bool> hung_up = false;
  MockServer server{[&](const HttpRequest& request) {
    return HttpResponse{.stream = [&](const HttpWrite& write) {
      write("\n");
      hung_up = testing::eventually([&] { return request.stop.stop_requested(); });
      return true;
    }};
  }};
  const Client lasting{server.config()};
  (void)lasting.watch<Pod>({.since = "1"});
  EXPECT_TRUE(testing::eventually([&] { return hung_up.load(); }));
}

TEST_F(Watches, AServerThatClosesEachOneAtOnceIsNotHammered) {
  MockServer server{
      [](const HttpRequest& request) { return request.parameter("watch").empty() ? server_at("1") : stream_of(""); }};
  Client{server.config()}.watch<Pod>({.since = "1", .duration = 2s}).to_vector();
  EXPECT_LE(server.requests().size(), 12U) << "six watches, and a list before each";
}

TEST_F(Watches, ADurationThatRunsOutWhileConnectingIsAnEndAndNoError) {
  mock.enqueue(silence());
  EXPECT_TRUE(client.watch<Pod>({.since = "1", .duration = 200ms}).to_vector().empty());
}

TEST_F(Watches, AnOutageLongerThanTheTimeoutIsReported) {
  // The one timeout also covers the opening, which a busy machine may miss.
  EXPECT_TRUE(testing::eventually([] {
    MockServer server;
    server.enqueue(stream_of(""));
    auto changes = Client{server.config()}.with_timeout(3s).watch<Pod>({.since = "1"});
    server.server().stop();
    return ::testing::Value(thrown<TransportError>([&] { changes.to_vector(); }).what(), HasSubstr("cannot reach"));
  }));
}

TEST_F(Watches, AListThatWouldNeverEndIsRefused) {
  MockServer server{
      [](const HttpRequest&) { return json_reply({{"metadata", {{"continue", "x"}}}, {"items", nullptr}}); }};
  EXPECT_THROW(Client{server.config()}.list<Pod>().to_vector(), ParseError);
}

}  // namespace
}  // namespace skeg::test
