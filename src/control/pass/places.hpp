#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "control/pass/primary.hpp"

// Where an owner has children in other clusters. Nothing there refers to a live owner, and the credentials may reach
// only some namespaces, so the owner's notes are the only way to find them again.
namespace skeg::detail {

/// One kind in one namespace of another cluster.
struct Place {
  std::string cluster{};
  std::string namespace_{};
  std::string api_version{};
  std::string kind{};
  std::string owner_uid{};

  /// As in the owner's notes.
  std::string str() const;
};

bool is_cluster_name(std::string_view name);

/// Those in one cluster, or in all. Notes that are not well formed are left out. Throws `UsageError` for too many,
/// since the owner's author can write them, and each costs a watch.
std::vector<Place> places_of(Primary& owner, const std::string& cluster = {});

std::set<std::string> clusters_with_children(Primary& owner);

/// These two change what `store_own_metadata` stores. The first says whether the place is new.
bool note_place(Primary& owner, const Place& place);
void forget_place(Primary& owner, const Place& place);

}  // namespace skeg::detail
