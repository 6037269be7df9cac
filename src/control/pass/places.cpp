#include "control/pass/places.hpp"

#include <ranges>
#include <sstream>

#include "control/pass/owner_notes.hpp"
#include "control/sources/marks.hpp"

namespace skeg::detail {
namespace {

constexpr std::size_t most_places = 2000;
constexpr std::size_t most_places_in_a_cluster = 100;

std::set<std::string>& noted_places(Primary& owner) { return notes_of(owner)[places_annotation(owner.spec.name)]; }

auto notes_in_cluster(const std::set<std::string>& notes, const std::string& cluster) {
  return std::ranges::subrange(notes.lower_bound(cluster + ":"), notes.lower_bound(cluster + ";"));
}

void check_count(const Primary& owner, std::size_t count, std::size_t limit, const std::string& where) {
  if (count <= limit) return;
  throw UsageError(
      format("an object can have children in at most {} pairs of kind and namespace in {}; see its annotation {}",
             limit, where, places_annotation(owner.spec.name)));
}

void check_counts(Primary& owner, const std::string& cluster, std::size_t more) {
  const std::set<std::string>& notes = noted_places(owner);
  check_count(owner, notes.size() + more, most_places, "other clusters");
  const auto there = static_cast<std::size_t>(std::ranges::distance(notes_in_cluster(notes, cluster)));
  check_count(owner, there + more, most_places_in_a_cluster, "the cluster " + cluster);
}

}  // namespace

std::string Place::str() const { return format("{}:{}:{}/{}:{}", cluster, namespace_, api_version, kind, owner_uid); }

bool is_cluster_name(std::string_view name) {
  constexpr std::size_t longest = 253;
  return !name.empty() && name.size() <= longest &&
         name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-.") == std::string_view::npos;
}

std::vector<Place> places_of(Primary& owner, const std::string& cluster) {
  std::vector<Place> places;
  if (!owner.spec.find_cluster) return places;
  check_counts(owner, cluster, 0);
  const std::set<std::string>& notes = noted_places(owner);
  for (const std::string& note :
       cluster.empty() ? std::ranges::subrange(notes.begin(), notes.end()) : notes_in_cluster(notes, cluster)) {
    Place place;
    std::istringstream text(note);
    for (std::string* part : {&place.cluster, &place.namespace_, &place.api_version, &place.owner_uid})
      std::getline(text, *part, ':');
    const std::size_t slash = place.api_version.rfind('/');
    if (slash == std::string::npos || !is_cluster_name(place.cluster) || place.owner_uid.empty()) continue;
    place.kind = place.api_version.substr(slash + 1);
    place.api_version.erase(slash);
    places.push_back(std::move(place));
  }
  return places;
}

std::set<std::string> clusters_with_children(Primary& owner) {
  std::set<std::string> names;
  for (Place& place : places_of(owner)) names.insert(std::move(place.cluster));
  return names;
}

bool note_place(Primary& owner, const Place& place) {
  if (noted_places(owner).contains(place.str())) return false;
  check_counts(owner, place.cluster, 1);
  return noted_places(owner).insert(place.str()).second;
}

void forget_place(Primary& owner, const Place& place) { noted_places(owner).erase(place.str()); }

}  // namespace skeg::detail
