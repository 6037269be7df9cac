#pragma once

#include <memory>

#include "tenancy/accounts.hpp"

namespace skeg::plans {

/// Adds the webhook that judges changes to Instances, and the one that judges the authors of OperatorVersions.
void add_webhooks(skeg::Operator& op, const std::shared_ptr<const tenancy::Accounts>& accounts);

}  // namespace skeg::plans
