#include <cstdlib>
#include <future>
#include <mutex>

#include <gmock/gmock.h>

#include <skeg/client/client.hpp>
#include <skeg/model/time.hpp>

#include "client/config/fixtures.hpp"
#include "client/requests/session.hpp"
#include "support/mock_server.hpp"
#include "support/text/base64.hpp"

namespace skeg::test {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::Property;
using ::testing::Throws;

/// The real server cannot change which token it takes, or show what it was sent.
class Rotation : public ::testing::Test {
 protected:
  void accept_only(const std::string& token) {
    const std::scoped_lock lock{mutex_};
    accepted_ = "Bearer " + token;
  }

  Config config_of(const Json& user, const std::string& path_prefix = "") const {
    box.rotate("ca", mock.authority().certificate);
    return box.load_text(
        kubeconfig_of({{"server", mock.config().server + path_prefix}, {"certificate-authority", "ca"}}, user));
  }

  /// A client whose credentials go by `clock`.
  Client client_of(const Json& user) {
    const auto config = config_of(user);
    auto view = detail::View::of(Client{config});
    view.session = std::make_shared<detail::Session>(config, ClientOptions{},
                                                     std::make_shared<detail::Credentials>(config, clock.reader()));
    return std::move(view).into_client();
  }

  std::vector<std::string> tokens_seen() const {
    std::vector<std::string> tokens;
    for (const auto& request : mock.requests()) tokens.push_back(request.header("Authorization").substr(7));
    return tokens;
  }

  static void ask(const Client& client) { client.request({.path = "/version"}); }

  static HttpResponse event(const std::string& name, const std::string& version) {
    const Json object = {{"apiVersion", "skeg.example/v1"},
                         {"kind", "Thing"},
                         {"metadata", {{"name", name}, {"resourceVersion", version}}}};
    return {.content_type = "application/json", .body = Json{{"type", "ADDED"}, {"object", object}}.dump() + "\n"};
  }

 private:
  HttpResponse answer(const HttpRequest& request) {
    const std::scoped_lock lock{mutex_};
    if (request.header("Authorization") != accepted_) return {.status = 401};
    if (request.parameter("limit") == "1") {
      return json_reply({{"metadata", {{"resourceVersion", "2"}}}, {"items", Json::array()}});
    }
    return request.parameter("watch").empty() ? json_reply(Json::object()) : event("second", "3");
  }

  std::mutex mutex_;
  std::string accepted_ = "Bearer a";

 protected:
  Sandbox box;
  ManualClock clock;
  MockServer mock{[this](const HttpRequest& request) { return answer(request); }};
};

TEST_F(Rotation, RequestsGoOnThroughEachReloadAloneAndOnManyThreads) {
  const auto client = client_of({{"tokenFile", box.rotate("token", "a")}});
  std::vector<std::string> expected;
  for (const auto& [token, threads] : {std::pair{"a", 1}, {"b", 1}, {"c", 16}, {"d", 16}}) {
    box.rotate("token", token);
    accept_only(token);
    clock.advance(1min);
    auto requests = std::async(std::launch::async, [&] { at_once(threads, [&] { ask(client); }); });
    // A deadlock on a mutex ignores every deadline, and cannot be joined either.
    if (requests.wait_for(testing::default_timeout.value()) != std::future_status::ready) std::abort();
    expected.insert(expected.end(), threads, token);
  }
  EXPECT_EQ(tokens_seen(), expected);
}

TEST_F(Rotation, A401MakesItRereadTheTokenAtOnceAndGiveUpIfThatIsTheSame) {
  const auto client = client_of({{"tokenFile", box.rotate("token", "a")}});
  ask(client);
  accept_only("b");
  EXPECT_THAT([&] { ask(client); }, Throws<ApiError>(Property(&ApiError::code, 401)));
  box.rotate("token", "b");
  ask(client);
  EXPECT_THAT(tokens_seen(), ElementsAre("a", "a", "a", "b"));
}

TEST_F(Rotation, AWatchReconnectsWithTheNewToken) {
  const auto client = client_of({{"tokenFile", box.rotate("token", "a")}})
                          .of({.group = "skeg.example", .version = "v1", .kind = "Thing", .plural = "things"});
  mock.enqueue(event("first", "2"));
  std::vector<std::string> names;
  for (const auto& change : client.watch({.since = "1", .duration = testing::default_timeout})) {
    names.push_back(change.object.metadata.name);
    if (names.size() == 2) break;
    accept_only("b");
    box.rotate("token", "b");
  }
  EXPECT_THAT(names, ElementsAre("first", "second"));
  EXPECT_THAT(tokens_seen(), ElementsAre("a", "a", "b", "b")) << "a watch, a list twice, and a watch";
}

TEST_F(Rotation, AfterAnIdleSpellOneRunOfThePluginServesTwentyRequests) {
  const auto offer = [&](const std::string& token) {
    box.write("answer",
              exec_credential({{"token", token}, {"expirationTimestamp", Time{clock.now() + 2s}.str()}}, "v1beta1"));
    accept_only(token);
  };
  const auto client = client_of(
      {{"exec",
        {{"apiVersion", "client.authentication.k8s.io/v1beta1"}, {"command", box.script("cred", "cat answer")}}}});
  offer("a");
  ask(client);
  clock.advance(3s);
  offer("b");
  at_once(20, [&] { ask(client); });
  EXPECT_EQ(box.runs(), 2);
  EXPECT_EQ(mock.requests().size(), 21U) << "the expired token was sent";
}

TEST_F(Rotation, ANewCertificateIsPresentedWithoutWaitingForARefusal) {
  const auto install = [&](const std::string& name) {
    const auto pair = detail::make_client_certificate(mock.authority(), {.common_name = name});
    return box.rotate("pair", pair.certificate + pair.key);
  };
  const auto client = client_of({{"token", "a"}, {"client-certificate", install("first")}, {"client-key", "pair"}});
  ask(client);
  install("second");
  clock.advance(1min);
  ask(client);
  EXPECT_EQ(mock.requests().at(0).peer_name, "first");
  EXPECT_EQ(mock.requests().at(1).peer_name, "second");
}

TEST_F(Rotation, AnAuthorityThatIsDroppedFromTheFileIsNoLongerTrusted) {
  const auto client = client_of({{"token", "a"}});
  ask(client);
  box.rotate("ca", detail::make_authority({.common_name = "next"}).certificate);
  clock.advance(1min);
  EXPECT_THROW(ask(client), TransportError);
}

TEST_F(Rotation, APathPrefixAndAPasswordArriveAsFromKubectl) {
  const Client client{config_of({{"username", "ada"}, {"password", "p:ss"}}, "/k8s/c-1/")};
  for (int i = 0; i < 2; ++i) mock.enqueue(json_reply(Json::object()));
  ask(client);
  box.kubectl(box.path("config"), {"version"});
  const auto requests = mock.requests();
  ASSERT_EQ(requests.size(), 2U);
  for (const auto& request : requests) {
    EXPECT_EQ(request.path, "/k8s/c-1/version");
    EXPECT_EQ(request.header("Authorization"), "Basic " + detail::base64_encode("ada:p:ss"));
  }
}

}  // namespace
}  // namespace skeg::test
