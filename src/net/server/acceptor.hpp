#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <list>
#include <thread>

#include "net/server/connection.hpp"
#include "net/server/socket.hpp"

namespace skeg::detail {

/// Accepts connections, serves each on a thread of its own, and tells them when their peer hangs up.
class Acceptor {
 public:
  /// With `max_connections` open, a newcomer takes the place of an idle one, or else waits in the listener's backlog.
  Acceptor(Descriptor listener, std::size_t max_connections, std::function<void(Connection&)> serve);
  ~Acceptor() { stop(now()); }
  Acceptor(const Acceptor&) = delete;
  Acceptor& operator=(const Acceptor&) = delete;

  /// Closes the listener and the idle connections, cuts the others at the deadline, and waits for their threads.
  void stop(Instant deadline);

 private:
  struct Slot {
    explicit Slot(Descriptor socket) : connection(std::move(socket)) {}
    Connection connection;
    std::atomic<bool> done = false;
    std::thread thread;
  };

  void run();
  void reap();
  void admit();
  /// Sleeps until something happens. True if a connection waits to be accepted.
  bool await(bool listen, Instant deadline);

  Descriptor listener_;
  const std::size_t max_connections_;
  const std::function<void(Connection&)> serve_;
  Doorbell doorbell_;
  std::atomic<Instant> cut_at_ = Instant::max();
  // Only `thread_` touches these two.
  std::list<Slot> slots_;
  Instant paused_until_{};
  std::thread thread_;
};

}  // namespace skeg::detail
