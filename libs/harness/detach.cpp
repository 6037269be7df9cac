#include "harness/detach.hpp"

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <system_error>

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <skeg/model/error.hpp>

namespace skeg::harness {
namespace {

std::atomic<pid_t> child = 0;

void pass_on(int number) { ::kill(child, number); }

[[noreturn]] void follow_child(const detail::Descriptor& from_child) {
  std::signal(SIGINT, pass_on);
  std::signal(SIGTERM, pass_on);
  int code = 0;
  if (::read(from_child.get(), &code, sizeof code) > 0) ::_exit(code);
  int status = 0;
  ::waitpid(child, &status, 0);
  ::_exit(WIFEXITED(status) ? WEXITSTATUS(status) : 1);
}

}  // namespace

Detached::Detached() {
  std::array<int, 2> ends{};
  child = ::pipe2(ends.data(), O_CLOEXEC) == 0 ? ::fork() : -1;
  if (child < 0) {
    throw Error("cannot start a process to keep the cluster: " + std::generic_category().message(errno));
  }
  const detail::Descriptor from_child(ends[0]);
  to_parent_ = detail::Descriptor(ends[1]);
  if (child > 0) {
    to_parent_ = {};
    follow_child(from_child);
  }
  ::setsid();
}

void Detached::release(int exit_code) {
  const detail::Descriptor nowhere(::open("/dev/null", O_RDWR | O_CLOEXEC));
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) ::dup2(nowhere.get(), stream);
  [[maybe_unused]] const auto written = ::write(to_parent_.get(), &exit_code, sizeof exit_code);
}

}  // namespace skeg::harness
