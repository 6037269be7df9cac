#pragma once

#include <cstddef>
#include <deque>
#include <ios>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include <skeg/testing/cluster.hpp>
#include <skeg/testing/relay.hpp>

#include "support/system/scratch_folder.hpp"

namespace skeg::test {

struct ReplicaOptions {
  int shards = 0;        ///< 0 means `--leader-elect`.
  bool expires = false;  ///< Otherwise its Leases outlast any test, and change hands only by a release.
  bool relayed = false;
  std::string shutdown_timeout = "5m";
};

struct Replica {
  std::string user;
  int shards;
  std::unique_ptr<testing::Relay> relay;
  testing::Process process;
};

/// Replicas of the ticker in a namespace of their own. Each is another user, with only the generated rights.
class Fleet {
 public:
  /// Makes one ConfigMap for each of this many shards.
  explicit Fleet(std::size_t shard_count);

  /// Returns once its caches are full.
  Replica& start(const ReplicaOptions& options);

  /// Waits until each replica has written to so many objects, from now on, and nobody else to any.
  bool settles(const std::map<const Replica*, std::size_t>& objects) const;
  bool settles_evenly(const std::vector<const Replica*>& replicas) const;

  /// Waits until one replica has written to every object, from now on, and gives it. Null if the time runs out.
  const Replica* sole_worker() const;

  /// The most writes that one replica made to one object while the audit log shows another as the last to have
  /// written the object's Lease, or replicas with other flags as the last at the gate.
  std::size_t most_stray_writes() const;

  /// Waits until the replica has written to Leases this many times more.
  bool goes_on_renewing(const Replica& replica, std::size_t writes = 6) const;

  /// Makes the passes of a shard's object block until `unblock`.
  void block(std::size_t shard) const;
  void unblock() const;

  /// By name.
  std::map<std::string, std::string> lease_holders() const;
  const Client& client() const { return client_; }
  std::string logs() const;

 private:
  struct Write {
    std::string time{};
    const Replica* by = nullptr;
    bool on_lease = false;
    std::string name{};
  };

  void grant_rights(const std::string& flag);
  const std::vector<Write>& writes() const;
  /// How many objects each replica was the last to write to, counting only writes after `time`.
  std::map<const Replica*, std::size_t> workers_since(const std::string& time) const;

  std::string namespace_;
  Client client_;
  detail::ScratchFolder folder_;
  std::vector<std::string> objects_;
  std::set<std::string> granted_;
  std::deque<Replica> replicas_;
  mutable std::vector<Write> writes_;  // In the order of their arrival.
  mutable std::streamoff audit_read_ = 0;
};

}  // namespace skeg::test
