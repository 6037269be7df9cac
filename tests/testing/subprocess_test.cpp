#include "support/system/subprocess.hpp"

#include <cerrno>
#include <csignal>

#include <fcntl.h>
#include <gmock/gmock.h>

#include <skeg/testing/eventually.hpp>

#include "support/system/descriptor.hpp"

namespace skeg::detail {
namespace {

using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::Property;
using ::testing::Throws;
using ::testing::ThrowsMessage;

Instant deadline() { return now() + testing::default_timeout.value(); }

std::string output_of(Command command) {
  const Subprocess child(std::move(command));
  EXPECT_EQ(child.wait(deadline()), 0) << child.errors();
  return child.output();
}

TEST(Subprocess, KeepsItsExitCodeInAProcessThatIgnoresChildren) {
  const auto earlier = std::signal(SIGCHLD, SIG_IGN);
  EXPECT_EQ(Subprocess({.argv = {"sh", "-c", "exit 3"}}).wait(deadline()), 3);
  std::signal(SIGCHLD, earlier);
}

TEST(Subprocess, PassesArgumentsAsTheyAre) {
  EXPECT_EQ(output_of({.argv = {"printf", "[%s]", "$HOME; *", ""}}), "[$HOME; *][]");
}

TEST(Subprocess, ChangesTheEnvironmentAndTheFolder) {
  EXPECT_EQ(output_of({.argv = {"sh", "-c", "echo $ADDED ${HOME-unset} $(pwd)"},
                       .env = {{"ADDED", "yes"}, {"HOME", std::nullopt}},
                       .directory = "/"}),
            "yes unset /\n");
}

TEST(Subprocess, CarriesMoreThanAPipeHolds) {
  const std::string text(900'000, 'x');
  EXPECT_EQ(output_of({.argv = {"cat"}, .input = text}), text);
}

TEST(Subprocess, NamesAProgramThatCannotBeStarted) {
  EXPECT_THAT([] { Subprocess({.argv = {"no-such-program"}}); },
              Throws<SpawnError>(Property(&SpawnError::error_number, ENOENT)));
  EXPECT_THAT([] { Subprocess({.argv = {"/dev/null"}}); },
              ThrowsMessage<SpawnError>(HasSubstr("cannot run /dev/null: Permission denied")));
}

TEST(Subprocess, KeepsOnlyTheEndOfLongOutput) {
  const auto output = output_of({.argv = {"seq", "100000"}, .max_output = 100});
  EXPECT_EQ(output.size(), 100U);
  EXPECT_THAT(output, EndsWith("99999\n100000\n"));
}

TEST(Subprocess, CanKillAProgramThatWritesWithoutEnd) {
  const Subprocess child({.argv = {"yes"}, .kill_on_overflow = true});
  EXPECT_EQ(child.wait(deadline()), 128 + SIGKILL);
  EXPECT_TRUE(child.overflowed());
}

TEST(Subprocess, StopsWaitingAtTheDeadlineOrAStop) {
  const Subprocess child({.argv = {"sleep", "600"}});
  EXPECT_EQ(child.wait(now()), std::nullopt);
  std::stop_source stop;
  const std::jthread stopper([&] { stop.request_stop(); });
  EXPECT_EQ(child.wait(now() + std::chrono::hours{1}, stop.get_token()), std::nullopt);
}

TEST(Subprocess, StartsWithNoSignalBlockedOrIgnored) {
  const auto before = std::signal(SIGUSR1, SIG_IGN);
  const auto status = output_of({.argv = {"cat", "/proc/self/status"}});
  std::signal(SIGUSR1, before);
  const auto standard_signals = [&](const char* field) {
    return std::stoull(status.substr(status.find(field) + 7), nullptr, 16) & 0x7fffffffU;
  };
  EXPECT_EQ(standard_signals("SigBlk:"), 0U);
  EXPECT_EQ(standard_signals("SigIgn:"), 0U);
}

TEST(Subprocess, InheritsNoOtherDescriptor) {
  const Descriptor inheritable(::fcntl(STDERR_FILENO, F_DUPFD, 100));
  ASSERT_TRUE(inheritable);
  EXPECT_EQ(output_of({.argv = {"ls", "/proc/self/fd"}}), "0\n1\n2\n3\n");  // the last is the listing's own
}

}  // namespace
}  // namespace skeg::detail
