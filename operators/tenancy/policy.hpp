#pragma once

#include <string>
#include <vector>

#include "tenancy/accounts.hpp"

namespace skeg::tenancy {

/// A kind whose objects act as accounts.
struct GuardedKind {
  std::string operator_name{};
  std::string group{};
  std::vector<std::string> resources{};
  /// What decides the objects that get written, as optional paths of CEL such as "?spec.?parameters".
  std::vector<std::string> decisive_fields{};
  std::vector<Json> more_validations{};
};

/// A ValidatingAdmissionPolicy and its binding, by which only those who may impersonate an account can put it to work.
std::vector<Json> admission_policy(const GuardedKind& kind, const Accounts& accounts, const OperatorOptions& options);

}  // namespace skeg::tenancy
