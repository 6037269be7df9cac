#include "net/server/certificates.hpp"

#include <gtest/gtest.h>

#include <skeg/model/error.hpp>

namespace skeg::detail {
namespace {

using namespace std::chrono_literals;

const KeyPair& authority() {
  static const KeyPair pair = make_authority({.common_name = "ca"});
  return pair;
}

KeyPair serving(std::vector<std::string> hosts) {
  return make_serving_certificate(authority(), {.common_name = "server", .hosts = std::move(hosts)});
}

TEST(Certificates, ServeTheirHostsAndNoOthers) {
  const auto certificate = serving({"hook.default.svc", "127.0.0.1", "::1"}).certificate;
  for (const char* host : {"hook.default.svc", "127.0.0.1", "::1"})
    EXPECT_TRUE(serves(certificate, authority().certificate, host)) << host;
  for (const char* host : {"other.default.svc", "127.0.0.2", "server", ""})
    EXPECT_FALSE(serves(certificate, authority().certificate, host)) << host;
}

TEST(Certificates, TakeAHostWithACommaAsOneName) {
  EXPECT_FALSE(serves(serving({"a.example,DNS:b.example"}).certificate, authority().certificate, "b.example"));
}

TEST(Certificates, AreTrustedOnlyByABundleWithTheirOwnAuthority) {
  const auto certificate = serving({"hook"}).certificate;
  const auto namesake = make_authority({.common_name = "ca"}).certificate;
  EXPECT_FALSE(serves(certificate, namesake, "hook"));
  EXPECT_TRUE(serves(certificate, namesake + authority().certificate, "hook"));
}

TEST(Certificates, ForClientsCannotServe) {
  const auto client = make_client_certificate(authority(), {.common_name = std::string(100, 'n'), .hosts = {"hook"}});
  EXPECT_FALSE(serves(client.certificate, authority().certificate, "hook"));
}

TEST(Certificates, ExpireAfterTheirLifetime) {
  const auto issued = std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now()) - 2h;
  const auto old = make_serving_certificate(
      authority(), {.common_name = "old", .hosts = {"hook"}, .lifetime = 1h, .issued = issued});
  EXPECT_EQ(expiry_of(old.certificate), issued + 1h);
  EXPECT_FALSE(serves(old.certificate, authority().certificate, "hook"));
  EXPECT_THROW(expiry_of("not PEM"), ParseError);
}

TEST(Certificates, PairOnlyWithTheirOwnKey) {
  const auto pair = serving({"hook"});
  EXPECT_TRUE(is_pair(pair));
  EXPECT_FALSE(is_pair({pair.certificate, make_key()}));
  EXPECT_FALSE(is_pair({pair.certificate.substr(0, 200), pair.key}));
  EXPECT_FALSE(is_pair({}));
  EXPECT_THROW(make_client_certificate({authority().certificate, make_key()}, {.common_name = "ada"}), Error);
}

}  // namespace
}  // namespace skeg::detail
