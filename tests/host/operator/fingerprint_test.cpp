#include <future>

#include <gmock/gmock.h>

#include <skeg/control/sha256.hpp>
#include <skeg/k8s/core/v1.hpp>
#include <skeg/testing/operator.hpp>

#include "control/pass/fingerprinter.hpp"
#include "host/fingerprint_key.hpp"
#include "support/client_helpers.hpp"

namespace skeg::test {
namespace {

using k8s::core::v1::ConfigMap;
using k8s::core::v1::Secret;

class Fingerprints : public ::testing::Test {
 protected:
  const Client home = testing::shared_cluster().client().in(testing::shared_cluster().make_namespace());
};

TEST_F(Fingerprints, HaveAFixedFormat) {
  // From: printf 'configmaps/shop/web\ntext' | openssl dgst -sha256 -hmac key
  const detail::Fingerprinter fingerprinter{.key = [](const std::stop_token&) { return std::string("key"); }};
  EXPECT_EQ(fingerprinter.of(resource_of<ConfigMap>(), {"shop", "web"}, "text", {}),
            "239d3a14cd715fb3db65661f60fd4e94");
}

TEST_F(Fingerprints, ReplicasThatStartTogetherAgreeOnAKeyAndPutItBack) {
  std::vector<std::future<std::string>> keys;
  keys.reserve(8);
  for (int replica = 0; replica < 8; ++replica) {
    keys.push_back(std::async(std::launch::async, [&] { return detail::FingerprintKey(home, "op").get({}); }));
  }
  detail::FingerprintKey running(home, "op", Duration{});
  const std::string key = running.get({});
  for (auto& other : keys) EXPECT_EQ(other.get(), key);

  home.remove<Secret>("op-fingerprint-key");
  EXPECT_EQ(running.get({}), key);
  EXPECT_EQ(detail::FingerprintKey(home, "op").get({}), key);
  home.remove<Secret>("op-fingerprint-key");
  EXPECT_NE(detail::FingerprintKey(home, "op").get({}), key);
}

TEST_F(Fingerprints, AWeakKeyIsRefused) {
  home.create(Secret{.metadata = {.name = "op-fingerprint-key"}, .data = {{"key", "short"}}});
  EXPECT_THAT(thrown<Error>([&] { detail::FingerprintKey(home, "op").get({}); }).what(),
              ::testing::HasSubstr("32 bytes"));
}

TEST_F(Fingerprints, FollowContentAloneOutlastARestartAndLetAPlainDigestStay) {
  Operator op{"roller"};
  op.control<ConfigMap>([](const ConfigMap& map, Pass<ConfigMap>& pass) {
      const Secret secret = pass.get<Secret>("login").value();
      const std::string pin = secret.data.at("pin").str();
      const Json data{{"whole", pass.fingerprint(secret)},
                      {"moved", pass.fingerprint(pin, Sha256("1234").hex())},
                      {"saw", secret.metadata.resourceVersion}};
      pass.client().patch<ConfigMap>(map.metadata.name, Patch::merge({{"data", data}}));
      return done();
    })
      .reads<Secret>()
      .fingerprints();
  testing::TestOperator running(op);
  const Client& client = running.client();
  const auto after = [&](const Secret& secret) {
    const std::string version = client.apply(secret).metadata.resourceVersion;
    client.apply(ConfigMap{.metadata = {.name = "out"}});
    const auto is_current = [&](ConfigMap map) { return map.data["saw"] == version; };
    return client.wait_for<ConfigMap>("out", is_current, testing::default_timeout).data;
  };
  const auto first = after({.metadata = {.name = "login"}, .data = {{"pin", "1234"}}});
  EXPECT_EQ(first.at("moved"), Sha256("1234").hex());
  running.restart();
  EXPECT_EQ(after({.metadata = {.name = "login", .labels = {{"a", "b"}}}, .data = {{"pin", "1234"}}}).at("whole"),
            first.at("whole"));
  const auto changed = after({.metadata = {.name = "login"}, .data = {{"pin", "4321"}}});
  EXPECT_NE(changed.at("whole"), first.at("whole"));
  EXPECT_THAT(changed.at("moved"), ::testing::MatchesRegex("[0-9a-f]{32}"));
}

}  // namespace
}  // namespace skeg::test
