#include "client/auth/credentials.hpp"

#include <future>
#include <optional>

#include <gmock/gmock.h>

#include <skeg/client/errors.hpp>
#include <skeg/model/time.hpp>

#include "client/config/fixtures.hpp"

namespace skeg::test {
namespace {

using namespace std::chrono_literals;
using detail::Credentials;
using ::testing::HasSubstr;

class PluginCredentials : public ::testing::Test {
 protected:
  void offer(const std::string& token, std::optional<std::chrono::seconds> lifetime = {}) const {
    Json status = {{"token", token}};
    if (lifetime) status["expirationTimestamp"] = Time{clock.now() + *lifetime}.str();
    box.write("answer", exec_credential(status));
  }

  /// Keeps a run waiting until `open_gate`.
  void close_gate() const { box.write("gate", ""); }
  void open_gate() const { std::filesystem::remove(box.path("gate")); }

  std::string token() { return identity_of(credentials)->authorization.substr(7); }

  Sandbox box;
  ManualClock clock;
  const Config config{
      .exec = ExecPlugin{.command = box.script("cred", "while [ -e gate ]; do sleep 0.05; done; cat answer")}};
  Credentials credentials{config, clock.reader()};
};

TEST_F(PluginCredentials, AnAnswerIsKeptUntilShortlyBeforeItExpires) {
  offer("a", 15min);
  EXPECT_EQ(box.runs(), 0);
  EXPECT_EQ(token(), "a");
  offer("b");
  clock.advance(15min - 11s);
  EXPECT_EQ(token(), "a");
  clock.advance(2s);
  EXPECT_EQ(token(), "b");
  clock.advance(1000h);
  EXPECT_EQ(token(), "b");
  EXPECT_EQ(box.runs(), 2);
}

TEST_F(PluginCredentials, AnAnswerThatHasExpiredIsStillTriedOnce) {
  offer("a", -1h);
  EXPECT_EQ(token(), "a");
  EXPECT_EQ(box.runs(), 1);
}

TEST_F(PluginCredentials, OneRunServesEveryWaiter) {
  for (int round = 1; round <= 3; ++round) {
    offer(std::to_string(round), 1min);
    at_once(20, [&] { EXPECT_EQ(token(), std::to_string(round)); });
    EXPECT_EQ(box.runs(), round);
    clock.advance(1min);
  }
}

TEST_F(PluginCredentials, ManyRefusalsOfOneTokenCauseOneRun) {
  offer("a");
  const auto refused = identity_of(credentials);
  offer("b");
  at_once(20, [&] {
    EXPECT_TRUE(credentials.rejected(*refused));
    EXPECT_EQ(token(), "b");
  });
  EXPECT_TRUE(credentials.rejected(*refused));
  EXPECT_EQ(token(), "b");
  EXPECT_EQ(box.runs(), 2);
}

TEST_F(PluginCredentials, ACallerThatGivesUpLeavesTheRunToTheOthers) {
  offer("a");
  close_gate();
  EXPECT_THROW(credentials.get(detail::now() + 20ms), TransportError);

  std::stop_source stop;
  auto cancelled = std::async(std::launch::async, [&] { credentials.get(detail::now() + 10min, stop.get_token()); });
  stop.request_stop();
  EXPECT_THROW(cancelled.get(), Cancelled);

  open_gate();
  EXPECT_EQ(token(), "a");
  EXPECT_EQ(box.runs(), 1);
}

TEST_F(PluginCredentials, DestructionKillsARunningPlugin) {
  std::optional<Credentials> doomed{
      Config{.exec = ExecPlugin{.command = box.script("hang", "echo $$ > pid; exec sleep 600")}}};
  EXPECT_THROW(doomed->get(detail::now()), TransportError);
  ASSERT_TRUE(testing::eventually([&] { return box.read("pid").ends_with('\n'); }));
  const std::filesystem::path process = "/proc/" + std::to_string(std::stoi(box.read("pid")));
  ASSERT_TRUE(std::filesystem::exists(process));
  doomed.reset();
  EXPECT_FALSE(std::filesystem::exists(process));
}

TEST_F(PluginCredentials, AFailureIsSharedForAMomentAndThenTriedAgain) {
  box.write("answer", "");
  at_once(8, [&] { EXPECT_THAT(config_error([&] { token(); }), HasSubstr("printed nothing")); });
  EXPECT_EQ(box.runs(), 1);
  offer("a");
  clock.advance(1s);
  EXPECT_EQ(token(), "a");
}

TEST_F(PluginCredentials, AnExplicitTokenMeansThatThePluginNeverRuns) {
  auto both = config;
  both.token = "own";
  Credentials own{both};
  EXPECT_FALSE(own.rejected(*identity_of(own)));
  EXPECT_EQ(identity_of(own)->authorization, "Bearer own");
  EXPECT_EQ(box.runs(), 0);
}

}  // namespace
}  // namespace skeg::test
