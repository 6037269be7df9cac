#include "control/pass/places.hpp"

#include <sstream>

#include "control/pass/owner_notes.hpp"
#include "control/sources/marks.hpp"

namespace skeg::detail {
namespace {

std::set<std::string>& noted_places(Primary& owner) { return notes_of(owner)[places_annotation(owner.spec.name)]; }

}  // namespace

std::string Place::str() const { return format("{}:{}:{}/{}:{}", cluster, namespace_, api_version, kind, owner_uid); }

bool is_cluster_name(std::string_view name) {
  constexpr std::size_t longest = 253;
  return !name.empty() && name.size() <= longest &&
         name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-.") == std::string_view::npos;
}

std::vector<Place> places_of(Primary& owner) {
  std::vector<Place> places;
  if (!owner.spec.find_cluster) return places;
  for (const std::string& note : noted_places(owner)) {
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

bool note_place(Primary& owner, const Place& place) { return noted_places(owner).insert(place.str()).second; }

void forget_place(Primary& owner, const Place& place) { noted_places(owner).erase(place.str()); }

}  // namespace skeg::detail
