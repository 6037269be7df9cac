#include "cache_checker.hpp"

#include <algorithm>
#include <utility>

namespace skeg::simulation {

CacheChecker::CacheChecker(World& world, const Server& server, const SourceChecker& sources)
    : world_(world), server_(server), sources_(sources) {
  for (std::vector<KeyState>& keys : keys_) {
    for (Slot slot = 0; slot < world.slot_count; ++slot) keys.push_back({.key = key_of(slot)});
  }
}

void CacheChecker::delivered(Place place, Version version) { expected_[place].cursor = version; }

void CacheChecker::delivered_deletion(Place place, std::uint64_t uid) {
  expected_[place].reported.insert(uid);
  expected_[place].unreported.erase(uid);
}

void CacheChecker::list_began(Place place) { expected_[place].listed_over = expected_[place].unreported; }

void CacheChecker::list_ended(Place place, Version version, bool went_backwards) {
  Expected& expected = expected_[place];
  expected.cursor = version;
  has_missed_a_restore_ |= std::exchange(expected.misled, false) && !went_backwards;
  for (const std::uint64_t uid : expected.listed_over) expected.unreported.erase(uid);
}

void CacheChecker::emptied(Place place) {
  has_missed_a_restore_ |= std::exchange(expected_[place], {}).misled;
  for (Slot slot = 0; slot < world_.slot_count; ++slot) {
    if (world_.place_of(place.cache, slot) != place) continue;
    keys_[place.cache][slot].acknowledged = 0;
    check_key(place.cache, slot);
    require(!view(place.cache, slot), place, " is gone but still shows ", view(place.cache, slot));
  }
}

void CacheChecker::acknowledged(const State& state) {
  for (const Cache cache : all_caches) {
    const Place place = world_.place_of(cache, state.slot);
    if (kind_of(cache) != state.kind || !sources_.is_open(place) || is_misled(place)) continue;
    Version& floor = keys_[cache][state.slot].acknowledged;
    floor = std::max(floor, state.version);
  }
}

void CacheChecker::acknowledged_deletion(Kind kind, Slot slot, std::uint64_t uid) {
  for (const Cache cache : all_caches) {
    const Place place = world_.place_of(cache, slot);
    if (kind_of(cache) != kind || !sources_.is_open(place)) continue;
    Expected& expected = expected_[place];
    expected.dead.insert(uid);
    expected.listed_over.erase(uid);
    if (!expected.reported.contains(uid) || cache == selected_things) expected.unreported.insert(uid);
  }
}

void CacheChecker::restored() {
  for (const Place place : world_.places) {
    Expected& expected = expected_[place];
    expected.misled = sources_.is_open(place);
    expected.dead.clear();
    expected.reported.clear();
  }
  for (std::vector<KeyState>& keys : keys_) {
    for (KeyState& key : keys) key.acknowledged = 0;
  }
}

void CacheChecker::mended(Place place) { has_missed_a_restore_ |= std::exchange(expected_[place].misled, false); }

bool CacheChecker::is_any_misled() const { return std::ranges::any_of(expected_.all, &Expected::misled); }

void CacheChecker::check() {
  for (Slot slot = 0; slot < world_.slot_count; ++slot) {
    for (const Cache cache : all_caches) check_key(cache, slot);
  }
}

void CacheChecker::check_key(Cache cache, Slot slot) {
  KeyState& key = keys_[cache][slot];
  const detail::RecordPtr record = world_.engine.sources().find_record(world_.id_of(cache), key.key);
  const StatePtr& shown = state_of(record);
  if (shown != key.view) {
    world_.log("cache ", cache, " turns ", key.view, " into ", shown);
    shifts_.push_back({cache, slot, std::exchange(key.view, shown), shown});
  }
  const Place place = world_.place_of(cache, slot);
  if (!sources_.is_open(place)) return require(!shown, place, " is closed but shows ", shown);
  const Expected& expected = expected_[place];
  if (expected.misled) return;
  require(!shown || !expected.dead.contains(shown->uid), "promise 4: cache ", cache, " shows the deleted ", shown);
  require(server_.had_since(expected.cursor, cache, slot, shown), "promise 3: cache ", cache, " shows ", shown,
          " under key ", slot, " although its watch is at version ", expected.cursor);
  require(key.acknowledged <= expected.cursor || server_.had_since(key.acknowledged, cache, slot, shown),
          "promise 4: cache ", cache, " shows ", shown, " under key ", slot, " although a reply had version ",
          key.acknowledged);
}

void CacheChecker::check_overlay_is_freed() const {
  for (const Place place : world_.places) {
    if (!sources_.is_open(place)) continue;
    const std::size_t size = world_.engine.sources().at(world_.id_of(place)).store.overlay_size();
    require(size <= expected_[place].unreported.size(), "leak: the overlay of ", place, " holds ", size);
  }
}

}  // namespace skeg::simulation
