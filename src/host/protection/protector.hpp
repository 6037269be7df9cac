#pragma once

#include <memory>
#include <vector>

#include <skeg/client/client.hpp>

#include "host/protection/protection.hpp"

namespace skeg::detail {

/// Keeps the finalizers on the operator's Roles and RoleBindings up to date, in the background.
///
/// Every replica runs one, whatever Leases it holds, and it does not use the runtime's caches. Those cannot fill once
/// one of a pair is gone, and the other must still be released then.
class Protector {
 public:
  Protector(const Client& client, const Protection& protection);
  Protector(const Protector&) = delete;
  Protector& operator=(const Protector&) = delete;

  /// Makes a last update, for two seconds at most. Destroy it after the last pass has ended.
  ~Protector();

 private:
  class Worker;
  std::vector<std::unique_ptr<Worker>> workers_;
};

}  // namespace skeg::detail
