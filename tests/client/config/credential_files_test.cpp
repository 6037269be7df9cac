#include <atomic>
#include <thread>

#include <gmock/gmock.h>
#include <sys/stat.h>

#include <skeg/client/log.hpp>

#include "client/config/fixtures.hpp"
#include "net/server/certificates.hpp"

namespace skeg::test {
namespace {

using namespace std::chrono_literals;
using detail::Credentials;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

class CredentialFiles : public ::testing::Test {
 protected:
  ~CredentialFiles() override { set_log_sink({}); }

  detail::KeyPair issue(const char* name) const { return detail::make_client_certificate(ca, {.common_name = name}); }

  Sandbox box;
  ManualClock clock;
  const detail::KeyPair ca = detail::make_authority({.common_name = "ca"});
};

TEST_F(CredentialFiles, ATokenIsRereadAfterAWhile) {
  Credentials credentials{{.token_file = box.rotate("token", "a\n")}, clock.reader()};
  box.rotate("token",
             "\xEF\xBB\xBF"
             "b\r\n");
  EXPECT_EQ(identity_of(credentials)->authorization, "Bearer a");
  clock.advance(10s);
  EXPECT_EQ(identity_of(credentials)->authorization, "Bearer b");
  EXPECT_EQ(identity_of(credentials)->tls_generation, 0U);

  box.rotate("token", "c");
  clock.advance(-1h);
  EXPECT_EQ(identity_of(credentials)->authorization, "Bearer c");
}

TEST_F(CredentialFiles, ARefusalIsWorthARetryOnlyIfTheFileChanged) {
  Credentials credentials{{.token_file = box.rotate("token", "a")}, clock.reader()};
  const auto first = identity_of(credentials);
  EXPECT_FALSE(credentials.rejected(*first));
  box.rotate("token", "b");
  EXPECT_TRUE(credentials.rejected(*first));
  EXPECT_TRUE(credentials.rejected(*first)) << "for another request that was under way";
  EXPECT_EQ(identity_of(credentials)->authorization, "Bearer b");
}

TEST_F(CredentialFiles, TheLastGoodTokenOutlivesItsFileWithOneWarning) {
  Credentials credentials{{.token = "inline", .token_file = box.write("token", "a")}, clock.reader()};
  std::vector<std::string> warnings;
  // A sink that uses the client must not find a lock held.
  set_log_sink([&](const LogRecord& record) {
    warnings.emplace_back(record.message);
    identity_of(credentials);
  });
  const auto token_later = [&] {
    clock.advance(1min);
    return identity_of(credentials)->authorization;
  };
  box.write("token", "");
  EXPECT_EQ(token_later(), "Bearer a");
  EXPECT_EQ(token_later(), "Bearer a");
  std::filesystem::remove(box.path("token"));
  EXPECT_EQ(token_later(), "Bearer a");
  box.write("token", "b");
  EXPECT_EQ(token_later(), "Bearer b");
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("token is empty"), HasSubstr("No such file")));
}

TEST_F(CredentialFiles, AnInlineTokenStandsInUntilItsFileAppears) {
  Credentials credentials{{.token = "inline", .token_file = box.path("token")}, clock.reader()};
  EXPECT_EQ(identity_of(credentials)->authorization, "Bearer inline");
  box.write("token", "a");
  clock.advance(1min);
  EXPECT_EQ(identity_of(credentials)->authorization, "Bearer a");
}

TEST_F(CredentialFiles, ManyThreadsFollowEveryRotation) {
  constexpr int last = 50;
  Credentials credentials{{.token_file = box.rotate("token", "0")}, clock.reader()};
  const auto token = [&] { return std::stoi(identity_of(credentials)->authorization.substr(7)); };
  const std::jthread kubelet{[&] {
    for (int number = 1; number <= last; ++number) {
      box.rotate("token", std::to_string(number));
      clock.advance(1min);
      EXPECT_EQ(token(), number);
    }
  }};
  const auto deadline = detail::now() + testing::default_timeout.value();
  at_once(16, [&] {
    for (int seen = 0; seen != last; std::this_thread::yield()) {
      ASSERT_LT(detail::now(), deadline);
      const int next = token();
      ASSERT_GE(next, std::exchange(seen, next));
      if (next % 5 == 0) credentials.rejected(*identity_of(credentials));
    }
  });
}

TEST_F(CredentialFiles, OnlyAMatchingPairReplacesTheCertificate) {
  const auto first = issue("first");
  const auto second = issue("second");
  Credentials credentials{
      {.tls = {.certificate_file = box.write("crt", first.certificate), .key_file = box.write("key", first.key)}},
      clock.reader()};
  const auto before = identity_of(credentials);

  box.write("crt", second.certificate);
  EXPECT_FALSE(credentials.rejected(*before));
  EXPECT_EQ(identity_of(credentials)->certificate, first.certificate);

  box.write("key", second.key);
  clock.advance(1min);
  const auto after = identity_of(credentials);
  EXPECT_EQ(after->certificate, second.certificate);
  EXPECT_TRUE(detail::is_pair({second.certificate, after->key}));
  EXPECT_GT(after->tls_generation, before->tls_generation);
}

TEST_F(CredentialFiles, ABrokenCaHoldsUpNoOtherRotation) {
  Credentials credentials{{.tls = {.ca_file = box.write("ca", ca.certificate)}, .token_file = box.write("token", "a")},
                          clock.reader()};
  box.write("ca", ca.certificate.substr(0, 100));
  box.write("token", "b");
  clock.advance(1min);
  EXPECT_EQ(identity_of(credentials)->ca, ca.certificate);
  EXPECT_EQ(identity_of(credentials)->authorization, "Bearer b");
}

TEST_F(CredentialFiles, ABundleKeepsItsCertificatesAndNothingElse) {
  const auto other = issue("other").certificate;
  const auto* damaged = "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n";
  Credentials credentials{{.tls = {.ca = "\xEF\xBB\xBF" + ca.certificate + "# two\n" + ca.key + damaged + other}}};
  EXPECT_EQ(identity_of(credentials)->ca, ca.certificate + other);
}

TEST_F(CredentialFiles, BasicAuthenticationFollowsRfc7617) {
  Credentials credentials{{.username = "Aladdin", .password = "open sesame"}};
  EXPECT_EQ(identity_of(credentials)->authorization, "Basic QWxhZGRpbjpvcGVuIHNlc2FtZQ==");
}

TEST_F(CredentialFiles, RefusesWhatCannotWorkWithoutQuotingIt) {
  const auto pair = issue("ada");
  const auto encrypted =
      testing::Process{{"openssl", "pkey", "-aes128", "-passout", "pass:secret"}, {.input = pair.key}}.wait().output;
  ASSERT_EQ(mkfifo(box.path("pipe").c_str(), 0600), 0);
  for (const auto& [config, expected] : std::initializer_list<std::pair<Config, const char*>>{
           {{.token = "hunter2\r\nImpersonate-User: root"}, "token holds a line break"},
           {{.token_file = box.path("gone")}, "gone: No such file"},
           {{.token_file = box.path("pipe")}, "pipe: not a regular file"},
           {{.token = "hunter2", .username = "ada"}, "both a token and a username"},
           {{.tls = {.ca = ca.certificate, .insecure_skip_verify = true}}, "insecure-skip-tls-verify"},
           {{.tls = {.ca_file = box.write("ca", "hunter2")}}, "/ca holds no PEM certificate"},
           {{.tls = {.certificate = pair.certificate}}, "without its key"},
           {{.tls = {.certificate = pair.certificate, .key = "hunter2"}}, "holds no PEM private key"},
           {{.tls = {.certificate = pair.certificate, .key = ca.key}}, "does not match"},
           {{.tls = {.certificate = pair.certificate, .key = encrypted}}, "is encrypted"},
       }) {
    EXPECT_THAT(config_error([&] { const Credentials credentials{config}; }),
                AllOf(HasSubstr(expected), Not(HasSubstr("hunter2")), Not(HasSubstr("BEGIN"))));
  }
}

}  // namespace
}  // namespace skeg::test
