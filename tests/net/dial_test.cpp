// This program has a resolver of its own for names under .test, so that no question leaves the machine.

#include <atomic>
#include <thread>

#include <dlfcn.h>
#include <netdb.h>

#include <skeg/testing/eventually.hpp>

#include "net/server/http_server.hpp"
#include "net/socket.hpp"
#include "support/client_helpers.hpp"

namespace {

std::atomic<bool> resolver_answers = true;

}  // namespace

extern "C" int getaddrinfo(const char* name, const char* service, const addrinfo* hints, addrinfo** found) {
  static const auto real = reinterpret_cast<decltype(&getaddrinfo)>(dlsym(RTLD_NEXT, "getaddrinfo"));
  if (name == nullptr || !std::string_view{name}.ends_with(".test")) return real(name, service, hints, found);
  resolver_answers.wait(false);
  if (std::string_view{name} != "three.test") return EAI_NONAME;
  for (const char* address : {"127.0.0.3", "127.0.0.2", "127.0.0.1"}) {
    if (const int error = real(address, service, hints, found)) return error;
    found = &(*found)->ai_next;
  }
  return 0;
}

namespace skeg::test {
namespace {

using namespace std::chrono_literals;
using ::testing::HasSubstr;

detail::HttpResponse say_host(const detail::HttpRequest& request) { return {.body = request.header("Host")}; }

TEST(Dialling, TriesEachAddressPastOneThatIsSilentAndOneThatRefuses) {
  const detail::HttpServer server{{}, say_host};
  const std::string port = std::to_string(server.port());
  // With its backlog full, a listener answers nobody.
  const detail::Descriptor silent = detail::listen_on("127.0.0.3:" + port, 0);
  detail::Connection filler{{"127.0.0.3", server.port()}, {}};
  ASSERT_TRUE(filler.await_open(detail::now() + 60s));

  const Client client{{.server = "http://three.test:" + port}, {.retries = 0, .connect_timeout = 1h}};
  EXPECT_EQ(client.request({.path = "/"}), "three.test:" + port);
}

TEST(Dialling, NamesAHostThatHasNoAddress) {
  const Client client{{.server = "http://none.test"}, {.retries = 0}};
  EXPECT_THAT(thrown<TransportError>([&] { client.request({.path = "/"}); }).what(),
              HasSubstr("cannot look up none.test"));
}

TEST(Dialling, AResolverThatHangsHoldsUpNeitherADeadlineNorAStopNorTheEndOfTheClient) {
  resolver_answers = false;
  {
    const Client client{{.server = "http://slow.test"}, {.timeout = 1h, .connect_timeout = 1h}};
    EXPECT_THAT(thrown<TransportError>([&] { client.with_timeout(50ms).request({.path = "/"}); }).what(),
                HasSubstr("cannot reach"));
    std::stop_source stop;
    const std::jthread stopper{[&] { stop.request_stop(); }};
    EXPECT_THROW(client.with_stop_token(stop.get_token()).request({.path = "/"}), Cancelled);
  }
  const Client hasty{{.server = "http://slow.test"}, {.timeout = 1h, .retries = 0, .connect_timeout = 50ms}};
  EXPECT_THAT(thrown<TransportError>([&] { hasty.request({.path = "/"}); }).what(), HasSubstr("no connection within"));
  resolver_answers = true;
  resolver_answers.notify_all();
}

TEST(Dialling, ReachesAndVerifiesAnIpv6Address) {
  const detail::KeyPair authority = detail::make_authority({.common_name = "ca"});
  const auto client_of = [&](const detail::HttpServer& server) {
    return Client{{.server = "https://[::1]:" + std::to_string(server.port()), .tls = {.ca = authority.certificate}}};
  };
  const auto options_for = [&](const char* host) {
    return detail::HttpServerOptions{
        .address = "[::1]:0",
        .tls = detail::make_serving_certificate(authority, {.common_name = "six", .hosts = {host}})};
  };
  const detail::HttpServer right{options_for("::1"), say_host}, wrong{options_for("::2"), say_host};
  EXPECT_EQ(client_of(right).request({.path = "/"}), "[::1]:" + std::to_string(right.port()));
  EXPECT_THAT(thrown<TransportError>([&] { client_of(wrong).request({.path = "/"}); }).what(),
              HasSubstr("use a name that the certificate lists"));
}

}  // namespace
}  // namespace skeg::test
