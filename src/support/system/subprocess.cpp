#include "support/system/subprocess.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <string_view>
#include <system_error>
#include <utility>

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/system/descriptor.hpp"
#include "support/system/environment.hpp"

namespace skeg::detail {
namespace {

/// Takes a new descriptor and moves it past the standard three, which the child is about to overwrite.
Descriptor own(int number, const Command& command) {
  Descriptor descriptor(number);
  if (descriptor && number <= STDERR_FILENO) descriptor = Descriptor(::fcntl(number, F_DUPFD_CLOEXEC, 3));
  if (!descriptor) throw SpawnError(command.argv.front(), errno);
  return descriptor;
}

struct Pipe {
  Descriptor read{};
  Descriptor write{};
};

Pipe make_pipe(const Command& command) {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw SpawnError(command.argv.front(), errno);
  return {own(ends[0], command), own(ends[1], command)};
}

/// A file in memory, so that no thread has to feed the child.
Descriptor make_input(const Command& command) {
  Descriptor file = own(::memfd_create("input", MFD_CLOEXEC), command);
  for (std::string_view rest = command.input; !rest.empty();) {
    const auto written = ::write(file.get(), rest.data(), rest.size());
    if (written < 0) throw SpawnError(command.argv.front(), errno);
    rest.remove_prefix(static_cast<std::size_t>(written));
  }
  ::lseek(file.get(), 0, SEEK_SET);
  return file;
}

std::vector<std::string> environment_for(const Command& command) {
  std::vector<std::string> entries;
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (!command.env.contains(std::string(text.substr(0, text.find('='))))) entries.emplace_back(text);
  }
  for (const auto& [name, value] : command.env) {
    if (value) entries.push_back(name + "=" + *value);
  }
  return entries;
}

std::vector<char*> pointers_to(const std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  pointers.reserve(texts.size() + 1);
  for (const auto& text : texts) pointers.push_back(const_cast<char*>(text.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

std::filesystem::path program_of(const Command& command) {
  const std::string& name = command.argv.front();
  if (name.find('/') != std::string::npos) return std::filesystem::absolute(name);
  if (auto found = find_program(name, process_environment("PATH"))) return *found;
  throw SpawnError(name, ENOENT);
}

void close_others_on_exec(long open_max) {
#ifdef SYS_close_range
  constexpr unsigned close_range_cloexec = 1U << 2;
  if (::syscall(SYS_close_range, 3U, ~0U, close_range_cloexec) == 0) return;
#endif
  for (int number = 3; number < open_max; ++number) ::fcntl(number, F_SETFD, FD_CLOEXEC);
}

/// The kernel discards the exit codes of a process that ignores SIGCHLD, as a parent may have left this one. So that is
/// suspended while any child of ours runs.
class KeptExitCodes {
 public:
  KeptExitCodes() {
    const std::lock_guard lock(mutex_);
    ++holders_;
    if (handler() != SIG_IGN) return;
    was_ignored_ = true;
    std::signal(SIGCHLD, SIG_DFL);
  }

  ~KeptExitCodes() {
    const std::lock_guard lock(mutex_);
    // The program may have set a handler since.
    if (--holders_ > 0 || !std::exchange(was_ignored_, false) || handler() != SIG_DFL) return;
    std::signal(SIGCHLD, SIG_IGN);
    while (::waitpid(-1, nullptr, WNOHANG) > 0) {  // Others' children that ended meanwhile, for which nobody waits.
    }
  }

  KeptExitCodes(const KeptExitCodes&) = delete;
  KeptExitCodes& operator=(const KeptExitCodes&) = delete;

 private:
  static sighandler_t handler() {
    struct sigaction present{};
    ::sigaction(SIGCHLD, nullptr, &present);
    return present.sa_handler;
  }

  static inline std::mutex mutex_;
  static inline int holders_ = 0;
  static inline bool was_ignored_ = false;
};

/// Forks and executes. `streams` become the child's standard descriptors; a negative one is inherited.
pid_t spawn(const Command& command, const std::array<int, 3>& streams) {
  const auto program = program_of(command);
  const auto environment = environment_for(command);
  const auto argv = pointers_to(command.argv);
  const auto envp = pointers_to(environment);
  const char* directory = command.directory.empty() ? nullptr : command.directory.c_str();
  const long open_max = std::min(::sysconf(_SC_OPEN_MAX), 65536L);
  const pid_t parent = ::getpid();
  Pipe failure = make_pipe(command);

  const pid_t pid = ::fork();
  if (pid < 0) throw SpawnError(command.argv.front(), errno);
  if (pid == 0) {
    // Other threads may have held any lock, so only system calls from here on.
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (::getppid() != parent) ::_exit(127);
    if (!command.inherit_input) ::setpgid(0, 0);
    for (int number = 0; number < 3; ++number) {
      if (streams[number] >= 0) ::dup2(streams[number], number);
    }
    close_others_on_exec(open_max);
    for (int number = 1; number < NSIG; ++number) std::signal(number, SIG_DFL);
    sigset_t none;
    ::sigemptyset(&none);
    ::sigprocmask(SIG_SETMASK, &none, nullptr);
    if (directory == nullptr || ::chdir(directory) == 0) ::execve(program.c_str(), argv.data(), envp.data());
    const int error = errno;
    [[maybe_unused]] const auto written = ::write(failure.write.get(), &error, sizeof error);
    ::_exit(127);
  }

  failure.write = {};
  int error = 0;
  if (::read(failure.read.get(), &error, sizeof error) <= 0) return pid;
  ::waitpid(pid, nullptr, 0);
  throw SpawnError(command.argv.front(), error);
}

}  // namespace

SpawnError::SpawnError(const std::string& program, int error_number)
    : Error("cannot run " + program + ": " + std::generic_category().message(error_number)),
      error_number_(error_number) {}

std::optional<std::filesystem::path> find_program(const std::string& name, const std::string& folders) {
  for (std::size_t start = 0; start < folders.size();) {
    const auto end = std::min(folders.find(':', start), folders.size());
    const auto candidate = std::filesystem::path(folders.substr(start, end - start)) / name;
    std::error_code ignored;
    // An empty entry would mean the current folder, which must not be able to plant a program.
    if (end > start && std::filesystem::is_regular_file(candidate, ignored) && ::access(candidate.c_str(), X_OK) == 0) {
      return std::filesystem::absolute(candidate);
    }
    start = end + 1;
  }
  return std::nullopt;
}

Subprocess::Subprocess(Command command) : command_(std::move(command)) {
  if (command_.argv.empty()) throw UsageError("cannot run an empty command");
  std::promise<void> started;
  auto outcome = started.get_future();
  supervisor_ = std::thread(&Subprocess::supervise, this, std::move(started));
  try {
    outcome.get();
  } catch (...) {
    supervisor_.join();
    throw;
  }
}

Subprocess::~Subprocess() {
  signal(SIGKILL);
  supervisor_.join();
}

// The kernel sends the parent-death signal when the forking *thread* ends, so the one that forks stays to the end.
void Subprocess::supervise(std::promise<void> started) {
  sigset_t all;
  ::sigfillset(&all);
  ::pthread_sigmask(SIG_BLOCK, &all, nullptr);

  const KeptExitCodes kept;
  std::array<Pipe, 2> pipes;
  try {
    if (!command_.inherit_output) pipes[0] = make_pipe(command_);
    if (!command_.inherit_errors) pipes[1] = make_pipe(command_);
    const Descriptor input = command_.inherit_input ? Descriptor() : make_input(command_);
    pid_ = spawn(command_, {input.get(), pipes[0].write.get(), pipes[1].write.get()});
  } catch (...) {
    started.set_exception(std::current_exception());
    return;
  }
  for (auto& pipe : pipes) pipe.write = {};
  started.set_value();

  // The end of the pipes says nothing about the end of the program: its own children may hold them open.
  const Descriptor process(static_cast<int>(::syscall(SYS_pidfd_open, pid_, 0U)));
  const std::array texts{&output_, &errors_};
  for (bool ended = false; !ended;) {
    std::array<pollfd, 3> events{
        {{pipes[0].read.get(), POLLIN, 0}, {pipes[1].read.get(), POLLIN, 0}, {process.get(), POLLIN, 0}}};
    ::poll(events.data(), events.size(), process ? -1 : 20);
    const std::lock_guard lock(mutex_);
    ended = reap();
    for (std::size_t i = 0; i < pipes.size(); ++i) {
      if (pipes[i].read && !capture(pipes[i].read.get(), *texts[i])) pipes[i].read = {};
    }
    if (command_.on_errors && !errors_.empty()) command_.on_errors(std::exchange(errors_, {}));
    overflowed_ = overflowed_ || output_.size() > command_.max_output;
    if (overflowed_ && command_.kill_on_overflow && !ended) ::kill(command_.inherit_input ? pid_ : -pid_, SIGKILL);
  }
  ended_.notify_all();
}

/// Takes what the pipe holds. False at its end.
bool Subprocess::capture(int descriptor, std::string& text) {
  pollfd event{descriptor, POLLIN, 0};
  if (::poll(&event, 1, 0) <= 0) return true;
  if (text.size() / 2 > command_.max_output) text = tail(text);
  std::vector<char> buffer(static_cast<std::size_t>(std::max(::fcntl(descriptor, F_GETPIPE_SZ), 65536)));
  const auto size = ::read(descriptor, buffer.data(), buffer.size());
  if (size > 0) text.append(buffer.data(), static_cast<std::size_t>(size));
  return size > 0;
}

/// Collects the exit code if there is one. Until then the process id cannot be reused, so signals are safe.
bool Subprocess::reap() {
  siginfo_t info{};
  if (::waitid(P_PID, static_cast<id_t>(pid_), &info, WEXITED | WNOHANG | WNOWAIT) != 0) {
    code_ = lost_exit_code;
    return true;
  }
  if (info.si_pid == 0) return false;
  if (command_.kill_leftovers && !command_.inherit_input) ::kill(-pid_, SIGKILL);
  ::waitpid(pid_, nullptr, 0);
  code_ = info.si_code == CLD_EXITED ? info.si_status : 128 + info.si_status;
  return true;
}

void Subprocess::signal(int number) const {
  const std::lock_guard lock(mutex_);
  if (code_) return;
  if (number == SIGKILL && !command_.inherit_input) ::kill(-pid_, number);
  ::kill(pid_, number);
}

std::optional<int> Subprocess::wait(Instant deadline, const std::stop_token& stop) const {
  std::unique_lock lock(mutex_);
  ended_.wait_until(lock, stop, deadline, [&] { return code_.has_value(); });
  return code_;
}

std::string Subprocess::tail(const std::string& text) const {
  return text.substr(text.size() - std::min(text.size(), command_.max_output));
}

std::string Subprocess::output() const {
  const std::lock_guard lock(mutex_);
  return tail(output_);
}

std::string Subprocess::errors() const {
  const std::lock_guard lock(mutex_);
  return tail(errors_);
}

bool Subprocess::overflowed() const {
  const std::lock_guard lock(mutex_);
  return overflowed_;
}

}  // namespace skeg::detail
