#include "client/config/server_address.hpp"

#include <gmock/gmock.h>

#include "client/config/fixtures.hpp"

namespace skeg::test {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

std::string url_of(const Config& config) { return detail::server_address(config).str(); }

TEST(ServerAddress, KeepsAPathPrefixWithoutItsLastSlash) {
  const auto address = detail::server_address({.server = "HTTPS://Gate.Example/k8s/Clusters/c%2F1/"});
  EXPECT_EQ(address.host, "gate.example");
  EXPECT_EQ(address.port, 443);
  EXPECT_EQ(address.str(), "https://gate.example/k8s/Clusters/c%2F1");
}

TEST(ServerAddress, KeepsTheBracketsOfIpv6) {
  EXPECT_EQ(url_of({.server = "https://[2001:db8::1]:6443/"}), "https://[2001:db8::1]:6443");
}

TEST(ServerAddress, WithoutASchemeTlsSettingsMeanHttps) {
  EXPECT_EQ(url_of({.server = "api.example:8080"}), "http://api.example:8080");
  EXPECT_EQ(url_of({.server = "api.example:6443", .tls = {.ca_file = "ca.pem"}}), "https://api.example:6443");
  EXPECT_EQ(url_of({.server = "192.0.2.1", .tls = {.insecure_skip_verify = true}}), "https://192.0.2.1");
}

TEST(ServerAddress, RefusesWhatIsNoHttpUrl) {
  for (const char* server : {"", "ftp://api.example", "file:///etc/hosts", "https://", "https://a b", "https://a:99999",
                             "https://a\r\nHost: b", "https://ada:hunter2@api.example"}) {
    const auto error = config_error([&] { url_of({.server = server}); });
    EXPECT_THAT(error, HasSubstr("server ")) << server;
    EXPECT_THAT(error, Not(HasSubstr("hunter2")));
  }
}

}  // namespace
}  // namespace skeg::test
