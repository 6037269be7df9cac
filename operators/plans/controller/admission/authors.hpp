#pragma once

#include "plans/api/types.hpp"
#include "tenancy/accounts.hpp"

namespace skeg::plans {

/// Whoever writes an OperatorVersion acts through the Instances that run it. Throws `Refusal` if one in its namespace,
/// directly or as a dependency, does so with rights that `author` could not give an Instance of their own.
void check_author(const Client& client, const Key& version, const UserInfo& author, const tenancy::Accounts& accounts);

}  // namespace skeg::plans
