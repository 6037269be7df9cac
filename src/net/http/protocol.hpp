#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string_view>

#include "net/http/route.hpp"
#include "net/http/transfer.hpp"
#include "net/link/link.hpp"

namespace skeg::detail {

/// One version of HTTP, as a client speaks it on an open link.
class Protocol {
 public:
  /// Only takes note, and calls nothing of the protocol's meanwhile.
  class Owner {
   public:
    virtual ~Owner() = default;

    virtual void on_finished(Transfer& transfer, const std::optional<NetFailure>& failure) = 0;
    /// The server has said that it did not act on it.
    virtual void on_refused(Transfer& transfer) = 0;
    /// Nothing more can be done on the connection.
    virtual void on_broken(const NetFailure& cause) = 0;
  };

  virtual ~Protocol() = default;

  /// False until the server has said how it wants to be spoken to.
  virtual bool is_ready() const { return true; }
  /// How many transfers it can carry at once; none when it takes no new ones.
  virtual std::size_t capacity() const = 0;

  virtual void start(Transfer& transfer) = 0;
  /// Forgets it. What is not sent by now never will be.
  virtual void cancel(Transfer& transfer) = 0;
  /// Its reader has taken all of its body.
  virtual void resume(Transfer& transfer) = 0;
  virtual void ping() {}

  // What the link says.
  virtual void receive(std::string_view bytes) = 0;
  virtual void drained() {}
  virtual void closed_by_peer() {}
};

/// The arguments must outlive it.
std::unique_ptr<Protocol> speak_http1(Link& link, Protocol::Owner& owner, const Route& route);
std::unique_ptr<Protocol> speak_http2(Link& link, Protocol::Owner& owner, const Route& route);

}  // namespace skeg::detail
