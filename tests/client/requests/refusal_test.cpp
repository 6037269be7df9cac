#include "client/requests/refusal.hpp"

#include <skeg/model/codec.hpp>

#include "fixture.hpp"
#include "net/server/certificates.hpp"
#include "net/socket.hpp"
#include "support/text/base64.hpp"

namespace skeg::test {
namespace {

using k8s::core::v1::Secret;
using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

struct Unserved {
  static constexpr Kind skeg_kind{.group = "absent.example", .version = "v1", .kind = "Unserved"};
  ObjectMeta metadata{};
};

template <class... Parts>
auto one_line_with(const Parts&... parts) {
  return AllOf(Not(HasSubstr("\n")), HasSubstr(parts)...);
}

using Refusals = Requests;

TEST_F(Refusals, AMissingCrdIsAnErrorAndNotAnAbsence) {
  const auto error = thrown<ApiError>([&] { client.get<Unserved>("a"); });
  EXPECT_TRUE(error.kind_missing());
  EXPECT_THAT(error.what(), one_line_with("Unserved in absent.example/v1", "install its CRD"));
  EXPECT_TRUE(thrown<ApiError>([&] { client.remove<Unserved>("a"); }).kind_missing());
  EXPECT_TRUE(thrown<ApiError>([&] { (void)client.watch<Unserved>({.since = "1"}); }).kind_missing());
  // In a group that exists the server answers with a Status, and not with plain text.
  const Client unknown = client.of({.group = "apps", .version = "v1", .kind = "Thing", .plural = "things"});
  EXPECT_TRUE(thrown<ApiError>([&] { unknown.get("a"); }).kind_missing());
  EXPECT_FALSE(thrown<ApiError>([&] { client.patch<Gadget>("a", Patch::merge(Json::object())); }).kind_missing());
  EXPECT_FALSE(thrown<ApiError>([&] { client.in("nowhere").create(config_map("a")); }).kind_missing());
}

TEST_F(Refusals, ADeniedVerbNamesTheUserAndTheRemedy) {
  cluster().kubectl({"-n", home, "create", "role", "lister", "--verb=list", "--resource=configmaps"});
  cluster().kubectl({"-n", home, "create", "rolebinding", "lister", "--role=lister", "--group=listers"});
  const Client lister = client.as({.user = "ann", .groups = {"listers"}});
  ASSERT_TRUE(testing::eventually([&] { return lister.list<ConfigMap>().to_vector().empty(); }));
  const auto error = thrown<ApiError>([&] { (void)lister.watch<ConfigMap>(); });
  EXPECT_EQ(error.reason(), "Forbidden");
  EXPECT_THAT(error.what(),
              one_line_with("watch configmaps in " + home, R"(User "ann" cannot watch)", "grant that verb"));
}

TEST_F(Refusals, BadCredentialsSayToSignIn) {
  const Client stranger{{.server = client.server(), .tls = {.ca = cluster().config().tls.ca}, .token = "not-a-token"}};
  EXPECT_THAT(thrown<ApiError>([&] { stranger.get<Pod>("a"); }).what(),
              AllOf(one_line_with("401", "sign in again"), Not(HasSubstr("not-a-token"))));
}

TEST_F(Refusals, AWrongOrAbsentCaIsNotTrusted) {
  Config config = cluster().config();
  config.tls.ca = detail::make_authority({.common_name = "other"}).certificate;
  const auto error = thrown<TransportError>([&] { Client{config}.create(config_map("a")); });
  EXPECT_THAT(error.what(),
              one_line_with("cannot trust " + client.server(), "certificate-authority is this cluster's CA"));
  EXPECT_FALSE(error.may_have_landed());

  config.tls.ca.clear();
  EXPECT_THAT(thrown<TransportError>([&] { Client{config}.get<Pod>("a"); }).what(),
              one_line_with("set the kubeconfig's certificate-authority"));
  config.tls.insecure_skip_verify = true;
  EXPECT_FALSE(Client{config}.get<Pod>("a"));
}

TEST(Unreachable, SaysWhatToCheck) {
  const detail::Descriptor closed = detail::bind_socket("127.0.0.1:0");
  const std::string server = "https://127.0.0.1:" + std::to_string(detail::port_of(closed));
  const auto error =
      thrown<TransportError>([&] { Client{{.server = server}, {.retries = 1}}.create(config_map("a")); });
  EXPECT_THAT(error.what(), one_line_with("cannot reach " + server, "check that the cluster is running"));
  EXPECT_FALSE(error.may_have_landed());
}

TEST_F(Refusals, TheValuesOfASecretStayOutOfErrors) {
  const std::string stored = "stored-hunter2";
  client.create(Secret{.metadata = {.name = "login"}, .stringData = {{"password", stored}}});
  const auto clean = AllOf(Not(HasSubstr("hunter2")), Not(HasSubstr(detail::base64_encode(stored))),
                           Not(HasSubstr("86753091")), HasSubstr("withheld"));
  for (const Patch& patch :
       {Patch::merge({{"data", {{"pin", 86753091}}}}), Patch::strategic({{"data", {{"pin", "sent-hunter2!"}}}}),
        Patch::apply({{"stringData", {{"pin", 86753091}}}}),
        Patch::merge({{"metadata", {{"labels", {{"copy", stored + "!"}}}}}})}) {
    const auto error = thrown<ApiError>([&] { client.patch<Secret>("login", patch); });
    EXPECT_THAT(error.what(), clean) << patch.body;
    EXPECT_THAT(encode(error.status()).dump(), clean) << patch.body;
  }
  const RawRequest raw{.method = "PATCH",
                       .path = "/api/v1/namespaces/" + home + "/secrets/login",
                       .body = R"({"data": {"pin": 86753091}})",
                       .content_type = "application/merge-patch+json"};
  EXPECT_THAT(thrown<ApiError>([&] { client.request(raw); }).what(), clean);

  // What is wrong can still be read, and other kinds keep the server's words.
  EXPECT_THAT(
      thrown<ApiError>([&] { client.create(Secret{.metadata = {.name = "b"}, .type = "kubernetes.io/tls"}); }).what(),
      HasSubstr("data[tls.crt]: Required value"));
  client.create(config_map("open"));
  EXPECT_THAT(
      thrown<ApiError>([&] { client.patch<ConfigMap>("open", Patch::merge({{"data", {{"pin", 86753091}}}})); }).what(),
      HasSubstr("86753091"));
}

TEST_F(Refusals, AreClassifiedAlikeForASecretAndAConfigMap) {
  using enum ApiError::Refusal;
  for (const char* kind : {"ConfigMap", "Secret"}) {
    const Client objects = client.of(client.resolve("v1", kind));
    const auto refusal_of = [&](const Client& writer, const Json& fields) {
      return thrown<ApiError>([&] { writer.patch("fixed", Patch::apply(fields)); }).refusal();
    };
    objects.patch("fixed", Patch::apply({{"immutable", true}}));
    EXPECT_EQ(refusal_of(objects, {{"misspelt", 1}}), invalid) << kind;
    EXPECT_EQ(refusal_of(objects, {{"immutable", true}, {"data", {{"a", "YQ=="}}}}), immutable) << kind;
    EXPECT_EQ(refusal_of(objects.as({.user = "nobody"}), {{"immutable", true}}), denied) << kind;
    EXPECT_EQ(refusal_of(objects, {{"metadata", {{"resourceVersion", "1"}}}}), passing) << kind;
  }
}

TEST(Refusal, AWebhookThatEchoesASecretIsBlottedOut) {
  const detail::Call call{.resource = resource_of<Secret>(),
                          .verb = detail::Verb::create,
                          .body = R"({"data": {"a": "aHVudGVyMg=="}, "stringData": {"b": "ed"}})"};
  EXPECT_EQ(detail::printable(call, "denied: hunter2 (aHVudGVyMg==) and ed"),
            "denied: [secret] ([secret]) and [secret]");
  EXPECT_THAT(detail::refusal(call, {.code = 403, .message = "weak: hunter2"}).what(), HasSubstr("weak: [secret]"));
}

TEST(Refusal, AnyBodyBecomesOneShortLine) {
  const detail::Call call{.resource = resource_of<Pod>(), .key = {"a", "b\nforged"}};
  const ApiError error = detail::refusal(call, 502, "<html>\r\n\x1b[2J" + std::string(100'000, 'x'));
  EXPECT_EQ(error.code(), 502);
  EXPECT_THAT(error.what(), one_line_with("<html> [2J"));
  EXPECT_LT(std::string_view{error.what()}.size(), 2200U);
}

}  // namespace
}  // namespace skeg::test
