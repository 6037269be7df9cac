#pragma once

#include <memory>
#include <optional>
#include <ostream>

#include "world.hpp"

namespace skeg::simulation {

using Version = std::uint64_t;

enum Colour : std::size_t { green, blue, red };
constexpr std::size_t colour_count = 3;

/// What a writer can set.
struct Content {
  Slot spec = 0;  ///< Names the thing that passes read, and that a parent maps to.
  Colour colour = green;
  std::uint64_t owner = 0;
  std::array<std::uint64_t, controller_count> status{};

  friend bool operator==(const Content&, const Content&) = default;
};

/// One version of one object.
struct State {
  std::size_t id = 0;  ///< Unlike a version, never used again after a restore.
  Kind kind = parent;
  Slot slot = 0;
  std::uint64_t uid = 0;
  Version version = 0;
  std::int64_t generation = 0;
  Content content{};
};

/// Null for an absent object.
using StatePtr = std::shared_ptr<const State>;
std::ostream& operator<<(std::ostream& out, const StatePtr& state);

/// `state` as a cache should show it.
StatePtr in_scope(Cache cache, const StatePtr& state);

/// One entry of the server's history.
struct Change {
  Version version = 0;
  StatePtr before{};
  StatePtr after{};

  const State& subject() const { return after ? *after : *before; }
};

/// Creates, updates or deletes.
struct Write {
  Kind kind = parent;
  Slot slot = 0;
  std::optional<Content> content{};  ///< Nothing deletes.
  std::optional<Version> from{};     ///< Zero demands absence, and nothing makes it unconditional.
};

/// As much of the API server as the machines depend on. All kinds share one counter of versions, as in etcd.
class Server {
 public:
  enum class Code { ok, conflict, not_found };
  struct Reply {
    Code code = Code::ok;
    Change change{};
  };

  explicit Server(World& world);

  Reply write(const Write& write);
  const StatePtr& get(Kind kind, Slot slot) const { return objects_[kind][slot]; }
  Version version() const { return history_.size(); }
  const Change& change(Version version) const { return history_[version - 1]; }

  /// Watches from before the present fail from now on.
  void compact() { compacted_ = version(); }
  bool can_watch_from(Version version) const { return version >= compacted_; }

  /// As with a CRD, the objects go before their kind does.
  void set_served(Kind kind, bool served);
  bool serves(Kind kind) const { return served_[kind]; }

  /// Goes back to an earlier version, after which the later ones are handed out again. Every kind is served there.
  void restore(Version version);

  /// Whether the cache's scope held this state (or nothing) under the key at some version from `floor` on.
  bool had_since(Version floor, Cache cache, Slot slot, const StatePtr& state) const;

  /// The version that deleted the object, if one has.
  std::optional<Version> deletion_of(std::uint64_t uid) const;

 private:
  World& world_;
  std::array<std::vector<StatePtr>, kind_count> objects_;
  std::vector<Change> history_;
  std::array<bool, kind_count> served_{true, true};
  Version compacted_ = 0;
  std::size_t last_id_ = 0;
};

/// What the machines are given of a state. Only the bytes from a watch or list have a fingerprint.
detail::Observation observation_of(Cache cache, const StatePtr& state, bool with_fingerprint);

/// The state that a record was made from.
const StatePtr& state_of(const detail::RecordPtr& record);

}  // namespace skeg::simulation
