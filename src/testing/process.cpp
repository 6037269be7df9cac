#include <utility>

#include <skeg/testing/process.hpp>

#include "support/system/subprocess.hpp"
#include "support/text/text.hpp"

namespace skeg::testing {

Process::Process(std::vector<std::string> argv, ProcessOptions options)
    : name_(argv.empty() ? "" : argv.front()),
      child_(std::make_unique<detail::Subprocess>(detail::Command{.argv = std::move(argv),
                                                                  .env = std::move(options.env),
                                                                  .directory = std::move(options.directory),
                                                                  .input = std::move(options.input),
                                                                  .max_output = std::size_t{64} << 20,
                                                                  .kill_leftovers = true})) {}

Process::~Process() = default;
Process::Process(Process&&) noexcept = default;
Process& Process::operator=(Process&&) noexcept = default;

int Process::pid() const { return child_->pid(); }
bool Process::running() const { return !child_->wait(detail::now()); }
std::string Process::output() const { return child_->output(); }
std::string Process::errors() const { return child_->errors(); }
void Process::signal(int number) const { child_->signal(number); }

bool Process::wait_for_output(std::string_view text, Duration timeout) const {
  const auto printed = [&] {
    return output().find(text) != std::string::npos || errors().find(text) != std::string::npos;
  };
  return eventually([&] { return !running() || printed(); }, timeout) && printed();
}

ProcessResult Process::wait(Duration timeout) const {
  const auto code = child_->wait(detail::now() + timeout.value());
  if (!code) throw Error(name_ + " did not end in time; it last wrote: " + detail::last_lines(errors()));
  return {.exit_code = *code, .output = output(), .errors = errors()};
}

}  // namespace skeg::testing
