#include <skeg/testing/relay.hpp>

#include "fixture.hpp"
#include "host/observe/scrape_guard.hpp"
#include "support/deployed.hpp"
#include "support/paths.hpp"
#include "support/system/scratch_folder.hpp"

namespace skeg::test {
namespace {

using namespace std::chrono_literals;

class SecureMetrics : public ::testing::Test {
 protected:
  std::string token_of(const std::string& account) const { return cluster().service_account({home, account}).token; }

  void let_read(const std::string& account, const std::string& role) const {
    cluster().kubectl(
        {"create", "clusterrolebinding", home, "--clusterrole=" + role, "--serviceaccount=" + home + ":" + account});
    const Client reader(cluster().service_account({home, account}));
    ASSERT_TRUE(eventually([&] { return !reader.request({.path = "/metrics"}).empty(); }));
  }

  static detail::HttpHeaders bearing(const std::string& token) { return {{"Authorization", "Bearer " + token}}; }

  const std::string home = cluster().make_namespace();
};

TEST_F(SecureMetrics, TheManifestsLetOnlyTheReaderRoleScrape) {
  const Installation installation = install(cluster(), program_path("widget-operator"), {"--watch-namespace=" + home});
  const testing::Process open = start(cluster(), installation, {"--metrics-bind-address=127.0.0.1:0"});
  ASSERT_THAT(open.errors(), HasSubstr("serving metrics at https://"));

  const detail::ScratchFolder folder;
  const detail::KeyPair authority = detail::make_authority({.common_name = "authority"});
  const detail::KeyPair pair =
      detail::make_serving_certificate(authority, {.common_name = "metrics", .hosts = {"127.0.0.1"}});
  folder.write("tls.crt", pair.certificate);
  folder.write("tls.key", pair.key);
  const testing::Process running = start(
      cluster(), installation, {"--metrics-bind-address=127.0.0.1:0", "--metrics-cert-path=" + folder.path().string()});
  const std::string log = running.errors();
  const std::size_t at = log.find("https://", log.find("serving metrics at "));
  const std::string url = log.substr(at, log.find('\n', at) - at);
  const auto scrape = [&](const detail::HttpHeaders& headers, const detail::KeyPair& trusted) {
    return detail::HttpCaller(url, {.ca = trusted.certificate}).fetch({.target = "/metrics", .headers = headers});
  };
  let_read("prometheus", "widget-operator." + installation.account.namespace_ + ".metrics-reader");
  EXPECT_EQ(scrape({}, authority).status, 401);
  EXPECT_EQ(scrape(bearing("made-up"), authority).status, 401);
  EXPECT_EQ(scrape(bearing(token_of("any-pod")), authority).status, 403);
  const std::string token = token_of("prometheus");
  EXPECT_THAT(scrape(bearing(token), authority).body, HasSubstr("skeg_watch_up"));
  EXPECT_THAT(running.errors(), Not(HasSubstr(token)));

  const detail::KeyPair next = detail::make_authority({.common_name = "next"});
  const detail::KeyPair renewed =
      detail::make_serving_certificate(next, {.common_name = "metrics", .hosts = {"127.0.0.1"}});
  folder.write("tls.crt", renewed.certificate);
  folder.write("tls.key", renewed.key);
  EXPECT_TRUE(eventually([&] { return scrape(bearing(token), next).status == 200; }));
}

TEST_F(SecureMetrics, AnswersAreCachedOutlastAnOutageAndStrangersAreRationed) {
  std::optional<testing::Relay> relay(std::in_place, cluster().config());
  detail::ScrapeGuard guard{Client(relay->config())};
  const auto began = detail::now();
  const auto status = [&](const std::string& token, std::chrono::seconds later) {
    return guard.refusal({.headers = bearing(token)}, began + later).value_or(detail::HttpResponse{}).status;
  };
  const auto reviews = [&] { return relay->requests([](const testing::RelayedRequest&) { return true; }).size(); };
  let_read("prometheus", "system:monitoring");
  const std::string token = token_of("prometheus");
  EXPECT_EQ(status(token, 0s), 200);
  const std::size_t asked = reviews();
  EXPECT_EQ(status(token, 59s), 200);
  EXPECT_EQ(reviews(), asked);

  for (int stranger = 0; stranger < 50; ++stranger) {
    EXPECT_EQ(status("stranger" + std::to_string(stranger), 61s), stranger < 5 ? 401 : 429);
  }
  EXPECT_EQ(status(token, 61s), 200) << "a flood does not keep a known scraper out";
  EXPECT_EQ(reviews(), 2 * asked + 5);

  const std::string other = token_of("prometheus");
  EXPECT_EQ(status(other, 70s), 200);
  cluster().kubectl({"delete", "clusterrolebinding", home});
  std::chrono::seconds later = 70s;
  EXPECT_TRUE(eventually([&] { return status(other, later += 61s) == 403; }));

  relay.reset();
  EXPECT_EQ(status(token, 50min), 200);
  EXPECT_EQ(status(other, 50min), 503);
  EXPECT_EQ(status(token, 62min), 503);
}

}  // namespace
}  // namespace skeg::test
