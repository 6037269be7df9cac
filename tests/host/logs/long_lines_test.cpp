#include <chrono>
#include <csignal>
#include <functional>
#include <thread>

#include <skeg/client/log.hpp>
#include <skeg/k8s/core/v1.hpp>
#include <skeg/model/codec.hpp>

#include "fixture.hpp"

namespace skeg::test {
namespace {

const std::string errors_total = R"(controller_runtime_reconcile_errors_total{controller="talker"})";

class LongLines : public Talking {
 protected:
  ~LongLines() override { set_log_sink({}); }

  /// Reads the log until so many passes have failed, and on to the talker's end.
  void read_through_failures(std::uint64_t failures) {
    const auto reading_until = [&](const std::function<bool()>& condition) {
      return eventually([&] {
        const bool holds = condition();
        while (stream->read()) std::this_thread::sleep_for(std::chrono::milliseconds{1});
        return holds;
      });
    };
    ASSERT_TRUE(reading_until([&] { return metric(errors_total) >= failures; }));
    talker->signal(SIGTERM);
    ASSERT_TRUE(reading_until([&] { return !talker->running(); }));
  }
};

TEST_F(LongLines, AHugeExceptionIsCutAndItsRepeatsAreCounted) {
  start(StreamKind::pipe);
  create("huge", {{"throw", "5000000"}});
  read_through_failures(8);
  ASSERT_LT(stream->text().size(), 30'000U);
  EXPECT_EQ(lines_with(stream->text(), "x... (cut from 5000000 bytes) controller=talker").size(), 3U);
  const std::vector<std::string> summaries = lines_with(stream->text(), "error   repeated ");
  ASSERT_EQ(summaries.size(), 1U);
  EXPECT_GE(number_after(summaries[0], "repeated "), 5U);
  EXPECT_THAT(summaries[0], ::testing::AllOf(HasSubstr("more times: xxx"), HasSubstr(home + "/huge")));
}

TEST_F(LongLines, AreCutAfterSecretsAreMaskedAndStayJson) {
  // Longer than a line, so a cut that came first would leave its start.
  const std::string password = "horse" + std::string(9000, '7');
  client.create(k8s::core::v1::Secret{.metadata = {.name = "login"}, .stringData = {{"password", password}}});
  start(StreamKind::pipe, {"--log-format=json"});
  create("leaky", {{"quote", "login"}});
  read_through_failures(4);
  EXPECT_THAT(stream->text(), Not(HasSubstr("horse")));
  for (const std::string& line : lines_with(stream->text(), "")) {
    EXPECT_LE(Json::parse(line).at("msg").get<std::string>().size(), 8192U);
  }
  EXPECT_EQ(lines_with(stream->text(), "\"msg\":\"[secret] \u20ac").size(), 6U);
  EXPECT_EQ(lines_with(stream->text(), "\"msg\":\"repeated ").size(), 2U);
}

TEST_F(LongLines, AreCutBetweenCharactersAlsoInFieldsAndForASink) {
  std::vector<std::string> texts;
  set_log_sink([&](const LogRecord& record) { texts = {std::string(record.message), record.fields.at(0).second}; });
  for (std::string text : {"", "x", "xx", "xxx"}) {
    while (text.size() < 20'000) text += "\U0001F600";
    Log().with("cause", text).info("{}", text);
    ASSERT_LE(texts.at(0).size(), 8192U);
    ASSERT_LE(texts.at(1).size(), 1024U);
    for (const std::string& cut : texts) {
      EXPECT_THAT(cut, ::testing::EndsWith("\U0001F600... (cut from " + std::to_string(text.size()) + " bytes)"));
    }
  }
  const std::string longest(8192, 'x');
  Log().with("cause", "").info("{}", longest);
  EXPECT_EQ(texts.at(0), longest);
}

}  // namespace
}  // namespace skeg::test
