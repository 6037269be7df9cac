#pragma once

#include <cstddef>
#include <memory>
#include <string_view>

#include "net/link/dial.hpp"
#include "net/link/layer.hpp"
#include "net/link/loop.hpp"

namespace skeg::detail {

/// A TCP connection with its layers, on a loop. No call waits. Use and destroy it under the loop's lock.
class Link {
 public:
  /// Is called only by events of the loop, and may destroy the link in any call.
  class Receiver {
   public:
    virtual ~Receiver() = default;

    /// The connection has been made and every handshake is over. A link that is open from the start does not say so.
    virtual void on_open() {}
    virtual void on_bytes(std::string_view bytes) = 0;
    /// Nothing is unsent any more, where something was.
    virtual void on_drained() {}
    /// Nothing more will arrive. A peer that only stopped sending may still be written to.
    virtual void on_end(const NetFailure& cause) = 0;
  };

  /// Throws `NetFailure` if the loop cannot take the socket.
  Link(Loop& loop, Receiver& receiver, Descriptor socket, Layers layers = {});
  Link(const std::shared_ptr<Loop>& loop, Receiver& receiver, const HostPort& target, Layers layers);
  /// Closes it, and loses what is unsent.
  ~Link();
  Link(const Link&) = delete;
  Link& operator=(const Link&) = delete;

  bool is_open() const;
  Peer peer() const;

  /// Sends what the socket takes now, on this thread, and keeps the rest for the loop. Only once it is open.
  void write(std::string_view bytes);
  std::size_t unsent() const;
  /// False once a write has failed. What the peer sent before that still arrives.
  bool can_write() const;

  /// Tells the peer, after what is unsent, that no more follows.
  void finish();

  /// Whether to stop reading, which slows the peer down. One more piece may arrive.
  void pause(bool paused);

  /// Whether the peer is to see the closing as a failure.
  void reset_on_close(bool reset);

 private:
  class State;
  std::shared_ptr<State> state_;
};

}  // namespace skeg::detail
