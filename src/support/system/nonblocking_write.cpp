#include "support/system/nonblocking_write.hpp"

#include <cerrno>
#include <csignal>
#include <ctime>
#include <string>

#include <fcntl.h>
#include <linux/major.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/uio.h>
#include <unistd.h>

#include "support/system/descriptor.hpp"

namespace skeg::detail {
namespace {

std::optional<std::size_t> size_written(ssize_t result) {
  if (result >= 0) return static_cast<std::size_t>(result);
  if (errno == EAGAIN || errno == EINTR) return 0;
  return std::nullopt;
}

/// Opening it again gives flags of our own. That needs /proc, a spare descriptor and the permission.
std::optional<std::size_t> write_reopened(int descriptor, std::string_view text) {
  const std::string path = "/proc/self/fd/" + std::to_string(descriptor);
  const Descriptor own(::open(path.c_str(), O_WRONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC));
  if (own) return size_written(::write(own.get(), text.data(), text.size()));
  if (errno == ENXIO) return std::nullopt;  // A named pipe with no reader.
  return 0;
}

/// For terminals and named pipes, which refuse RWF_NOWAIT, as do all pipes and sockets in older kernels.
std::optional<std::size_t> write_by_kind(int descriptor, std::string_view text) {
  struct stat file{};
  if (::fstat(descriptor, &file) != 0) return std::nullopt;
  if (S_ISSOCK(file.st_mode)) return size_written(::send(descriptor, text.data(), text.size(), MSG_DONTWAIT));
  // Opening an alias such as /dev/tty or /dev/ptmx again may lead to another terminal.
  if (S_ISCHR(file.st_mode) && major(file.st_rdev) == TTYAUX_MAJOR) return 0;
  return write_reopened(descriptor, text);
}

}  // namespace

std::optional<std::size_t> write_without_waiting(int descriptor, std::string_view text) {
  // What can seek has no reader to wait for. Asking `fstat` would double the cost of a file's next write.
  if (::lseek(descriptor, 0, SEEK_CUR) >= 0) return size_written(::write(descriptor, text.data(), text.size()));

  sigset_t broken_pipe;
  sigset_t earlier;
  ::sigemptyset(&broken_pipe);
  ::sigaddset(&broken_pipe, SIGPIPE);
  ::pthread_sigmask(SIG_BLOCK, &broken_pipe, &earlier);

  const iovec whole{const_cast<char*>(text.data()), text.size()};
  std::optional<std::size_t> size = size_written(::pwritev2(descriptor, &whole, 1, -1, RWF_NOWAIT));
  if (!size && errno != EPIPE) size = write_by_kind(descriptor, text);

  if (size != text.size()) {
    const timespec no_wait{};
    ::sigtimedwait(&broken_pipe, nullptr, &no_wait);
  }
  ::pthread_sigmask(SIG_SETMASK, &earlier, nullptr);
  return size;
}

}  // namespace skeg::detail
