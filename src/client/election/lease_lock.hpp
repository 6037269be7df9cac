#pragma once

#include <string>

#include <skeg/client/election.hpp>
#include <skeg/model/json.hpp>
#include <skeg/model/key.hpp>

#include "client/election/lease_machine.hpp"
#include "client/requests/call.hpp"

namespace skeg::detail {

/// The host name and a random suffix, as controller-runtime makes it.
std::string unique_identity();

/// Not retried by the client: a claim that waits in a backoff uses up the time that it would have bought.
Call lease_call(Verb verb, const Key& key, Instant deadline);

LeaseRecord lease_record_of(const Json& lease);
void set_lease_record(Json& lease, const LeaseRecord& record);

/// The requests that keep a `LeaseMachine` in step with one Lease. It has no thread or timer, and is for one thread at
/// a time. Calls throw what the client throws, except for a lost race, and never go on past `deadline`.
class LeaseLock {
 public:
  LeaseLock(Key key, ElectionOptions options);

  /// Takes or renews the Lease unless another holds it. A holder needs one request, and a standby only reads.
  void try_hold(const Client& client, Instant deadline);

  /// Frees the Lease if a fresh read shows that it is still ours.
  void release(const Client& client, Instant deadline);

  /// Whether the Lease may name us: it did when last seen, or we have since sent a claim.
  bool may_be_ours() const { return may_be_ours_; }

  const LeaseMachine& machine() const { return machine_; }

 private:
  void read(const Client& client, Instant deadline);
  bool claim(const Client& client, Instant deadline);
  /// False if somebody else changed the Lease first.
  bool write(const Client& client, const LeaseRecord& record, Instant deadline);

  Key key_;
  std::string identity_;
  LeaseMachine machine_;
  /// The Lease as last seen, or null. Writes start from it, so they carry its version and keep others' fields.
  Json lease_;
  bool may_be_ours_ = false;
};

}  // namespace skeg::detail
