#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>

#include "net/link/link.hpp"

namespace skeg::detail {

/// A link with calls that wait. One thread may read while another writes, and any may do the rest.
class Connection final : Link::Receiver {
 public:
  explicit Connection(Descriptor socket, Layers layers = {}, std::shared_ptr<Loop> loop = std::make_shared<Loop>());
  Connection(const HostPort& target, Layers layers);
  ~Connection() override;
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;

  /// Waits for the connection and its handshakes. False if they fail, at the deadline and on a stop.
  bool await_open(Instant deadline, const std::stop_token& stop = {});
  const Peer& peer() const { return peer_; }

  /// Waits until there is something to read. False at the end of the stream, at the deadline and on a stop.
  bool await_input(Instant deadline, const std::stop_token& stop = {});
  /// What has arrived, which may be nothing.
  std::string take();
  /// Makes these bytes the next to be taken.
  void put_back(std::string_view bytes);
  /// Why nothing more will arrive, once all that did has been taken.
  std::optional<NetFailure> ending();

  /// False unless everything was sent by the deadline.
  bool write(std::string_view bytes, Instant deadline, const std::stop_token& stop = {});
  /// Never waits. What the socket does not take now goes while somebody waits. False if writing has failed.
  bool send(std::string_view bytes);
  std::size_t unsent();

  /// For a thread that does both, in place of the reader. It also returns after an `interrupt`.
  void await_either(bool input, bool all_sent, Instant deadline);
  void interrupt();

  /// Tells the peer that no more follows, and reads on until it has closed too or the time is up. Closing with input
  /// unread would reset the connection, and the peer could lose what was last sent.
  void linger(Instant deadline);

  /// Tells the peer that the end which follows is meant.
  void finish();
  void reset_on_close(bool reset);

  /// Ends the connection at once, and with it any wait.
  void cut();

  /// Fires when the peer hangs up or the connection is cut. A hang-up is seen only while somebody waits on the loop.
  std::stop_token closed() const { return closed_.get_token(); }

  /// Set while no request is under way, when closing the connection loses nothing.
  std::atomic<bool> idle = false;

 private:
  void on_open() override;
  void on_bytes(std::string_view bytes) override;
  void on_drained() override { wake_both(); }
  void on_end(const NetFailure& cause) override;
  void wake_both();
  bool has_sent_all() const { return !link_ || link_->unsent() == 0; }

  const std::shared_ptr<Loop> loop_;
  std::stop_source closed_;
  Loop::Waiter reader_;
  Loop::Waiter writer_;
  bool open_ = false;
  bool interrupted_ = false;
  Peer peer_;
  std::string inbox_;
  std::optional<NetFailure> ending_;
  std::optional<Link> link_;
};

}  // namespace skeg::detail
