#pragma once

#include <optional>

#include "feed.hpp"

namespace skeg::simulation {

/// Opens and closes sources as `detail::Hub` does: with their namespaces, and as passes need them.
class Hub {
 public:
  Hub(World& world, const Server& server, Checkers& checkers);

  /// Null while the source is closed.
  Feed* feed(Place place) { return feeds_[place] ? &*feeds_[place] : nullptr; }
  std::vector<Feed*> feeds();

  /// Those of the kind that are open.
  std::vector<Cache> caches_of(Kind kind) const;

  bool is_watched(std::size_t namespace_) const { return watched_[namespace_]; }
  void set_watched(std::size_t namespace_, bool watched);

  /// Opens the cache on demand if need be. It stays open while a pass holds it.
  void hold_on_demand();
  void release_on_demand() { --holders_; }

  /// Closes that cache if the engine says that it can go.
  void close_unused();
  bool is_on_demand_open() const { return is_on_demand_open_; }

 private:
  bool is_wanted(Place place) const;
  void follow_wants();

  World& world_;
  const Server& server_;
  Checkers& checkers_;
  ByPlace<std::optional<Feed>> feeds_;
  std::array<bool, namespace_count> watched_{true, true};
  bool is_on_demand_open_ = false;
  std::size_t holders_ = 0;
};

}  // namespace skeg::simulation
