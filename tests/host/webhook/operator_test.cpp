#include <csignal>
#include <future>

#include <skeg/model/yaml.hpp>
#include <skeg/skeg.hpp>

#include "fixture.hpp"
#include "host/crds.hpp"
#include "net/socket.hpp"
#include "support/paths.hpp"
#include "testing/http_caller.hpp"

// Webhooks as part of a whole operator.

namespace skeg::test {
namespace {

using namespace detail;
using testing::eventually;
using ::testing::HasSubstr;

using WebhookOperatorTest = WebhookTest;

RawReply get(const std::string& address, const std::string& path) {
  return HttpCaller("http://" + address, {}).fetch({.target = path});
}

TEST_F(WebhookOperatorTest, ItsOwnListsGoThroughItsConversionWhichIsReadyFirst) {
  const OperatorSpec stored_only{.name = "ropes", .installed = {&kind_info<Rope>()}};
  install_crds(admin, crds_of(stored_only));
  admin.create(Rope{.metadata = {.name = "a"}, .spec = {.centimetres = 400}});

  OperatorOptions options = at_url();
  options.config = cluster().config();
  options.namespace_ = home;
  options.install_crds = true;
  options.health_probe_bind_address = reserve_address();
  std::atomic<int> metres = 0;
  int readiness_before_caches = 0;
  Operator op("ropes");
  op.control<RopeV1>([&](const RopeV1& rope, Pass<RopeV1>&) {
    metres = rope.spec.metres;
    return done();
  });
  op.convert<RopeV1, Rope>([](const RopeV1& from, Rope& to) { to.spec.centimetres = from.spec.metres * 100; },
                           [](const Rope& from, RopeV1& to) { to.spec.metres = from.spec.centimetres / 100; });
  op.on_start(
      [&](const Client&) { readiness_before_caches = get(options.health_probe_bind_address, "/readyz").status; });
  const RunningOperator running = op.start(options);
  EXPECT_EQ(readiness_before_caches, 200);
  EXPECT_TRUE(eventually([&] { return metres == 4; }));
}

TEST_F(WebhookOperatorTest, BadRequestsDisturbNoOther) {
  const WebhookServer& server = start_and_await(rope_spec(), at_url());
  const Descriptor silent = connect_to_loopback(server.port());
  const auto status_of = [&](HttpHeaders headers, std::string body) {
    headers.emplace_back("Content-Type", "application/json");
    HttpCaller caller(format("https://127.0.0.1:{}", server.port()), {.ca = admission_bundle()});
    return caller
        .fetch({.method = "POST", .target = "/convert", .headers = std::move(headers), .body = std::move(body)})
        .status;
  };
  EXPECT_EQ(status_of({}, "{\"apiVersion\""), 400);
  EXPECT_EQ(status_of({}, std::string(100'000, '[')), 400);
  EXPECT_EQ(status_of({}, std::string(max_review_bytes + 1, ' ')), 413);
  EXPECT_EQ(admin.create(RopeV1{.metadata = {.name = "a"}, .spec = {.metres = 1}}).spec.metres, 1);
}

TEST_F(WebhookOperatorTest, AHandlerThatNeverReturnsHoldsUpNeitherTheStopNorTheDestructor) {
  struct Gate {
    std::atomic<bool> entered = false;
    std::atomic<bool> open = false;
  };
  const auto gate = std::make_shared<Gate>();
  OperatorOptions options = at_url();
  options.config = cluster().config();
  options.namespace_ = home;
  options.install_crds = true;
  options.shutdown_timeout = std::chrono::seconds{1};
  std::optional<RunningOperator> running;
  {
    Operator op("ropes");
    const auto block = [gate](const Rope&, Admission<Rope>&) {
      gate->entered = true;
      gate->open.wait(false);
      return allowed();
    };
    op.install<Rope>().validate<Rope>(block, {.timeout = std::chrono::seconds{1}});
    running = op.start(options);
  }
  ASSERT_TRUE(eventually([&] {
    if (!gate->entered) admin.create(Rope{.metadata = {.name = "a"}}, {.dry_run = true});
    return gate->entered.load();
  }));

  auto stopped = std::async(std::launch::async, [&] {
    const bool clean = running->stop();
    running.reset();
    return clean;
  });
  EXPECT_EQ(stopped.wait_for(testing::default_timeout.value()), std::future_status::ready);
  gate->open = true;
  gate->open.notify_all();
  EXPECT_FALSE(stopped.get());
  EXPECT_TRUE(eventually([&] { return gate.use_count() == 1; })) << "the operator is freed once the handler returns";
}

TEST_F(WebhookOperatorTest, TheExampleServesAsAStandby) {
  const std::string program = program_path("webhook-operator");
  const std::string crds = testing::Process({program, "crds"}).wait().output;
  EXPECT_EQ(parse_yaml(crds).at(0)["spec"]["versions"].size(), 2U);
  cluster().kubectl({"apply", "-f", "-"}, crds);
  admin.create(decode<Object>(parse_json(R"({"apiVersion": "coordination.k8s.io/v1", "kind": "Lease",
    "metadata": {"name": "webhook-operator"}, "spec": {"holderIdentity": "other", "leaseDurationSeconds": 3600}})")));

  const OperatorOptions options = at_url();
  const std::string metrics = reserve_address();
  const testing::Process example({program, "--kubeconfig", cluster().kubeconfig(), "--namespace", home,
                                  "--leader-elect", "--webhook-bind-address", options.webhook_bind_address,
                                  "--webhook-url", options.webhook_url, "--metrics-bind-address", metrics,
                                  "--health-probe-bind-address=0", "--debug-bind-address=0"});
  ASSERT_TRUE(example.wait_for_output("is running")) << example.errors();
  const auto try_create = [&](const std::string& version, const std::string& spec) {
    return cluster().try_kubectl(
        {"create", "-n", home, "--dry-run=server", "-o", "jsonpath={.spec}", "-f", "-"},
        "---\n{apiVersion: skeg.example/" + version + ", kind: Backup, metadata: {name: a}, spec: " + spec + "}");
  };
  EXPECT_TRUE(eventually(
      [&] { return try_create("v1alpha1", "{target: vault}").output == R"({"target":"vault/)" + home + "\"}"; }));
  EXPECT_TRUE(eventually(
      [&] { return try_create("v1", "{bucket: a/b}").errors.find("must not hold a slash") != std::string::npos; }));
  const std::string text = get(metrics, "/metrics").body;
  EXPECT_THAT(text, HasSubstr(R"(controller_runtime_webhook_requests_total{code="200",webhook="/convert"})"));
  EXPECT_THAT(text, HasSubstr(R"(leader_election_master_status{name="webhook-operator"} 0)"));

  example.signal(SIGTERM);
  EXPECT_EQ(example.wait().exit_code, 0) << example.errors();
}

}  // namespace
}  // namespace skeg::test
