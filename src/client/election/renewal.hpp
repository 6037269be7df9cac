#pragma once

#include <chrono>
#include <functional>
#include <stop_token>
#include <string_view>

#include <skeg/client/client.hpp>
#include <skeg/client/log.hpp>

namespace skeg::detail {

inline constexpr std::chrono::seconds time_to_free_leases{5};

/// A new connection for Leases alone, so that they wait behind no other request.
Client lease_connection(const Client& client, Duration renew_deadline);

/// What a leader election or a set of shards does to keep its Leases.
struct Renewal {
  std::string_view subject;  ///< Begins each warning.
  Duration renew_deadline;
  /// Makes the requests of one round, and ends them by `deadline`.
  std::function<void(const Client& connection, Instant began, Instant deadline)> round;
  /// Waits for the next round, also after one that failed.
  std::function<void(Instant began)> rest;
};

/// Runs rounds until `stop` or the client's own token fires. A connection that fails is replaced, and a failure that
/// repeats is logged once.
void keep_renewing(const Client& client, const Renewal& renewal, const Log& log, const std::stop_token& stop);

}  // namespace skeg::detail
