#include <stdexcept>

#include <gmock/gmock.h>

#include <skeg/client/log.hpp>

namespace skeg::test {
namespace {

class LogSinks : public ::testing::Test {
 protected:
  ~LogSinks() override { set_log_sink({}); }

  static std::string printed_by_logging(const std::string& message) {
    ::testing::internal::CaptureStderr();
    EXPECT_NO_THROW(Log().info("{}", message));
    return ::testing::internal::GetCapturedStderr();
  }

  std::vector<std::string> taken;
};

TEST_F(LogSinks, WhatASinkLogsGoesToStandardError) {
  set_log_sink([this](const LogRecord& record) {
    Log().warning("the collector is slow");
    taken.emplace_back(record.message);
  });
  EXPECT_THAT(printed_by_logging("first"), ::testing::EndsWith("warning the collector is slow\n"));
  EXPECT_THAT(taken, ::testing::ElementsAre("first"));
}

TEST_F(LogSinks, ALineThatASinkThrowsOverGoesToStandardError) {
  set_log_sink([this](const LogRecord& record) {
    if (record.message == "first") throw std::runtime_error("the collector is down");
    taken.emplace_back(record.message);
  });
  EXPECT_THAT(printed_by_logging("first"), ::testing::EndsWith(" first\n"));
  EXPECT_EQ(printed_by_logging("second"), "");
  EXPECT_THAT(taken, ::testing::ElementsAre("second"));
}

}  // namespace
}  // namespace skeg::test
