#include <future>

#include "client/requests/call.hpp"
#include "fixture.hpp"

namespace skeg::test {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

using Views = Requests;

Json who_is(const Client& client) {
  const RawRequest review{.method = "POST",
                          .path = "/apis/authentication.k8s.io/v1/selfsubjectreviews",
                          .body = R"({"apiVersion": "authentication.k8s.io/v1", "kind": "SelfSubjectReview"})"};
  return Json::parse(client.request(review))["status"]["userInfo"];
}

TEST_F(Views, ImpersonationCarriesEveryPart) {
  const Impersonation ann{
      .user = "änn", .uid = "7", .groups = {"a,b", "c"}, .extra = {{"example.com/scope", {"x", "y"}}}};
  const auto expected = R"({"username": "änn", "uid": "7", "groups": ["a,b", "c", "system:authenticated"],
                            "extra": {"example.com/scope": ["x", "y"]}})"_json;
  EXPECT_EQ(who_is(client.as(ann)), expected);
  Config config = cluster().config();
  config.impersonate = ann;
  EXPECT_EQ(who_is(Client{config}), expected);
  EXPECT_NE(who_is(client)["username"], "änn");
}

TEST_F(Views, TextThatWouldChangeTheHeadersIsRefused) {
  for (const char* user : {"", "ann\r\nImpersonate-Group: system:masters", " ann"}) {
    EXPECT_THROW((void)client.as({.user = user}), UsageError) << user;
  }
  EXPECT_THROW(client_with({.user_agent = "a\nb"}), UsageError);
  EXPECT_THROW(client.request({.path = "/version", .accept = "a\r\nb: c"}), UsageError);
  EXPECT_THROW(client.request({.method = "GET / HTTP/1.1\r\n", .path = "/version"}), UsageError);
}

TEST_F(Views, RawRequestsReachAnyPath) {
  EXPECT_EQ(Json::parse(client.request({.path = "/version"}))["major"], "1");
  EXPECT_THAT(client.request({.path = "/livez", .query = {{"verbose", "1"}}}), HasSubstr("[+]ping ok"));
  EXPECT_EQ(thrown<ApiError>([&] { client.request({.path = "/nothing/here"}); }).code(), 404);
  for (const char* path : {"", "version", "/api/../version", "/version?x=1"}) {
    EXPECT_THROW(client.request({.path = path}), UsageError) << path;
  }
}

TEST_F(Views, EitherOfTwoStopTokensEndsAWatch) {
  for (const std::size_t which : {0U, 1U}) {
    std::array<std::stop_source, 2> stops;
    auto changes = client.with_stop_token(stops[0].get_token()).with_stop_token(stops[1].get_token()).watch<Pod>();
    auto waiting = std::async(std::launch::async, [&] { changes.to_vector(); });
    stops.at(which).request_stop();
    EXPECT_THROW(waiting.get(), Cancelled);
  }
}

TEST_F(Views, AStoppedClientSendsNothing) {
  std::stop_source stop;
  stop.request_stop();
  EXPECT_FALSE(
      thrown<Cancelled>([&] { client.with_stop_token(stop.get_token()).create(config_map("a")); }).may_have_landed());
  EXPECT_FALSE(client.get<ConfigMap>("a"));
}

TEST_F(Views, InterceptorsAreInheritedAndSeeCompleteCalls) {
  std::vector<std::string> seen;
  const auto noting = [&](const Client& base, const std::string& name) {
    return detail::intercepted(base, [&seen, name](detail::Call& call, const auto& next) {
      seen.push_back(name + " " + call.key.str() + " " + call.field_manager + (call.dry_run ? " dry" : ""));
      return next(call);
    });
  };
  noting(noting(client, "inner").in("default"), "outer")
      .with_field_manager("me")
      .create(config_map("a"), {.dry_run = true});
  EXPECT_THAT(seen, ElementsAre("outer default/a me dry", "inner default/a me dry"));
}

using Discovery = Requests;

TEST_F(Discovery, AgreesWithTheCompiledTypes) {
  EXPECT_EQ(client.resolve("v1", "Pod"), resource_of<Pod>());
  EXPECT_EQ(client.resolve("v1", "ConfigMap"), resource_of<ConfigMap>());
  EXPECT_EQ(client.resolve("v1", "Node"), resource_of<k8s::core::v1::Node>());
  EXPECT_THAT(client.discover(), Contains(resource_of<Gadget>()));
}

TEST_F(Discovery, AsksOnceForAKnownKindAndAgainForAnUnknownOne) {
  int requests = 0;
  const Client counted = client_with({.on_attempt = [&](const Attempt&) { ++requests; }});
  counted.resolve("apps/v1", "Deployment");
  counted.resolve("batch/v1", "Job");
  EXPECT_EQ(requests, 1);

  const auto error = thrown<ApiError>([&] { counted.resolve("skeg.example/v1", "Latecomer"); });
  EXPECT_TRUE(error.kind_missing());
  EXPECT_THAT(error.what(), HasSubstr("install its CRD"));
  EXPECT_THAT(thrown<ApiError>([&] { counted.resolve("apps/v1beta1", "Deployment"); }).what(),
              HasSubstr(R"(one in "apps/v1")"));
  cluster().kubectl({"create", "-f", "-"}, loose_crd("Latecomer", "latecomers").dump());
  EXPECT_TRUE(
      testing::eventually([&] { return counted.resolve("skeg.example/v1", "Latecomer").plural == "latecomers"; }));
}

TEST_F(Discovery, GivesTheSameWithoutAggregation) {
  const auto asking_plainly = [](detail::Call& call, const auto& next) {
    call.accept = "application/json";
    return next(call);
  };
  EXPECT_EQ(detail::intercepted(client_with({}), asking_plainly).resolve("v1", "Pod"), resource_of<Pod>());
  EXPECT_THAT(detail::intercepted(client, asking_plainly).discover(),
              ::testing::UnorderedElementsAreArray(client.discover()));
}

}  // namespace
}  // namespace skeg::test
