#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

#include <skeg/client/election.hpp>
#include <skeg/model/duration.hpp>
#include <skeg/model/time.hpp>

namespace skeg::detail {

/// The part of a Lease's spec that an election uses.
struct LeaseRecord {
  /// Empty once released.
  std::string holder{};
  std::int32_t duration_seconds{};
  MicroTime acquired{};
  MicroTime renewed{};
  std::int32_t transitions{};

  friend bool operator==(const LeaseRecord&, const LeaseRecord&) = default;
};

/// One candidate's view of one Lease, with no I/O. The owner reads the Lease, reports it to `observed`, and stores what
/// `claim` or `release` gives on condition that the Lease has not changed since.
///
/// Times in the record are never compared with ours, as clocks differ. A holder counts from before it sent a renewal
/// and the others from after they saw it, so the holder always gives up first.
class LeaseMachine {
 public:
  /// The identity must be set. Throws `UsageError` if the timings cannot work.
  explicit LeaseMachine(ElectionOptions options);

  /// A read that ended at `now` gave this record, or no Lease.
  void observed(const std::optional<LeaseRecord>& record, Instant now);

  /// The record that takes or renews the Lease, or nothing while another may hold it or before the first read.
  std::optional<LeaseRecord> claim(Instant now, MicroTime time_of_day) const;

  /// The server stored the claim that was sent at `sent`.
  void claimed(const LeaseRecord& record, Instant sent);

  /// Ends our hold. Gives the record that frees the Lease, if that still names us.
  std::optional<LeaseRecord> release(MicroTime time_of_day);

  /// We may act as the holder before this moment.
  Instant held_until() const { return held_until_; }

  /// The holder that the Lease names, or "".
  std::string holder() const { return record_ ? record_->holder : ""; }

  /// When to try again after an attempt that began at `began`. `jitter` is from 0 to 1.
  Instant next_attempt(Instant began, double jitter) const;

 private:
  bool names_us() const { return record_ && record_->holder == options_.identity; }
  std::chrono::nanoseconds duration_of(const LeaseRecord& record) const;

  ElectionOptions options_;
  std::optional<LeaseRecord> record_;
  /// From when nobody else can believe that they hold the Lease, as far as we have seen.
  Instant free_at_ = Instant::max();
  Instant held_until_ = Instant::min();
};

}  // namespace skeg::detail
