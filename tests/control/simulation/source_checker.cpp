#include "source_checker.hpp"

#include <utility>

namespace skeg::simulation {

const char* name_of(Standing standing) {
  constexpr std::array names{"unwatched", "loading", "failing", "unserved", "ready"};
  return names.at(static_cast<std::size_t>(standing));
}

void SourceChecker::opened(Place place) {
  sources_[place] = {.turns = turns(place)};
  turn(place, Standing::loading);
}

void SourceChecker::closed(Place place) { turn(place, Standing::unwatched); }

void SourceChecker::list_began(Place place) { sources_[place].is_list_current = true; }

void SourceChecker::list_ended(Place place) {
  if (sources_[place].is_list_current) return turn(place, Standing::ready);
  if (standing(place) == Standing::unserved) turn(place, Standing::loading);
}

void SourceChecker::reported(Place place, bool is_broken, detail::Trouble trouble) {
  Expected& source = sources_[place];
  source.is_broken = is_broken;
  source.has_failed = trouble == detail::Trouble::failure;
  if (trouble == detail::Trouble::kind_missing) return turn(place, Standing::unserved);
  if (source.standing != Standing::ready) turn(place, source.has_failed ? Standing::failing : Standing::loading);
}

void SourceChecker::outdated(Place place) {
  Expected& source = sources_[place];
  source.is_list_current = false;
  if (source.standing == Standing::ready) turn(place, source.has_failed ? Standing::failing : Standing::loading);
}

void SourceChecker::check() const {
  for (const Place place : world_.places) {
    const Standing shown = world_.engine.sources().standing(world_.id_of(place.cache), namespace_names[place.part]);
    require(shown == standing(place), place, " counts as ", name_of(shown), " but is ", name_of(standing(place)));
  }
}

void SourceChecker::turn(Place place, Standing standing) {
  if (std::exchange(sources_[place].standing, standing) == standing) return;
  world_.log(place, " is ", name_of(standing));
  ++sources_[place].turns;
}

}  // namespace skeg::simulation
