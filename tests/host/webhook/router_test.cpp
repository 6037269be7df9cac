#include "host/webhook/router.hpp"

#include <stdexcept>

#include <skeg/k8s/core/v1.hpp>

#include "fixture.hpp"
#include "support/text/base64.hpp"

// Reviews that the real API server does not send: from a newer version, or malformed.

namespace skeg::test {
namespace {

using namespace detail;
using k8s::core::v1::Pod;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

const std::string rope_path = "/validate.v2.ropes.webhooks.example";

HttpRequest post(std::string path, std::string body) {
  return {.method = "POST",
          .path = std::move(path),
          .headers = {{"Content-Type", "application/json; charset=utf-8"}},
          .body = std::move(body)};
}

Json creation_of(Json object) {
  return {{"apiVersion", "admission.k8s.io/v1"},
          {"kind", "AdmissionReview"},
          {"request", {{"uid", "u-1"}, {"operation", "CREATE"}, {"object", std::move(object)}}}};
}

Json response_to(const OperatorSpec& spec, const std::string& path, const Json& review) {
  const HttpResponse response = WebhookRouter(spec, {}).answer(post(path, review.dump()));
  EXPECT_EQ(response.status, 200) << response.body;
  return parse_json(response.body).at("response");
}

TEST(WebhookLimits, AReviewOfTooManyValuesIsRefusedUnparsed) {
  OperatorSpec spec;
  add_validator<Rope>(spec, [](const Rope&, Admission<Rope>&) { return allowed(); });
  EXPECT_EQ(WebhookRouter(spec, {}).answer(post(rope_path, std::string(1'000'001, ','))).status, 413);
}

TEST(WebhookLimits, AnObjectThatNoLongerFitsMayStillLoseItsFinalizers) {
  OperatorSpec spec;
  add_validator<Rope>(spec, [](const Rope&, Admission<Rope>&) { return allowed(); });
  const Json unfit{{"metadata", {{"name", "a"}, {"deletionTimestamp", "2020-01-01T00:00:00Z"}}}, {"spec", 5}};
  Json review = creation_of(unfit);
  review["request"]["operation"] = "UPDATE";
  review["request"]["oldObject"] = unfit;
  review["request"]["oldObject"]["metadata"]["finalizers"] = Json::array({"example.com/f"});
  EXPECT_EQ(response_to(spec, rope_path, review)["allowed"], true);
  review["request"]["object"]["spec"] = 6;
  EXPECT_EQ(response_to(spec, rope_path, review)["allowed"], false);
}

Json patch_for_pod(const Mutator<Pod>& handler) {
  OperatorSpec spec;
  add_mutator<Pod>(spec, handler);
  const Json response = response_to(spec, "/mutate.v1.pods", creation_of(parse_json(R"({
    "apiVersion": "v1", "kind": "Pod", "future": 1,
    "metadata": {"name": "web", "creationTimestamp": null, "labels": {"a": "b"}, "future": 2},
    "spec": {"future": 3, "containers": [
      {"name": "app", "image": "app:1", "future": 4, "resources": {"limits": {"cpu": "0.50"}}}]},
    "status": {}})")));
  EXPECT_EQ(response.at("allowed"), true);
  EXPECT_EQ(response.at("uid"), "u-1");
  return response.contains("patch") ? parse_json(*base64_decode(response["patch"].get<std::string>())) : Json();
}

OperatorSpec validating(Validator<Rope> handler = allow_rope) {
  OperatorSpec spec = rope_spec();
  add_validator<Rope>(spec, std::move(handler));
  return spec;
}

TEST(Mutation, AddingALabelRemovesNoFieldThatTheTypeLacks) {
  const Json patch = patch_for_pod([](Pod& pod, Admission<Pod>&) {
    pod.metadata.labels["example.com/seen"] = "yes";
    return allowed();
  });
  EXPECT_EQ(patch, parse_json(R"([{"op": "add", "path": "/metadata/labels/example.com~1seen", "value": "yes"}])"));
}

TEST(Mutation, AnInsertedItemLeavesUnknownFieldsOnItsNeighbour) {
  const Json patch = patch_for_pod([](Pod& pod, Admission<Pod>&) {
    pod.spec.containers.insert(pod.spec.containers.begin(), {.name = "proxy"});
    return allowed();
  });
  EXPECT_EQ(patch, parse_json(R"([{"op": "add", "path": "/spec/containers/0", "value": {"name": "proxy"}}])"));
}

TEST(Mutation, NoChangeGivesNoPatch) {
  EXPECT_EQ(patch_for_pod([](Pod&, Admission<Pod>&) { return allowed(); }), Json());
}

TEST(Router, AnObjectThatDoesNotFitIsDeniedByField) {
  Json rope = encode(Rope{});
  rope["spec"]["centimetres"] = "private";
  const Json response = response_to(validating(), rope_path, creation_of(rope));
  EXPECT_EQ(response.at("allowed"), false);
  EXPECT_THAT(response["status"].value("message", ""), HasSubstr("spec.centimetres"));
  EXPECT_THAT(response.dump(), ::testing::Not(HasSubstr("private")));
}

TEST(Router, AnotherVersionIsDeniedAndNotMisread) {
  const Json response = response_to(validating(), rope_path, creation_of(encode(RopeV1{})));
  EXPECT_THAT(response["status"].value("message", ""), HasSubstr("takes only webhooks.example/v2 Rope"));
}

TEST(Router, AMessageThatIsNotTextStillDenies) {
  const auto spec = validating([](const Rope&, Admission<Rope>&) { return denied("bad \xff byte"); });
  const Json response = response_to(spec, rope_path, creation_of(encode(Rope{})));
  EXPECT_EQ(response.at("allowed"), false);
  EXPECT_EQ(response.at("status").at("message"), "bad \xEF\xBF\xBD byte");
}

TEST(Router, MalformedReviewsAreRefusedWithTheCause) {
  const WebhookRouter router(validating(), {});
  const auto edited = [](const char* pointer, const Json& value) {
    Json review = creation_of(encode(Rope{}));
    review[Json::json_pointer(pointer)] = value;
    return review.dump();
  };
  const std::string conversion = R"({"apiVersion":"apiextensions.k8s.io/v1","kind":"ConversionReview","request":)";
  const std::vector<std::pair<HttpRequest, std::string>> cases{
      {post(rope_path, ""), "JSON"},
      {post(rope_path, "{\"apiVersion\":"), "JSON"},
      {post(rope_path, "[]"), "AdmissionReview"},
      {post(rope_path, edited("/apiVersion", "admission.k8s.io/v1beta1")), "admission.k8s.io/v1 "},
      {post(rope_path, edited("/request", 7)), "request.uid"},
      {post(rope_path, edited("/request/operation", "CONNECT")), "request.operation"},
      {post(rope_path, edited("/request/operation", "UPDATE")), "request.oldObject"},
      {post(rope_path, edited("/request/object", nullptr)), "request.object"},
      {post(rope_path, edited("/request/dryRun", "yes")), "dryRun"},
      {post(rope_path, std::string(5000, '[') + std::string(5000, ']')), "more than 1000 levels"},
      {post("/convert", conversion + R"({"uid":"1","objects":[]}})"), "desiredAPIVersion"},
      {post("/convert", conversion + R"({"uid":"1","desiredAPIVersion":"a/v1","objects":3}})"), "request.objects"}};
  for (const auto& [request, cause] : cases) {
    const HttpResponse response = router.answer(request);
    EXPECT_EQ(response.status, 400) << cause;
    EXPECT_THAT(response.body, HasSubstr(cause));
  }
}

TEST(Router, ConversionKeepsUnknownMetadataAndRefusesUnknownVersions) {
  Json rope = encode(RopeV1{.metadata = {.name = "a", .namespace_ = "n"}, .spec = {.metres = 1}});
  rope["metadata"]["future"] = true;
  Json review{
      {"apiVersion", "apiextensions.k8s.io/v1"},
      {"kind", "ConversionReview"},
      {"request", {{"uid", "1"}, {"desiredAPIVersion", "webhooks.example/v3"}, {"objects", Json::array({rope})}}}};
  EXPECT_EQ(response_to(rope_spec(), "/convert", review)["convertedObjects"][0]["metadata"], rope["metadata"]);

  review["request"]["desiredAPIVersion"] = "webhooks.example/v9";
  EXPECT_EQ(response_to(rope_spec(), "/convert", review)["result"]["message"],
            "cannot convert Rope n/a to webhooks.example/v9: the operator does not know webhooks.example/v9 Rope");
}

TEST(Router, AHugeExceptionGivesAShortAnswer) {
  const std::runtime_error huge(std::string(5'000'000, 'x'));
  OperatorSpec spec = validating([&](const Rope&, Admission<Rope>&) -> Decision { throw huge; });
  spec.conversions = {
      conversion_spec<RopeV3, Rope>([](const RopeV3&, Rope&) {}, [&](const Rope&, RopeV3&) { throw huge; })};
  const Json conversion{
      {"apiVersion", "apiextensions.k8s.io/v1"},
      {"kind", "ConversionReview"},
      {"request",
       {{"uid", "1"}, {"desiredAPIVersion", "webhooks.example/v3"}, {"objects", Json::array({encode(Rope{})})}}}};
  for (const Json& response :
       {response_to(spec, rope_path, creation_of(encode(Rope{}))), response_to(spec, "/convert", conversion)}) {
    const std::string text = response.dump();
    EXPECT_LT(text.size(), 4500U);
    EXPECT_NE(text.find("x... (cut from 5000000 bytes)"), std::string::npos);
  }
}

TEST(Router, ReportsRequestsToDeclaredPathsOnly) {
  std::vector<std::string> seen;
  const WebhookRouter router(
      validating([](const Rope&, Admission<Rope>&) -> Decision { throw 7; }),
      {.request_started = [&](std::string_view path) { seen.emplace_back(path); },
       .request_ended = [&](std::string_view, int code, Duration) { seen.push_back(std::to_string(code)); },
       .handler_threw = [&](bool conversion) { seen.emplace_back(conversion ? "converter" : "handler"); }});
  EXPECT_EQ(router.answer(post("/other", "{}")).status, 404);
  router.answer({.method = "GET", .path = rope_path});
  router.answer({.method = "POST", .path = rope_path, .headers = {{"Content-Type", "text/plain"}}});
  router.answer(post(rope_path, creation_of(encode(Rope{})).dump()));
  EXPECT_THAT(seen, ElementsAre(rope_path, "405", rope_path, "415", rope_path, "handler", "200"));
}

}  // namespace
}  // namespace skeg::test
