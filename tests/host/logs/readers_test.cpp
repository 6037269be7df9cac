#include <chrono>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <thread>

#include <fcntl.h>
#include <magic_enum/magic_enum.hpp>

#include <skeg/k8s/coordination/v1.hpp>
#include <skeg/model/codec.hpp>

#include "fixture.hpp"

namespace skeg::test {
namespace {

using namespace std::chrono_literals;

const std::string dropped_total = "skeg_log_lines_dropped_total";
// At 1 KB each, these are more than a socket and the queue hold together.
constexpr std::uint64_t flood = 12'000;

class AnyReader : public Talking, public ::testing::WithParamInterface<StreamKind> {
 protected:
  /// A number from one of the talker's files in /proc.
  std::uint64_t fact(const std::string& file, const std::string& name, int base) const {
    std::ostringstream text;
    text << std::ifstream("/proc/" + std::to_string(talker->pid()) + "/" + file).rdbuf();
    return std::stoull(lines_with(text.str(), name + ":").at(0).substr(name.size() + 1), nullptr, base);
  }
};

TEST_P(AnyReader, ThatIsStuckHoldsUpNeitherPassesNorTheStop) {
  start(GetParam());
  ASSERT_TRUE(reconciles("flood", {{"lines", std::to_string(flood)}}));
  ASSERT_TRUE(reconciles("next", {{"lines", "1"}}));
  EXPECT_GT(metric(dropped_total), 0U);
  EXPECT_EQ(fact("fdinfo/2", "flags", 8) & O_NONBLOCK, 0U);
  EXPECT_EQ(stop(), 0);
  int leases = 0;
  for (const auto& lease : client.list<k8s::coordination::v1::Lease>()) {
    ++leases;
    EXPECT_EQ(encode(lease).at("spec").value("holderIdentity", ""), "");
  }
  EXPECT_EQ(leases, 1);
}

TEST_P(AnyReader, ThatReturnsIsToldHowManyLinesItMissed) {
  start(GetParam());
  ASSERT_TRUE(reconciles("first", {}));
  ASSERT_TRUE(reconciles("flood", {{"lines", std::to_string(flood)}}));
  const std::uint64_t threads_when_stuck = fact("status", "Threads", 10);
  ASSERT_TRUE(stream->read_until(" lines that standard error did not take\n"));
  const std::uint64_t dropped = number_after(stream->text(), "warning dropped ");
  EXPECT_EQ(lines_with(stream->text(), "said flood").size() + dropped, flood);
  EXPECT_EQ(metric(dropped_total), dropped);
  EXPECT_TRUE(eventually([&] { return fact("status", "Threads", 10) < threads_when_stuck; }));
  ASSERT_TRUE(reconciles("next", {{"lines", "1"}}));
  EXPECT_TRUE(stream->read_until("said next 0"));
}

TEST_P(AnyReader, ThatHasGoneDoesNotEndTheProcess) {
  start(GetParam());
  stream->close();
  ASSERT_TRUE(reconciles("talk", {{"lines", "100"}}));
  // A socket takes lines until its peer's reset has come.
  EXPECT_TRUE(eventually([&] { return metric(dropped_total) >= 50; }));
  const std::uint64_t broken_pipe = 1U << (SIGPIPE - 1);
  EXPECT_EQ((fact("status", "SigIgn", 16) | fact("status", "SigCgt", 16)) & broken_pipe, 0U);
  EXPECT_EQ(stop(), 0);
}

TEST_P(AnyReader, ThatGoesWhileLinesWaitDoesNotEndTheProcess) {
  start(GetParam());
  ASSERT_TRUE(reconciles("flood", {{"lines", std::to_string(flood)}}));
  const std::uint64_t dropped = metric(dropped_total);
  stream->close();
  EXPECT_TRUE(eventually([&] { return metric(dropped_total) > dropped; }));
  EXPECT_EQ(stop(), 0);
}

TEST_P(AnyReader, ThatIsALittleSlowGetsEveryLineOfABurstWholeAndInOrder) {
  const testing::Process burst = stream.emplace(GetParam()).launch({"burst"});
  for (bool is_over = false; stream->read(4096) || !is_over; is_over = !burst.running()) {
    std::this_thread::sleep_for(500us);  // This is what makes it slow.
  }
  EXPECT_EQ(burst.wait().exit_code, 0);
  for (const std::string speaker : {"a", "b", "c", "d", "static"}) {
    const std::vector<std::string> lines = lines_with(stream->text(), "said " + speaker + " ");
    ASSERT_EQ(lines.size(), speaker == "static" ? 200U : 2000U) << speaker;
    for (std::size_t i = 0; i < lines.size(); ++i) {
      ASSERT_EQ(lines[i].substr(lines[i].find(' ')),
                " info    said " + speaker + " " + std::to_string(i) + " " + std::string(1000, 'x'));
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, AnyReader, ::testing::ValuesIn(magic_enum::enum_values<StreamKind>()),
                         [](const auto& test) { return std::string(magic_enum::enum_name(test.param)); });

using Readers = Talking;

TEST_F(Readers, OneThatTricklesDoesNotSetThePace) {
  start(StreamKind::pipe);
  const std::jthread trickle([&](const std::stop_token& stop) {
    for (; !stop.stop_requested(); std::this_thread::sleep_for(200ms)) stream->read(4096);
  });
  ASSERT_TRUE(reconciles("flood", {{"lines", std::to_string(flood)}}));
  EXPECT_EQ(stop(), 0);
}

TEST_F(Readers, APassThatIsStuckOnStandardOutputDoesNotHoldUpTheExit) {
  start(StreamKind::pipe, {"--shutdown-timeout=1s"}, ">&2");
  ASSERT_TRUE(reconciles("printer", {{"print", "yes"}}));
  ASSERT_TRUE(eventually([&] { return stream->read() && stream->text().find("is full") != std::string::npos; }));
  EXPECT_EQ(stop(), 1);
}

TEST_F(Readers, ACredentialPluginOutlivesOneThatHasGone) {
  const detail::ScratchFolder folder;
  const std::string credential =
      R"({"apiVersion":"client.authentication.k8s.io/v1","kind":"ExecCredential","status":{"token":"t"}})";
  Config config = cluster().config();
  config.exec = ExecPlugin{.command = "bash",
                           .args = {"-c", R"(echo sign in >&2; until [ -e "$0/go" ]; do sleep 0.02; done
                                   echo signed in >&2; touch "$0/survived"; echo "$1")",
                                    folder.path(), credential}};
  config.token = config.tls.certificate = config.tls.key = "";
  talker = stream.emplace(StreamKind::pipe)
               .launch({"--kubeconfig", folder.write("kubeconfig", to_kubeconfig(config)), "--metrics-bind-address=0",
                        "--health-probe-bind-address=0", "--debug-bind-address=0", "--webhook-bind-address=0"});
  ASSERT_TRUE(stream->read_until("sign in\n")) << stream->text();
  stream->close();
  folder.write("go", "");
  const auto has_survived = [&] { return std::filesystem::exists(folder.path() / "survived"); };
  EXPECT_TRUE(eventually([&] { return !talker->running() || has_survived(); }) && has_survived());
}

}  // namespace
}  // namespace skeg::test
