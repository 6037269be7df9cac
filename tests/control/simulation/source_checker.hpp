#pragma once

#include "world.hpp"

namespace skeg::simulation {

/// Follows what has happened to each source, and checks the standing that the engine gives it.
class SourceChecker {
 public:
  explicit SourceChecker(World& world) : world_(world) {}

  void opened(Place place);
  void closed(Place place);
  void list_began(Place place);
  void list_ended(Place place);
  void reported(Place place, bool is_broken, detail::Trouble trouble);

  /// Only a list that begins from now on will do.
  void outdated(Place place);

  /// Call after each step.
  void check() const;

  Standing standing(Place place) const { return sources_[place].standing; }
  bool is_open(Place place) const { return standing(place) != Standing::unwatched; }
  bool is_live(Place place) const { return standing(place) == Standing::ready && !sources_[place].is_broken; }

  /// How often the standing has changed.
  std::size_t turns(Place place) const { return sources_[place].turns; }

 private:
  struct Expected {
    Standing standing = Standing::unwatched;
    std::size_t turns = 0;
    bool is_broken = true;
    bool has_failed = false;
    bool is_list_current = false;  // Of the one under way.
  };

  void turn(Place place, Standing standing);

  World& world_;
  ByPlace<Expected> sources_;
};

const char* name_of(Standing standing);

}  // namespace skeg::simulation
