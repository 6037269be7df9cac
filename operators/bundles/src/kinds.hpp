#pragma once

#include <map>
#include <string>
#include <vector>

#include <skeg/control/pass.hpp>

#include "bundles/src/graph.hpp"

namespace skeg::bundles {

Resource crd_kind();

/// The versions that a CRD says it serves, in its order.
std::vector<Resource> served_versions(const Client& client, const std::string& crd_name);

/// Throws `Failure` if the server lacks the kind or it has no namespace. The pass then depends on the CRDs that
/// could change that.
Resource usable_kind(PassBase& pass, const Target& target);

/// The annotations of the kind's CRD, if it has one. Throws `Failure` if they bar Bundles.
std::map<std::string, std::string> consenting_crd(PassBase& pass, const Resource& resource);

}  // namespace skeg::bundles
