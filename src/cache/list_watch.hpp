#pragma once

#include <algorithm>
#include <chrono>
#include <set>
#include <string>

#include <skeg/model/duration.hpp>

#include "cache/audit.hpp"
#include "support/backoff.hpp"

namespace skeg::detail {

/// How far a cache may be trusted to show that an object still exists.
struct Freshness {
  bool broken = true;          ///< The watch is known not to deliver, or never has.
  Instant stale_until{};       ///< Until then a reopened watch may still be replaying what it missed,
  std::string caught_up_at{};  ///< unless its cursor gets to this version first.

  bool may_be_stale(Instant now, const std::string& cursor) const;
};

/// Decides what a cache asks the server next, from how each request ended. No I/O.
class ListWatch {
 public:
  struct Options {
    bool streaming = true;  ///< Try to get the list through a watch, which costs the server less memory.
    std::chrono::nanoseconds pages_for = std::chrono::minutes{10};  ///< Before that is tried again, once it has failed.
    Backoff backoff{std::chrono::milliseconds{800}, std::chrono::seconds{30}};  ///< As in client-go.
    std::chrono::nanoseconds healthy_after = std::chrono::minutes{2};  ///< Without a failure; resets the backoff.
    std::chrono::nanoseconds relist_every = std::chrono::hours{10};    ///< In case a watch went wrong in silence.
  };

  enum class Action {
    stream,  ///< Open a watch that first sends every object, then goes on as a plain one.
    list,    ///< List consistently, in pages.
    verify,  ///< List one item consistently, to learn the server's version.
    audit,   ///< List the metadata consistently, for an `Audit` at `version`.
    watch,   ///< Watch from `version`.
  };

  struct Step {
    Action action = Action::list;
    std::string version{};
    Instant not_before{};
  };

  enum class Failure {
    history_lost,  ///< The version is too old or too new, or the resource is gone: only a list can help.
    refused,       ///< The server will not stream this list, or did not get to its end.
    other,
  };

  explicit ListWatch(Options options);

  /// What to do now that the previous request has ended.
  Step next(Instant now);

  /// What the request under way is doing by now: a streaming list goes on as a watch.
  Action action() const { return action_; }
  Instant relist_due() const { return unlisted_.empty() ? relist_at_ : std::min(relist_at_, deletions_due_); }
  const Freshness& freshness() const { return freshness_; }

  void listed(std::string version, Instant now);
  void verified(std::string server_version);
  void audited(Audit::Result result, std::string list_version, Instant now);
  void watch_opened(Instant now);
  void advanced(std::string version);
  void saw_deletion(const std::string& uid) { unlisted_.erase(uid); }
  /// `on_time` says that the watch ended at the timeout that it had asked for.
  void watch_closed(Instant now, double jitter, bool on_time = true);
  void failed(Failure failure, std::chrono::nanoseconds retry_after, Instant now, double jitter);

  /// Makes the next step a consistent list.
  void relist();

  /// In place of the backoff.
  void retry_at(Instant time) { not_before_ = time; }

 private:
  void back_off(std::chrono::nanoseconds at_least, Instant now, double jitter);

  Options options_;
  Action action_ = Action::list;
  std::string version_;
  Freshness freshness_;
  Instant not_before_{};
  Instant relist_at_ = Instant::max();
  Instant pages_until_{};
  bool stream_unopened_ = false;  // Whether the last try to stream failed before the server had accepted it.
  Instant opened_at_{};
  bool delivered_ = false;  // Whether the current watch has sent anything.
  bool just_listed_ = false;
  bool owes_audit_ = false;
  Instant no_audit_before_{};       // Unless a request has failed.
  std::set<std::string> unlisted_;  // As the last audit left them.
  Instant deletions_due_{};
  unsigned failures_ = 0;
  Instant last_failure_{};
};

}  // namespace skeg::detail
