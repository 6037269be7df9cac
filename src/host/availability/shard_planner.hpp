#pragma once

#include <cstddef>
#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "client/election/lease_machine.hpp"
#include "host/availability/shares.hpp"

namespace skeg::detail {

struct StoredLease {
  std::string name{};
  std::string version{};  ///< Empty if it does not exist.
  std::size_t shard_count = 0;
  LeaseRecord record{};
};

struct LeaseRequest {
  enum class Kind {
    list,    ///< All of the operator's Leases, consistently.
    put,     ///< Stores the record, if the version is still as given.
    touch,   ///< Stores the renewal time, if the holder and the duration are still as given.
    remove,  ///< If the version is still as given.
  };

  Kind kind = Kind::list;
  StoredLease lease{};
};

/// One replica's part in sharing out the shards, with no I/O. It works in rounds of three requests, however many shards
/// there are: it renews its member Lease, lists, and renews the gate. Further writes follow only when shards move.
///
/// - A shard's Lease names a member, and is that member's for as long as it renews its own Lease in time. After a
///   lapse the member must write the shard's Lease again, so it and a replica that saw the lapse cannot both win.
/// - The gate is the Lease that `--leader-elect` uses. Replicas with the same number of shards hold it together, which
///   shuts out all others.
class ShardPlanner {
 public:
  struct Options {
    std::string operator_name{};
    std::string member_suffix{};  ///< Unique, and fit for an object's name.
    std::size_t shard_count = 1;
    ElectionOptions election{};
  };

  enum class Hold {
    none,
    working,
    draining,  ///< Still ours, but its passes are to end: answer with `drained` or `stuck`.
    drained,
  };

  explicit ShardPlanner(Options options);

  /// Forgets what is left of the last round. A request that fails or gets no answer ends its round.
  void begin_round(Instant now);

  /// The round's next request, to be sent after `now`. Answer it with `listed` or `written`.
  std::optional<LeaseRequest> next(Instant now, MicroTime time_of_day);
  void listed(const std::vector<StoredLease>& leases, Instant now, MicroTime time_of_day);
  /// `stored` is false if the request's condition did not hold.
  void written(bool stored, Instant now);

  /// Whether the round has done what keeps our shards ours, so that the rest can wait for another.
  bool has_renewed() const { return step_ == Step::moves; }

  Hold hold(std::size_t shard, Instant now) const { return now < held_until_ ? shards_[shard].hold : Hold::none; }
  Instant held_until() const { return held_until_; }

  /// None of the shard's passes runs any more.
  void drained(std::size_t shard);
  /// One would not end, so the shard stays here for a while, and another goes in its place.
  void stuck(std::size_t shard, Instant now);

  /// From now on it keeps what it has, and neither takes nor hands over.
  void freeze() { frozen_ = true; }
  /// Only once no pass runs. Further rounds give everything up, until `has_left`.
  void leave();
  bool has_left() const { return left_; }

  /// Who holds the gate against us, or "".
  const std::string& rival() const { return rival_; }
  /// The numbers of shards of the live members that disagree with us.
  std::set<std::size_t> other_shard_counts() const;

 private:
  enum class Step { renew_member, create_member, list, renew_gate, moves, over };

  struct Shard {
    StoredLease lease{};
    Hold hold = Hold::none;
    Instant taken_as_held_until = Instant::min();  ///< After somebody deleted its Lease.
    Instant stays_until = Instant::min();
  };

  struct Member {
    StoredLease lease{};
    Instant unchanged_since{};
  };

  struct Move {
    LeaseRequest request{};
    std::optional<std::size_t> shard{};
  };

  void observe_shards(const std::map<std::string, const StoredLease*>& by_name, Instant now);
  void observe_members(const std::vector<StoredLease>& leases, Instant now);
  bool is_live(const Member& member) const;
  bool is_peer(const Member& member) const;

  void plan_gate(Instant now, MicroTime time_of_day);
  void plan_shares(Instant now, MicroTime time_of_day);
  void plan_draining(std::size_t surplus, Instant now);
  void plan_cleaning(const std::vector<StoredLease>& leases);
  void plan_leaving(MicroTime time_of_day);
  void plan_holder(std::size_t shard, const std::string& holder, MicroTime time_of_day);

  void end_holds();
  const std::string& identity() const { return options_.election.identity; }

  Options options_;
  std::string joint_holder_;
  LeaseMachine gate_machine_;
  StoredLease gate_;
  std::vector<Shard> shards_;
  std::map<std::string, Member> members_;  // By identity; also those that only a shard's Lease names.
  std::string rival_;
  Instant held_until_ = Instant::min();

  Step step_ = Step::over;
  Instant round_began_{};
  Instant list_sent_{};
  LeaseRequest gate_request_;
  std::deque<Move> moves_;

  bool frozen_ = false;
  bool leaving_ = false;
  bool left_ = false;
};

}  // namespace skeg::detail
