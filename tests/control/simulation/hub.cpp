#include "hub.hpp"

#include <algorithm>

namespace skeg::simulation {

Hub::Hub(World& world, const Server& server, Checkers& checkers) : world_(world), server_(server), checkers_(checkers) {
  follow_wants();
}

std::vector<Feed*> Hub::feeds() {
  std::vector<Feed*> open;
  for (std::optional<Feed>& feed : feeds_.all) {
    if (feed) open.push_back(&*feed);
  }
  return open;
}

std::vector<Cache> Hub::caches_of(Kind kind) const {
  if (kind == parent) return {parents};
  if (is_on_demand_open_) return {things, selected_things, things_on_demand};
  return {things, selected_things};
}

void Hub::set_watched(std::size_t namespace_, bool watched) {
  world_.log(watched ? "watching " : "no longer watching ", namespace_names[namespace_]);
  watched_[namespace_] = watched;
  follow_wants();
}

void Hub::hold_on_demand() {
  ++holders_;
  is_on_demand_open_ = true;
  follow_wants();
}

void Hub::close_unused() {
  if (!is_on_demand_open_) return;
  const std::map<CacheId, bool> in_use = world_.engine.tracker().caches_in_use();
  const auto use = in_use.find(world_.on_demand_id);
  checkers_.passes.check_use(use == in_use.end() ? std::nullopt : std::optional(use->second));
  const bool is_unserved = std::ranges::any_of(world_.engine.sources().of(world_.on_demand_id), [](const auto& entry) {
    return entry.second.standing() == Standing::unserved;
  });
  if (holders_ > 0 || (use != in_use.end() && (use->second || !is_unserved))) return;

  world_.log("the cache on demand closes");
  is_on_demand_open_ = false;
  follow_wants();
  world_.engine.abandon(world_.on_demand_id++, world_.now);
  checkers_.passes.abandoned();
}

bool Hub::is_wanted(Place place) const {
  if (place.cache == things_on_demand && !is_on_demand_open_) return false;
  return !world_.is_split[place.cache] || watched_[place.part];
}

void Hub::follow_wants() {
  for (const Place place : world_.places) {
    if (is_wanted(place) == feeds_[place].has_value()) continue;
    if (is_wanted(place)) {
      world_.engine.open(world_.id_of(place), world_.now);
      checkers_.sources.opened(place);
      feeds_[place].emplace(world_, server_, checkers_, place);
    } else {
      feeds_[place].reset();
      world_.engine.close(world_.id_of(place), world_.now);
      checkers_.sources.closed(place);
      checkers_.caches.emptied(place);
      checkers_.passes.emptied();
    }
  }
}

}  // namespace skeg::simulation
