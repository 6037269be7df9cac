#pragma once

#include <condition_variable>
#include <cstddef>
#include <filesystem>
#include <functional>
#include <future>
#include <map>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <thread>
#include <vector>

#include <skeg/model/duration.hpp>
#include <skeg/model/error.hpp>

namespace skeg::detail {

/// A program could not be started.
class SpawnError : public Error {
 public:
  SpawnError(const std::string& program, int error_number);

  /// The `errno`; `ENOENT` means that there is no such program.
  int error_number() const { return error_number_; }

 private:
  int error_number_;
};

/// A program to run, with no shell.
struct Command {
  /// The first is a path, or a bare name to look up in this process's `PATH`.
  std::vector<std::string> argv{};
  /// Changes to this process's environment; `nullopt` removes a variable.
  std::map<std::string, std::optional<std::string>> env{};
  /// Empty means the current one.
  std::filesystem::path directory{};
  /// All of standard input, unless that is inherited.
  std::string input{};
  /// A program that inherits standard input stays in our process group, as only that may read the terminal. Any other
  /// gets a group of its own, so that killing it kills its children too.
  bool inherit_input = false;
  bool inherit_output = false;
  bool inherit_errors = false;
  /// Takes captured standard error as it comes, in place of `errors()`. It must not throw or call the `Subprocess`.
  std::function<void(std::string)> on_errors{};
  /// The most that is kept of each captured stream. Past it the oldest text is dropped.
  std::size_t max_output = std::size_t{1} << 20;
  /// Kills a program whose standard output passes `max_output`.
  bool kill_on_overflow = false;
  /// Kills what is left of the program's process group when the program ends by itself.
  bool kill_leftovers = false;
};

/// The code of a program that other code in this process has waited for first.
inline constexpr int lost_exit_code = -1;

/// A running program. It is killed when this object is destroyed or this process dies, whichever thread started it.
/// It starts with default signal handling and only the three standard descriptors. Safe to use from any thread.
class Subprocess {
 public:
  /// Throws `SpawnError`.
  explicit Subprocess(Command command);
  ~Subprocess();
  Subprocess(const Subprocess&) = delete;
  Subprocess& operator=(const Subprocess&) = delete;

  int pid() const { return pid_; }

  /// Does nothing once the program has ended. SIGKILL goes to its whole process group.
  void signal(int number) const;

  /// The exit code, or 128 plus the fatal signal; `nullopt` if the program still runs at the deadline or the stop.
  std::optional<int> wait(Instant deadline, const std::stop_token& stop = {}) const;

  /// What was captured so far; complete once `wait` has given a code.
  std::string output() const;
  std::string errors() const;

  /// Whether standard output passed `max_output`.
  bool overflowed() const;

 private:
  void supervise(std::promise<void> started);
  bool capture(int descriptor, std::string& text);
  bool reap();
  std::string tail(const std::string& text) const;

  const Command command_;
  int pid_ = -1;
  mutable std::mutex mutex_;
  mutable std::condition_variable_any ended_;
  std::optional<int> code_;
  std::string output_;
  std::string errors_;
  bool overflowed_ = false;
  std::thread supervisor_;
};

/// The executable file that `name` means in a colon-separated list of folders.
std::optional<std::filesystem::path> find_program(const std::string& name, const std::string& folders);

}  // namespace skeg::detail
