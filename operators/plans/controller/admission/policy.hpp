#pragma once

#include <vector>

#include "tenancy/accounts.hpp"

namespace skeg::plans {

/// The admission policy on Instances, for the manifests. Beside the rule for accounts, it lets only those who may read
/// another namespace's OperatorVersion refer to it.
std::vector<Json> instance_policy(const tenancy::Accounts& accounts, const OperatorOptions& options);

}  // namespace skeg::plans
