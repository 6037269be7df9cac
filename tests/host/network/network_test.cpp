// A real operator, with its default settings, on networks that have made others fail.

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <thread>

#include <gmock/gmock.h>

#include <skeg/cache/watcher.hpp>
#include <skeg/testing/cluster.hpp>

#include "measure/readings.hpp"
#include "support/client_helpers.hpp"
#include "support/gzip.hpp"
#include "support/mock_server.hpp"
#include "support/paths.hpp"
#include "testing/http_caller.hpp"

namespace skeg::test {
namespace {

using namespace std::chrono_literals;
using k8s::core::v1::ConfigMap;
using testing::eventually;

class Network : public ::testing::Test {
 protected:
  static testing::Cluster& cluster() {
    static testing::Cluster shared{
        {.etcd = std::getenv("SKEG_TEST_ETCD35"), .controller_manager = false, .api_servers = 2}};
    return shared;
  }

  void SetUp() override {
    if (std::getenv("SKEG_TEST_ETCD35") == nullptr) GTEST_SKIP() << "set SKEG_TEST_ETCD35 to an etcd of version 3.5";
    cluster().kubectl({"apply", "-f-"}, testing::Process({program_path("widget-operator"), "crds"}).wait().output);
    cluster().kubectl({"wait", "--for=condition=Established", "crd/widgets.skeg.example"});
    home = cluster().make_namespace();
  }

  testing::Process start(const Config& config, std::vector<std::string> flags = {}) const {
    flags.insert(flags.begin(),
                 {program_path("widget-operator"), "--kubeconfig=" + cluster().kubeconfig(config).string(),
                  "--watch-namespace=" + home, "--metrics-bind-address=0", "--health-probe-bind-address=0",
                  "--debug-bind-address=0"});
    testing::Process process{std::move(flags)};
    EXPECT_TRUE(eventually(
        [&] { return !process.running() || process.errors().find(" is running against ") != std::string::npos; }));
    EXPECT_TRUE(process.running()) << process.errors();
    return process;
  }

  static void expect_clean_end(const testing::Process& process) {
    process.signal(SIGTERM);
    const testing::ProcessResult result = process.wait();
    EXPECT_EQ(result.exit_code, 0) << result.errors;
  }

  void create_widget(const Client& client, const std::string& name) const {
    const Json widget{{"apiVersion", "skeg.example/v1"},
                      {"kind", "Widget"},
                      {"metadata", {{"name", name}}},
                      {"spec", {{"message", "hi"}, {"replicas", 1}}}};
    client.request(
        {.method = "POST", .path = "/apis/skeg.example/v1/namespaces/" + home + "/widgets", .body = widget.dump()});
  }

  bool has_child(const std::string& name, Duration patience = testing::default_timeout) const {
    const Client client = cluster().client();
    return eventually([&] { return client.get<ConfigMap>({home, name}).has_value(); }, patience);
  }

  std::string home;
};

/// Passes requests on, and compresses streaming lists as Kubernetes 1.37 does: one gzip member for each flush.
HttpResponse compress_streaming_lists(const Config& server, const HttpRequest& request, std::atomic<int>& members) {
  const auto caller = std::make_shared<detail::HttpCaller>(server.server, server.tls);
  const detail::RawReply head = caller->start(
      {.method = request.method,
       .target = request.target,
       .headers = {{"Accept", request.header("Accept")}, {"Content-Type", request.header("Content-Type")}},
       .body = request.body,
       .timeout = 1h});
  const bool packs = request.query.contains("sendInitialEvents") && request.header("Accept-Encoding") == "gzip";
  return {.status = head.status,
          .content_type = detail::header_value(head.headers, "Content-Type"),
          .headers = {{"Content-Encoding", packs ? "gzip" : "identity"}},
          .stream = [&, caller, packs](const HttpWrite& write) {
            try {
              for (auto piece = caller->read(request.stop); piece; piece = caller->read(request.stop)) {
                members += packs ? 1 : 0;
                if (!write(packs ? gzipped(*piece) : *piece)) return false;
              }
              return true;
            } catch (const Error&) {
              return false;
            }
          }};
}

TEST_F(Network, AnOperatorWith2000ObjectsStartsOnListsThatComeInManyGzipMembers) {
  {
    const Client client = cluster().client();
    std::vector<std::jthread> writers;
    for (int first = 0; first < 4; ++first) {
      writers.emplace_back([&, first] {
        for (int i = first; i < 2000; i += 4) create_widget(client, "w" + std::to_string(i));
      });
    }
  }
  std::atomic<int> members = 0;
  const MockServer proxy{
      [&](const HttpRequest& request) { return compress_streaming_lists(cluster().config(), request, members); }};
  const testing::Process process = start(proxy.config());
  ASSERT_TRUE(process.running());
  EXPECT_TRUE(eventually([&] { return !cluster().client().in(home).list<ConfigMap>().to_vector().empty(); }));
  expect_clean_end(process);
  EXPECT_GT(members, 10);
  const auto is_paged = [](const HttpRequest& request) {
    return request.path.ends_with("/widgets") && request.parameter("limit") == "500";
  };
  EXPECT_EQ(std::ranges::count_if(proxy.requests(), is_paged), 0);
}

bool sleeps(const testing::Process& process) {
  const std::filesystem::directory_iterator threads{"/proc/" + std::to_string(process.pid()) + "/task"};
  return std::ranges::all_of(threads, [](const std::filesystem::directory_entry& thread) {
    std::string status;
    std::getline(std::ifstream{thread.path() / "stat"}, status);
    return status.find(") S ") != std::string::npos;
  });
}

TEST_F(Network, AnIdleOperatorsThreadsSleepAndDoNotGrowWithItsWatches) {
  const auto threads_with = [&](int more_namespaces) {
    std::vector<std::string> flags;
    flags.reserve(more_namespaces);
    for (int i = 0; i < more_namespaces; ++i) flags.push_back("--watch-namespace=other-" + std::to_string(i));
    const testing::Process process = start(cluster().config(), flags);
    const std::string name = "w" + std::to_string(more_namespaces);
    create_widget(cluster().client(), name);
    EXPECT_TRUE(has_child(name));
    EXPECT_TRUE(eventually([&] { return sleeps(process); }));
    const long threads = measure::process_status(process.pid(), "Threads");
    expect_clean_end(process);
    return threads;
  };
  EXPECT_EQ(threads_with(60), threads_with(5));
}

TEST_F(Network, ALeaderWhoseApiServerIsCutOffFromEtcdIsAtWorkAgainWithinAMinute) {
  cluster().balance_to(1);
  const Client balanced{cluster().balanced()};
  ASSERT_TRUE(
      eventually([&] { return balanced.request({.path = "/apis"}).find("skeg.example") != std::string::npos; }));
  const testing::Process leader = start(cluster().balanced(), {"--leader-elect"});
  const Watcher<ConfigMap> over_http1{Client{cluster().balanced(), {.http2 = false}}.in(home)};
  over_http1.wait_until_synced();
  create_widget(cluster().client(), "before");
  ASSERT_TRUE(has_child("before"));

  cluster().balance_to(0);
  cluster().cut_off_from_etcd(1);
  create_widget(cluster().client(), "after");
  EXPECT_TRUE(has_child("after", 60s)) << leader.errors();
  EXPECT_THAT(leader.errors(), ::testing::HasSubstr("cannot reach etcd"));
  EXPECT_TRUE(eventually([&] { return over_http1.get("after").has_value(); }));
  expect_clean_end(leader);
  cluster().reconnect_to_etcd(1);
  EXPECT_TRUE(eventually([&] { return balanced.get<ConfigMap>({home, "after"}).has_value(); }));
}

}  // namespace
}  // namespace skeg::test
