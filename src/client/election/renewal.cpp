#include "client/election/renewal.hpp"

#include <algorithm>
#include <exception>
#include <optional>
#include <string>
#include <utility>

#include "client/requests/call.hpp"

namespace skeg::detail {

Client lease_connection(const Client& client, Duration renew_deadline) {
  return with_own_connection(client).with_timeout(std::max<Duration>(renew_deadline, time_to_free_leases));
}

void keep_renewing(const Client& client, const Renewal& renewal, const Log& log, const std::stop_token& stop) {
  std::optional<Client> connection;
  std::string last_problem;
  while (!stop.stop_requested()) {
    const Instant began = now();
    std::string problem;
    try {
      if (!connection) connection = lease_connection(client, renewal.renew_deadline).with_stop_token(stop);
      // Half the renew deadline, which leaves time for a second try after a request that hangs.
      renewal.round(*connection, began, began + renewal.renew_deadline.value() / 2);
    } catch (const Cancelled&) {
      return;
    } catch (const ApiError& error) {
      problem = error.what();
    } catch (const std::exception& error) {
      problem = error.what();
      connection.reset();
    }
    if (std::exchange(last_problem, problem) != problem && !problem.empty())
      log.warning("{}: {}", renewal.subject, problem);
    renewal.rest(began);
  }
}

}  // namespace skeg::detail
