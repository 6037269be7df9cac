#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>

#include <skeg/client/config.hpp>
#include <skeg/model/duration.hpp>

namespace skeg::detail {

/// What one request presents and trusts. It never changes; a rotation makes a new one.
struct Identity {
  /// The value of the Authorization header, such as "Bearer abc", or empty. It holds no control characters.
  std::string authorization{};
  /// PEM. Both are empty, or they are a matching pair.
  std::string certificate{};
  std::string key{};
  /// PEM. Empty means the system's authorities.
  std::string ca{};
  /// Rises when the certificate, key or CA changes. Connections made under an older one must get no new requests.
  std::uint64_t tls_generation{};

  friend bool operator==(const Identity&, const Identity&) = default;
};

/// Keeps the identity of a `Config` current: rereads its files and runs its exec plugin. Safe to use from any thread.
class Credentials {
 public:
  /// The time of day, as plugins state expiry in it and the monotonic clock stands still while a laptop sleeps.
  using Clock = std::function<std::chrono::system_clock::time_point()>;

  /// Reads the files but runs no plugin yet. Throws `ConfigError`. An empty clock means the system's.
  explicit Credentials(Config config, Clock clock = {});
  ~Credentials();
  Credentials(const Credentials&) = delete;
  Credentials& operator=(const Credentials&) = delete;

  /// The identity for the next request, for which it may wait for the plugin.
  /// Throws `ConfigError` if the plugin fails, `TransportError` at the deadline and `Cancelled` on a stop.
  std::shared_ptr<const Identity> get(Instant deadline, const std::stop_token& stop = {});

  /// The same without waiting: null while the plugin runs. Ask again with the same ticket, which begins empty.
  using Ticket = std::optional<std::uint64_t>;
  std::shared_ptr<const Identity> poll(Ticket& ticket);

  /// Call after a 401 or a failed handshake. True if `get` may now give another identity, so one retry may help.
  bool rejected(const Identity& identity);

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace skeg::detail
