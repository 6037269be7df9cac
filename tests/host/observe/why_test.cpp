#include "host/observe/debug/why.hpp"

#include <csignal>

#include <skeg/k8s/events/v1.hpp>

#include "fixture.hpp"
#include "net/server/http_server.hpp"
#include "net/socket.hpp"
#include "support/client_helpers.hpp"
#include "support/paths.hpp"

namespace skeg::test {
namespace {

class Why : public Observed {
 protected:
  std::string why(const std::string& object, const std::string& namespace_ = "") const {
    return detail::ask_why(address("diagnostics"), object, namespace_);
  }

  std::string refusal(const std::string& object, const std::string& namespace_ = "") const {
    return thrown<Error>([&] { why(object, namespace_); }).what();
  }
};

TEST_F(Why, TakesAKindInAnySpelling) {
  start();
  create("a", "later");
  await_result("a", "waiting");
  for (const std::string kind : {"Parcel", "parcel", "PARCELS", "parcels.skeg.example", "Parcel.skeg.example"}) {
    EXPECT_THAT(why(kind + "/a", home), HasSubstr("Parcel " + home + "/a, controller parcel-operator"));
  }
  EXPECT_TRUE(eventually([&] { return why("parcel/a").find("waits for its timer, in ") != std::string::npos; }));
}

TEST_F(Why, SaysWhatIsWrongWithTheQuestion) {
  start();
  create("a", "done");
  await_result("a", "done");
  EXPECT_THAT(refusal("pod/a"), HasSubstr("no controller of \"pod\", only of parcels.skeg.example"));
  EXPECT_THAT(refusal("parcel/a", "other"), HasSubstr("no record of Parcel other/a"));
  EXPECT_THAT(refusal("parcel/b&name=a"), HasSubstr("no record of Parcel b&name=a"));
  for (const char* object : {"a", "parcel/", "/a", "parcel/ns/a"}) EXPECT_THAT(refusal(object), HasSubstr("KIND/NAME"));
}

TEST_F(Why, ObjectTextCannotControlTheTerminal) {
  start();
  create("a", "fail", "red\x1b[31m\nforged");
  await_result("a", "failed");
  EXPECT_THAT(why("parcel/a"), HasSubstr("ended     failed: Refused: red [31m forged\n"));
}

TEST_F(Why, AHugeExceptionIsShortHereInTheStatusAndInEvents) {
  start();
  create("a", "throw-huge");
  await_result("a", "threw");
  const std::string answer = why("parcel/a");
  EXPECT_THAT(answer, HasSubstr(std::string(1024, 'x')));
  EXPECT_EQ(answer.find(std::string(1025, 'x')), std::string::npos);

  const Parcel parcel = client.get<Parcel>("a").value();
  ASSERT_FALSE(parcel.status.conditions.empty());
  for (const auto& condition : parcel.status.conditions) EXPECT_EQ(condition.message.size(), 2048U);

  std::vector<k8s::events::v1::Event> events;
  ASSERT_TRUE(eventually([&] { return !(events = client.list<k8s::events::v1::Event>().to_vector()).empty(); }));
  EXPECT_EQ(events[0].note.size(), 1024U);
}

TEST(WhyAddress, MustBeThatOfARunningOperator) {
  const auto refusal = [](const std::string& address) -> std::string {
    return thrown<Error>([&] { detail::ask_why(address, "parcel/a", ""); }).what();
  };
  const detail::Descriptor closed = detail::bind_socket("127.0.0.1:0");
  const std::string port = std::to_string(detail::port_of(closed));
  EXPECT_THAT(refusal(":" + port), HasSubstr("no operator answers at 127.0.0.1:" + port));
  EXPECT_THAT(refusal("0"), HasSubstr("--debug-bind-address"));
  for (const char* body : {"<html>", "{}", "[{\"passes\": 1}]"}) {
    const detail::HttpServer other({}, [&](const auto&) { return detail::HttpResponse{.body = body}; });
    EXPECT_THAT(refusal("127.0.0.1:" + std::to_string(other.port())), HasSubstr("not an operator's debug address"));
  }
}

TEST(WhyCommand, ExplainsAnObjectOfARunningProgram) {
  const std::string home = cluster().make_namespace();
  const std::string program = program_path("website-operator");
  const testing::Process running({program, "--kubeconfig", cluster().kubeconfig(), "--install-crds",
                                  "--watch-namespace", home, "--metrics-bind-address=0",
                                  "--health-probe-bind-address=0", "--webhook-bind-address=0",
                                  "--debug-bind-address=127.0.0.1:0"});
  ASSERT_TRUE(running.wait_for_output("is running")) << running.errors();
  cluster().client().request({.method = "POST",
                              .path = "/apis/skeg.example/v1/namespaces/" + home + "/websites",
                              .body = R"({"apiVersion": "skeg.example/v1", "kind": "Website",
                                  "metadata": {"name": "shop"}, "spec": {"host": "shop.example", "theme": "dark"}})"});
  const auto why = [&](const std::string& object) {
    return testing::Process({program, "why", object, "--namespace", home, "--debug-bind-address",
                             address_in(running.errors(), "diagnostics")})
        .wait();
  };
  testing::ProcessResult result;
  // A pass is in the history a moment before what it waits for is on record.
  ASSERT_TRUE(eventually([&] {
    result = why("websites/shop");
    return result.output.find("ended") != std::string::npos &&
           result.output.find("waits for a change to configmaps") != std::string::npos;
  })) << result.output
      << result.errors;
  EXPECT_EQ(result.exit_code, 0);
  EXPECT_THAT(result.output, HasSubstr("  cause     it changed\n  read      configmaps " + home + "/dark\n"));
  EXPECT_THAT(result.output, HasSubstr("  wrote     patch websites.skeg.example/status " + home + "/shop (200)\n"));
  EXPECT_THAT(result.output, HasSubstr("  ended     waiting: ThemeMissing: no ConfigMap dark\n"));
  EXPECT_THAT(result.output, HasSubstr("  waits for a change to configmaps " + home + "/dark\n"));

  result = why("website/absent");
  EXPECT_EQ(result.exit_code, 1);
  EXPECT_THAT(result.errors, HasSubstr("no record of Website " + home + "/absent"));
  running.signal(SIGTERM);
  EXPECT_EQ(running.wait().exit_code, 0);
}

}  // namespace
}  // namespace skeg::test
