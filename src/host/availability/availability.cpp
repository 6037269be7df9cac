#include "host/availability/availability.hpp"

#include <skeg/model/detail/format.hpp>

#include "client/election/lease_machine.hpp"
#include "control/runtime/runtime.hpp"
#include "host/availability/modes.hpp"

namespace skeg::detail {
namespace {

constexpr int most_shards = 1024;  // Every replica lists them all in each retry period.

class Alone final : public Availability {
 public:
  explicit Alone(Runtime& runtime) : runtime_(runtime) { runtime.acquire(0, {}); }
  bool stop(Instant deadline) override { return runtime_.stop(deadline); }

 private:
  Runtime& runtime_;
};

ElectionOptions election_of(const OperatorOptions& options, std::string identity) {
  return {.identity = std::move(identity),
          .lease_duration = options.lease_duration,
          .renew_deadline = options.renew_deadline,
          .retry_period = options.retry_period};
}

}  // namespace

std::size_t shard_count_of(const OperatorOptions& options) {
  if (options.shards < 0 || options.shards > most_shards) {
    throw UsageError(format("--shards must be from 1 to {}, or 0 for none", most_shards));
  }
  try {
    const LeaseMachine checks_the_timings(election_of(options, "any"));
  } catch (const UsageError&) {
    throw UsageError("the timings must keep --lease-duration > --renew-deadline > 1.2 x --retry-period > 0");
  }
  return options.shards == 0 ? 1 : static_cast<std::size_t>(options.shards);
}

std::unique_ptr<Availability> start_availability(Runtime& runtime, const Client& client, const OperatorOptions& options,
                                                 Candidacy candidacy) {
  const ElectionOptions election = election_of(options, candidacy.identity);
  if (options.shards > 0) {
    return start_sharding(runtime, client, election, std::move(candidacy), shard_count_of(options),
                          options.shutdown_timeout);
  }
  if (options.leader_elect) return start_leadership(runtime, client, election, std::move(candidacy));
  return std::make_unique<Alone>(runtime);
}

}  // namespace skeg::detail
