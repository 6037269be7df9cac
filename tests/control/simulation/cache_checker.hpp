#pragma once

#include <set>

#include "server.hpp"
#include "source_checker.hpp"

namespace skeg::simulation {

/// Checks the stores against the server's history: promise 4, the part of promise 3 that is about knowing of deletions,
/// and that the overlay is freed. Also keeps a log of what the stores showed.
class CacheChecker {
 public:
  struct Shift {
    Cache cache = parents;
    Slot slot = 0;
    StatePtr before{};
    StatePtr after{};
  };

  CacheChecker(World& world, const Server& server, const SourceChecker& sources);

  /// The watch has delivered everything up to this version.
  void delivered(Place place, Version version);
  void delivered_deletion(Place place, std::uint64_t uid);
  void list_began(Place place);
  void list_ended(Place place, Version version, bool went_backwards);

  /// The source has closed, or found its kind missing.
  void emptied(Place place);

  /// A reply showed this state, or that this object is gone.
  void acknowledged(const State& state);
  void acknowledged_deletion(Kind kind, Slot slot, std::uint64_t uid);

  /// Until its next list, or until it is `mended`, nothing is promised of a source.
  void restored();
  /// An audit has passed it, and its watch has got as far as that audit's list.
  void mended(Place place);
  bool is_misled(Place place) const { return expected_[place].misled; }
  bool is_any_misled() const;

  /// Whether a source got over a restore without a list that showed it for what it was.
  bool has_missed_a_restore() const { return has_missed_a_restore_; }

  /// Call after each change to the stores.
  void check();

  /// Call when the watches have caught up and sent a bookmark.
  void check_overlay_is_freed() const;

  const StatePtr& view(Cache cache, Slot slot) const { return keys_[cache][slot].view; }
  const std::vector<Shift>& shifts() const { return shifts_; }

 private:
  struct KeyState {
    Key key{};
    StatePtr view{};
    Version acknowledged = 0;
  };

  struct Expected {
    Version cursor = 0;
    bool misled = false;
    std::set<std::uint64_t> dead{};         // Deletions that replies have shown.
    std::set<std::uint64_t> reported{};     // Deletions that the watch has shown.
    std::set<std::uint64_t> unreported{};   // Tombstones that may still be held.
    std::set<std::uint64_t> listed_over{};  // Those of them that the list under way makes needless.
  };

  void check_key(Cache cache, Slot slot);

  World& world_;
  const Server& server_;
  const SourceChecker& sources_;
  std::array<std::vector<KeyState>, cache_count> keys_;
  ByPlace<Expected> expected_;
  std::vector<Shift> shifts_;
  bool has_missed_a_restore_ = false;
};

}  // namespace skeg::simulation
