#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <memory>
#include <mutex>
#include <stop_token>
#include <string>
#include <string_view>

#include <skeg/model/duration.hpp>

#include "net/server/certificates.hpp"
#include "support/system/descriptor.hpp"

struct ssl_st;
struct ssl_ctx_st;

namespace skeg::detail {

/// A server's certificate and whom it trusts. A connection keeps the one that it began with.
using TlsContext = std::shared_ptr<ssl_ctx_st>;

/// With a `client_ca`, a client may present a certificate that it signed, and no other. Throws `Error`.
TlsContext make_tls_context(const KeyPair& pair, const std::string& client_ca);

/// An accepted socket, plain or TLS. One thread may read while another writes.
class Connection {
 public:
  explicit Connection(Descriptor socket);
  ~Connection();
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;

  /// Shakes hands. False if that fails or is not done by the deadline.
  bool start_tls(const TlsContext& context, Instant deadline);

  /// The common name in the client's verified certificate, or empty.
  const std::string& peer_name() const { return peer_name_; }

  /// Waits until there is something to read. False at the end of the stream, on a failure and at the deadline.
  bool await_input(Instant deadline);

  /// Reads at least one byte; none in the cases where `await_input` is false.
  std::size_t read(char* data, std::size_t size, Instant deadline);

  /// False unless everything was sent by the deadline.
  bool write(std::string_view data, Instant deadline);

  /// Tells a TLS peer that the end which follows is meant.
  void finish();

  /// Ends the connection at once, and with it any read or write. Safe to call from any thread.
  void cut();

  /// Fires when the peer hangs up or the connection is cut.
  std::stop_token closed() const { return closed_.get_token(); }

  int descriptor() const { return socket_.get(); }

  /// Set while no request is under way, when closing the connection loses nothing.
  std::atomic<bool> idle = false;

 private:
  friend class Acceptor;

  /// Repeats a TLS or socket call until it moves some bytes, and gives their count, or 0.
  std::size_t retry(const std::function<long()>& call, short plain_event, Instant deadline);

  Descriptor socket_;
  std::stop_source closed_;
  std::mutex tls_mutex_;
  ssl_st* tls_ = nullptr;
  std::string peer_name_;
  std::string input_;
  std::size_t consumed_ = 0;
};

}  // namespace skeg::detail
