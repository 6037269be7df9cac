#pragma once

// A hash of the ConfigMaps and Secrets that a workload mounts goes into its Pod template, so that its Pods restart when
// those change. It is KUDO's if there are only ConfigMaps, and otherwise a fingerprint. Whatever KUDO's rule has
// stored stays until the content changes, or taking over a workload would restart its Pods too.

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include <skeg/model/json.hpp>

namespace skeg::plans {

/// Gives the ConfigMap or Secret of a name, or null.
using FindDependency = std::function<Json(const std::string& kind, const std::string& name)>;

/// Gives a keyed digest of 32 characters.
using Fingerprint = std::function<std::string(const std::string& text)>;

/// Kinds and names of what a workload mounts, in order and with repeats.
std::vector<std::pair<std::string, std::string>> dependencies_of(const Json& workload);

/// Notes on a decorated ConfigMap or Secret the digest of what is applied, which the server's defaults would change.
/// `live` is the stored one, or null.
void note_digest(Json& object, const Json& live, const Fingerprint& fingerprint);

/// The same by KUDO's rule alone.
void note_plain_digest(Json& object);

/// Sets the hash in a workload's Pod template, if it has dependencies. `live` is the stored workload, or null.
void set_dependency_hash(Json& workload, const Json& live, const FindDependency& find, const Fingerprint& fingerprint);

/// The hash in a workload's Pod template, or "".
std::string dependency_hash_of(const Json& workload);

}  // namespace skeg::plans
