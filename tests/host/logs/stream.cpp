#include "stream.hpp"

#include <array>
#include <cerrno>
#include <cstdlib>
#include <system_error>

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <termios.h>

#include "net/socket.hpp"

namespace skeg::test {
namespace {

using detail::Descriptor;

int checked(int result) {
  if (result < 0) throw std::system_error(errno, std::generic_category());
  return result;
}

Descriptor raw_terminal() {
  Descriptor master(checked(posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC)));
  checked(unlockpt(master.get()));
  termios settings{};
  checked(tcgetattr(master.get(), &settings));
  cfmakeraw(&settings);
  checked(tcsetattr(master.get(), TCSANOW, &settings));
  return master;
}

}  // namespace

Stream::Stream(StreamKind kind) : kind_(kind) {
  if (kind == StreamKind::pipe) {
    std::array<int, 2> ends{};
    checked(pipe2(ends.data(), O_NONBLOCK | O_CLOEXEC));
    reader_ = Descriptor(ends[0]);
    writer_ = Descriptor(ends[1]);
    path_ = "/proc/" + std::to_string(getpid()) + "/fd/" + std::to_string(writer_.get());
  } else if (kind == StreamKind::socket) {
    listener_ = detail::listen_on("127.0.0.1:0", 1);
    detail::set_option(listener_, SOL_SOCKET, SO_RCVBUF, 256 << 10);  // Or it grows to hold all that a test logs.
    path_ = "/dev/tcp/127.0.0.1/" + std::to_string(detail::port_of(listener_));
  } else if (kind == StreamKind::terminal) {
    reader_ = raw_terminal();
    path_ = ptsname(reader_.get());
  } else {
    path_ = folder_.path() / "errors";
    checked(mkfifo(path_.c_str(), 0600));
    reader_ = Descriptor(checked(open(path_.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC)));
  }
}

testing::Process Stream::launch(const std::vector<std::string>& arguments, const std::string& redirections) const {
  std::vector<std::string> argv{"bash", "-c", R"(exec "$@" 2>"$0" )" + redirections, path_, TALKER_OPERATOR};
  argv.insert(argv.end(), arguments.begin(), arguments.end());
  testing::ProcessOptions options;
  if (kind_ == StreamKind::foreign_pipe) options.env["TALKER_MAY_NOT_REOPEN"] = "1";
  return testing::Process(argv, options);
}

bool Stream::read(std::size_t most) {
  if (!reader_) reader_ = Descriptor(accept4(listener_.get(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC));
  std::string piece(most, '\0');
  const ssize_t size = ::read(reader_.get(), piece.data(), piece.size());
  if (size > 0) text_.append(piece, 0, static_cast<std::size_t>(size));
  return size > 0;
}

bool Stream::read_until(std::string_view wanted) {
  return testing::eventually([&] {
    while (read()) {
    }
    return text_.find(wanted) != std::string::npos;
  });
}

}  // namespace skeg::test
