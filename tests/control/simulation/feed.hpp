#pragma once

#include <optional>

#include "checkers.hpp"

namespace skeg::simulation {

/// One open source. Makes the requests that a `ListWatch` asks for, in the order of `detail::Reflector`, but one
/// message at a time.
class Feed {
 public:
  Feed(World& world, const Server& server, Checkers& checkers, Place place);

  /// Sends a request or receives one message. False if it can only wait.
  bool step();

  /// The watch closes cleanly, at its timeout or before. Any other request under way fails.
  void close_watch(bool on_time);
  void cut() { fail(Failure::other); }
  void send_bookmark();
  void relist();

  /// No pass may read it before a list that has yet to begin.
  void catch_up();

  /// The server restarted, which the feed notices at its next step.
  void lose_connection();

  /// While it is down, all its requests fail.
  void set_down(bool is_down);

  /// When it is willing to send its next request, if it is not in one and that can succeed.
  std::optional<Instant> waits_until() const;

  /// Promise 3, for a pass of an object in this source.
  void check_start(const detail::Engine::Dispatch& dispatch) const;

  /// Call when it has had time for an audit.
  void check_restore_is_noticed() const;

 private:
  enum class Phase { idle, listing, auditing, watching };
  using Failure = detail::ListWatch::Failure;
  using Trouble = detail::Trouble;

  void send(const detail::ListWatch::Step& step);
  void take_snapshot();
  void end_list();
  void begin_audit(const std::string& cursor);
  void continue_audit();
  void end_audit();
  bool is_deleted_after_cursor(const detail::Record& record) const;
  bool awaits_deletions() const { return machine_.relist_due() <= audited_at_ + 1min; }
  void open_watch(Version version);
  bool deliver();
  void refuse_kind();
  void fail(Failure failure);
  void report();
  const detail::Store& store() const { return world_.engine.sources().at(id_).store; }

  World& world_;
  const Server& server_;
  Checkers& checkers_;
  Place place_;
  SourceId id_;
  bool server_streams_;
  detail::ListWatch machine_;

  Phase phase_ = Phase::idle;
  Instant not_before_{};
  bool connection_lost_ = false;
  bool is_down_ = false;
  bool relist_wanted_ = false;
  Trouble trouble_ = Trouble::none;
  std::uint64_t lists_begun_ = 0;
  std::vector<detail::RecordPtr> listed_;
  Version listed_at_ = 0;
  std::optional<detail::Audit> audit_;
  Version position_ = 0;  // The server has looked at its history up to here for the watch.
  Version cursor_ = 0;    // The last version that was sent.

  // For the checks.
  bool known_broken_ = true;
  bool just_listed_ = false;
  Version verified_at_ = 0;
  Version missed_up_to_ = 0;  // Deletions up to here may be missing from the cache,
  Instant missed_until_{};    // and until then a pass must be told so.
  bool has_failed_unaudited_ = false;
  bool has_closed_unaudited_ = false;
  Instant audited_at_{};
  bool is_audit_blind_ = false;       // The last one met a UID and version that stand for two states.
  std::optional<Version> mended_at_;  // An audit has vouched for the cache from this version on.
};

}  // namespace skeg::simulation
