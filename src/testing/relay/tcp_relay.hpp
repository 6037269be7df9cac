#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <list>
#include <mutex>
#include <string>
#include <thread>

#include "net/server/socket.hpp"

namespace skeg::detail {

/// Copies bytes between its own loopback port and another, on one thread. See `Relay` for the faults.
class TcpRelay {
 public:
  explicit TcpRelay(std::uint16_t target_port);
  ~TcpRelay();
  TcpRelay(const TcpRelay&) = delete;
  TcpRelay& operator=(const TcpRelay&) = delete;

  std::uint16_t port() const { return port_of(listener_); }

  void delay(Duration latency);
  void freeze(bool new_ones_too);
  void thaw();
  void cut();
  std::size_t connections() const;

 private:
  struct Chunk {
    Instant due{};
    /// Empty stands for the end of the stream.
    std::string bytes{};
  };
  /// One socket of a link, and what is on its way to it.
  struct End {
    Descriptor socket{};
    std::deque<Chunk> outbox{};
    std::size_t queued{};
    bool finished_reading = false;
    bool finished_writing = false;
  };
  struct Link {
    std::array<End, 2> ends{};
    bool frozen = false;
  };

  void run();
  void await(std::unique_lock<std::mutex>& lock);
  void accept_waiting();
  void receive(End& from, End& to);
  static void deliver(End& to);

  const std::uint16_t target_port_;
  const Descriptor listener_ = listen_on("127.0.0.1:0", 1024);
  Doorbell doorbell_;
  /// Bytes move only under it, so none does once a fault's call has returned.
  mutable std::mutex mutex_;
  std::list<Link> links_;
  std::array<char, 65536> buffer_{};
  Duration latency_;
  std::size_t connections_ = 0;
  bool freeze_new_ = false;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace skeg::detail
