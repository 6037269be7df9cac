#include "net/server/acceptor.hpp"

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <system_error>
#include <utility>
#include <vector>

#include <poll.h>

namespace skeg::detail {
namespace {

/// How soon to look again at something that rings no bell: a connection falling idle, or descriptors coming free.
constexpr std::chrono::milliseconds recheck{20};

}  // namespace

Acceptor::Acceptor(Descriptor listener, std::size_t max_connections, std::function<void(Connection&)> serve)
    : listener_(std::move(listener)),
      max_connections_(max_connections),
      serve_(std::move(serve)),
      thread_([this] { run(); }) {}

void Acceptor::stop(Instant deadline) {
  if (!thread_.joinable()) return;
  cut_at_ = deadline;
  doorbell_.ring();
  thread_.join();
}

void Acceptor::run() {
  // OpenSSL writes to sockets in a way that raises it. The connections' threads inherit the mask.
  sigset_t broken_pipe;
  ::sigemptyset(&broken_pipe);
  ::sigaddset(&broken_pipe, SIGPIPE);
  ::pthread_sigmask(SIG_BLOCK, &broken_pipe, nullptr);

  while (cut_at_.load() == Instant::max()) {
    const bool paused = now() < paused_until_;
    const bool waiting = await(!paused, paused ? paused_until_ : Instant::max());
    reap();
    if (waiting) admit();
  }
  listener_ = {};
  while (!slots_.empty()) {
    for (Slot& slot : slots_) {
      if (slot.connection.idle || now() >= cut_at_.load()) slot.connection.cut();
    }
    await(false, now() + recheck);
    reap();
  }
}

bool Acceptor::await(bool listen, Instant deadline) {
  std::vector<pollfd> events{{doorbell_.descriptor(), POLLIN, 0}, {listen ? listener_.get() : -1, POLLIN, 0}};
  for (const Slot& slot : slots_) {
    events.push_back({slot.connection.closed_.stop_requested() ? -1 : slot.connection.descriptor(), POLLRDHUP, 0});
  }
  ::poll(events.data(), events.size(), poll_timeout(deadline));
  doorbell_.clear();
  auto event = events.begin() + 2;
  for (Slot& slot : slots_) {
    if (event++->revents != 0) slot.connection.closed_.request_stop();
  }
  return events[1].revents != 0;
}

void Acceptor::reap() {
  slots_.remove_if([](Slot& slot) {
    if (!slot.done) return false;
    slot.thread.join();
    return true;
  });
  if (slots_.empty()) paused_until_ = {};
}

void Acceptor::admit() {
  if (slots_.size() >= max_connections_) {
    const auto idle = std::ranges::find_if(slots_, [](const Slot& slot) { return slot.connection.idle.load(); });
    if (idle != slots_.end()) idle->connection.cut();
    paused_until_ = now() + recheck;
    return;
  }
  Descriptor socket = accept_from(listener_);
  if (!socket) {
    if (errno != EAGAIN) paused_until_ = now() + recheck;
    return;
  }
  Slot& slot = slots_.emplace_back(std::move(socket));
  try {
    slot.thread = std::thread([this, &slot] {
      serve_(slot.connection);
      slot.connection.cut();
      slot.done = true;
      doorbell_.ring();
    });
  } catch (const std::system_error&) {
    slots_.pop_back();
    paused_until_ = now() + recheck;
  }
}

}  // namespace skeg::detail
