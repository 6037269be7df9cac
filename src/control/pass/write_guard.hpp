#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "client/requests/call.hpp"
#include "control/pass/report.hpp"
#include "control/sources/reply_sink.hpp"

namespace skeg::detail {

/// Stands between one pass and one cluster, for the runtime's writes and the reconciler's own alike. It refuses a write
/// without the Lease, keeps it off successors, and shows its result to the caches. Thread-safe, since a reconciler may
/// hand its client to other threads, or keep it.
class WriteGuard : public std::enable_shared_from_this<WriteGuard> {
 public:
  struct Tally {
    std::size_t landed = 0;  ///< Writes that may have changed something.
    std::size_t failed = 0;  ///< Conflicts and absences are answers, not failures.
    std::vector<UnconfirmedWrite> unconfirmed{};
    std::vector<PassReport::Write> writes{};
  };

  /// `client` is for the guard's own reads.
  WriteGuard(ReplySink caches, Client client, Subject subject, std::function<bool()> may_write);

  const ReplySink& caches() const { return caches_; }

  /// The client, with its calls passing through this guard.
  Client guarded();

  /// Writes to this key are meant for this object from now on, or for whatever is there if `record` is null.
  void pin(const Resource& resource, const Key& key, const RecordPtr& record);

  void note_failure();
  /// Takes back one refused write, whose purpose was met in another way.
  void note_recovery();
  bool has_failed() const;

  /// Ends the pass: replies still on their way reach the caches, but no longer count as the pass's own.
  Tally close();

 private:
  struct Shown;

  struct Pin {
    std::string uid{};
    std::string version{};
    bool superseded = false;  // A live read has shown another object of this name.
  };

  using Next = std::function<Reply(Call&)>;

  Reply read(Call& call, const Next& next);
  Reply write(Call& call, const Next& next);
  std::optional<std::string> add_preconditions(Call& call);
  void note(const Call& call, int code, bool may_have_landed);
  void note_effect(const Call& call, const ObjectMeta& reply);
  void absorb(const Call& call, Reply& reply, Shown shown, std::vector<std::string> earlier_uids,
              const std::optional<std::string>& from);
  void reread(const Resource& resource, const Key& key);

  const ReplySink caches_;
  Client client_;
  Subject subject_;
  std::function<bool()> may_write_;

  // Held while a reply is handed to the hub, so that `close` cannot come in between.
  mutable std::mutex mutex_;
  std::map<ObjectId, Pin> pins_;
  Tally tally_;
  bool closed_ = false;
};

}  // namespace skeg::detail
