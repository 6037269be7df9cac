#include "client/config/proxy.hpp"

#include <gmock/gmock.h>

#include "client/config/fixtures.hpp"

namespace skeg::test {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

std::string proxy_for(const std::string& server, const Variables& variables, const std::string& proxy_url = "") {
  return detail::choose_proxy({.server = server, .proxy_url = proxy_url}, environment_of(variables));
}

TEST(Proxy, NoProxyFollowsGosRules) {
  struct Row {
    const char* no_proxy;
    const char* server;
    bool direct;
  };
  for (const auto& row : std::initializer_list<Row>{
           {"", "api.example", false},
           {"*", "api.example", true},
           {" , :443 ,,", "api.example", false},
           {"10.0.0.0/8", "10.96.0.1", true},
           {"10.0.0.0/8", "11.0.0.1", false},
           {"10.0.0.0/8", "10.example", false},
           {"172.16.0.0/12", "172.31.255.255", true},
           {"172.16.0.0/12", "172.32.0.0", false},
           {"10.1.2.3/16", "10.1.9.9", true},
           {"10.0.0.1/32", "10.0.0.1", true},
           {"10.0.0.1/33", "10.0.0.1", false},
           {"10.0.0.1/", "10.0.0.1", false},
           {"10.0.0.1/8x", "10.0.0.1", false},
           {"0.0.0.0/0", "192.0.2.1", true},
           {"0.0.0.0/0", "[2001:db8::1]", false},
           {"::/0", "192.0.2.1", false},
           {"2001:db8::/32", "[2001:db8:1::1]:6443", true},
           {"2001:db8::/33", "[2001:db8:8000::1]", false},
           {"192.0.2.1", "192.0.2.1:6443", true},
           {"192.0.2.1", "192.0.2.10", false},
           {"2.1", "192.0.2.1", false},
           {"192.0.2.1:6443", "192.0.2.1:6443", true},
           {"192.0.2.1:6443", "192.0.2.1", false},
           {"2001:DB8:0::1", "[2001:db8::1]", true},
           {"[2001:db8::1]:443", "[2001:db8::1]", true},
           {"[2001:db8::1]:80", "[2001:db8::1]", false},
           {"corp.example", "corp.example", true},
           {"corp.example", "api.corp.example", true},
           {"corp.example", "mycorp.example", false},
           {".corp.example", "api.corp.example", true},
           {".corp.example", "corp.example", false},
           {"*.corp.example", "api.corp.example", true},
           {"*.corp.example", "corp.example", false},
           {"other, CORP.example:443 ", "API.corp.example", true},
           {"corp.example:443", "corp.example:6443", false},
           {"", "localhost:6443", true},
           {"", "127.8.8.8", true},
           {"", "[::1]:6443", true},
       }) {
    EXPECT_EQ(proxy_for(std::string{"https://"} + row.server, {{"HTTPS_PROXY", "p:1"}, {"NO_PROXY", row.no_proxy}}),
              row.direct ? "" : "http://p:1")
        << "NO_PROXY=" << row.no_proxy << " for " << row.server;
  }
}

TEST(Proxy, EachSchemeHasItsOwnVariable) {
  const Variables both{{"HTTP_PROXY", "plain:1"}, {"HTTPS_PROXY", "tls:2"}};
  EXPECT_EQ(proxy_for("http://api.example", both), "http://plain:1");
  EXPECT_EQ(proxy_for("https://api.example", both), "http://tls:2");
  EXPECT_EQ(proxy_for("https://api.example", {{"HTTP_PROXY", "plain:1"}, {"ALL_PROXY", "all:3"}}), "");
}

TEST(Proxy, UpperCaseWinsAndLowerCaseStandsIn) {
  EXPECT_EQ(proxy_for("https://api.example", {{"HTTPS_PROXY", "up:1"}, {"https_proxy", "low:1"}}), "http://up:1");
  EXPECT_EQ(proxy_for("https://api.example", {{"https_proxy", "low:1"}}), "http://low:1");
  EXPECT_EQ(proxy_for("https://api.example", {{"https_proxy", "low:1"}, {"no_proxy", "example"}}), "");
}

TEST(Proxy, HttpProxyIsIgnoredUnderCgi) {
  EXPECT_EQ(proxy_for("http://api.example", {{"HTTP_PROXY", "p:1"}, {"REQUEST_METHOD", "GET"}}), "");
}

TEST(Proxy, ProxyUrlWinsOverEveryVariable) {
  EXPECT_EQ(proxy_for("https://127.0.0.1", {{"HTTPS_PROXY", "p:1"}, {"NO_PROXY", "*"}}, "http://own:2"),
            "http://own:2");
}

TEST(Proxy, SpellsOutWhatGoTakesForGranted) {
  EXPECT_EQ(proxy_for("https://api.example", {}, "http://p/"), "http://p:80");
  EXPECT_EQ(proxy_for("https://api.example", {}, "https://ada:p%40ss@p"), "https://ada:p%40ss@p:443");
  EXPECT_EQ(proxy_for("https://api.example", {}, "socks5://[2001:db8::1]"), "socks5h://[2001:db8::1]:1080");
}

TEST(Proxy, ABadUrlIsNamedButNotQuoted) {
  const auto error = config_error([] { proxy_for("https://api.example", {{"HTTPS_PROXY", "ftp://ada:hunter2@p"}}); });
  EXPECT_THAT(error, HasSubstr("HTTPS_PROXY"));
  EXPECT_THAT(error, Not(HasSubstr("hunter2")));
}

}  // namespace
}  // namespace skeg::test
