#pragma once

#include <cstdint>

#include <skeg/model/duration.hpp>

#include "net/listener.hpp"
#include "support/system/descriptor.hpp"

namespace skeg::detail {

/// The next waiting connection, non-blocking and with no send delay; or none, with `errno` set.
Descriptor accept_from(const Descriptor& listener);

/// Starts a connection of the same sort to a port of 127.0.0.1. A refusal shows when it is first used.
Descriptor connect_to_loopback(std::uint16_t port);

/// The timeout for `poll` that ends at the deadline, or earlier if that is very far off.
int poll_timeout(Instant deadline);

/// Lets one thread wake another from `poll`.
class Doorbell {
 public:
  Doorbell();

  /// Readable from a `ring` until the next `clear`.
  int descriptor() const { return event_.get(); }
  void ring() const;
  void clear() const;

 private:
  Descriptor event_;
};

}  // namespace skeg::detail
